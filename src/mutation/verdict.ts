export interface TestRef {
  file: string;
  name: string;
}

export type MutantVerdict =
  | { kind: 'killed'; by: TestRef }
  /** It makes a test hang, which no one would miss. */
  | { kind: 'timeout' }
  /** `tests` ran it and passed. The name is '' where it ran at import or in a shared hook. */
  | { kind: 'survived'; tests: TestRef[] }
  | { kind: 'uncovered' }
  | { kind: 'invalid' }
  | { kind: 'unjudged'; reason: string };

export function isCaught(verdict: MutantVerdict | undefined): boolean {
  return verdict?.kind === 'killed' || verdict?.kind === 'timeout';
}

/** By the mutant's id. */
export type Verdicts = Map<number, MutantVerdict>;

const WEIGHT: readonly MutantVerdict['kind'][] = ['uncovered', 'survived', 'unjudged', 'timeout', 'killed', 'invalid'];

/** What two sets of tests say together. */
export function combine(one: MutantVerdict | undefined, other: MutantVerdict): MutantVerdict {
  if (one?.kind === 'survived' && other.kind === 'survived')
    return { kind: 'survived', tests: [...one.tests, ...other.tests] };
  return one && WEIGHT.indexOf(one.kind) > WEIGHT.indexOf(other.kind) ? one : other;
}
