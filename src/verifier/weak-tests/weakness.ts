import type { Node } from 'oxc-parser';

/** A flaw in one test, at the code that shows it. */
export interface Weakness {
  rule:
    | 'no-assertion'
    | 'cannot-fail'
    | 'never-reached'
    | 'not-awaited'
    | 'mocks-subject'
    | 'only'
    | 'loosened'
    | 'removed';
  /** The test's full name, or '' for the file. */
  test: string;
  at: Pick<Node, 'start' | 'end'>;
  message: string;
  /** Makes the mended line from the line at fault. */
  mend?: (line: string) => string;
  /** What to quote, where the line itself does not show it. */
  quote?: string;
}
