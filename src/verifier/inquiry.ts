import { plural } from '../domain/words.js';
import type { Requirement } from '../requirements/requirement.js';
import type { Measurement } from '../selection/measurement.js';
import type { Change } from '../workspace/change.js';
import type { JobContext } from '../workspace/job-context.js';
import { type Budget, type Questioner, shareOf } from './questioner.js';
import type { Subject } from './subject.js';
import type { TestPrinter } from './test-writer.js';
import type { JudgedTests } from './weak-tests/findings.js';

/** Most searches end well before the longest. It bounds those for a difference that is not there. */
const SEARCH_MILLISECONDS = { shortest: 3000, longest: 15_000 };

/** What the Verifier is asked to judge. */
export interface Brief extends Budget {
  subjects: readonly Subject[];
  tests: readonly JudgedTests[];
  /** Unset when named code is judged as it stands. */
  change: Change | undefined;
  /** What the user asked of the change. */
  stated: readonly Requirement[];
  measurement: Measurement;
  writerOf(file: string): Promise<TestPrinter>;
}

/** A brief, with what its checks share while they work. */
export interface Inquiry extends Brief {
  context: JobContext;
  atHead: Questioner;
  atBase: Questioner;
  /** The base's text of every changed file, by its path in the head. */
  earlier: ReadonlyMap<string, string>;
  /** Files in which a finding may have gone unseen. */
  unjudged: Set<string>;
}

export function nameFiles(files: readonly string[]): string {
  return files.length > 3 ? plural(files.length, 'file') : files.join(', ');
}

/** Searches each file in its part of the time until `deadline`, and says which ones got none. */
export async function searchEach<Result>(
  { context, unjudged }: Inquiry,
  { step, subjects, deadline }: { step: string; subjects: readonly Subject[]; deadline: number },
  search: (subject: Subject, deadline: number) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  const skipped: string[] = [];
  for (const [index, subject] of subjects.entries()) {
    const { path } = subject.source;
    const now = Date.now();
    const share = Math.max(shareOf(deadline, 1 / (subjects.length - index)), now + SEARCH_MILLISECONDS.shortest);
    const end = Math.min(share, deadline, now + SEARCH_MILLISECONDS.longest);
    if (now >= deadline) skipped.push(path);
    else {
      context.emit({ step, detail: path, done: index, total: subjects.length });
      results.push(...(await search(subject, end)));
    }
    if (Date.now() >= end) unjudged.add(path);
  }
  if (skipped.length > 0) context.note(`${step} was left undone for ${nameFiles(skipped)}: the budget ran out.`);
  return results;
}
