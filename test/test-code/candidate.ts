import type { Candidate } from '../../src/domain/candidate.js';
import type { HouseStyle } from '../../src/test-code/style/house-style.js';

/** A candidate for `subject` that imports the function `group` from it. */
export function candidate(
  style: HouseStyle,
  subject: string,
  group: string,
  name: string,
  body: string[],
  more: Partial<Candidate> = {},
): Candidate {
  return {
    subject,
    group,
    name,
    scenario: 'happy',
    code: style.test(name, body),
    preamble: [],
    reaches: [],
    gain: { coverage: true, kills: [] },
    ...more,
    imports: [{ from: subject, local: true, name: group, as: group }, ...(more.imports ?? [])],
  };
}
