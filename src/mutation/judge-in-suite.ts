import { posix } from 'node:path';
import type { JobContext } from '../workspace/job-context.js';
import type { Baseline } from './baseline.js';
import type { Bench } from './bench.js';
import { judgeAlone, OUT_OF_TIME } from './isolate.js';
import type { Mutant } from './mutant.js';
import { screen } from './screen.js';
import { combine, isCaught, type MutantVerdict, type Verdicts } from './verdict.js';

const FIRST_BATCH = 3;

/** Tests named after the mutated code are the likeliest to kill, so they go first. */
function likeliestFirst(testFiles: readonly string[], mutants: readonly Mutant[]): string[] {
  const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, '');
  const stems = new Set(mutants.map((mutant) => stemOf(mutant.file)));
  return testFiles.toSorted((one, other) => Number(stems.has(stemOf(other))) - Number(stems.has(stemOf(one))));
}

/** Judges each mutant by its test files, which all belong to the bench's suite. With `alone`, none shares a load with another. */
export async function judgeInSuite(
  context: JobContext,
  bench: Bench,
  filesOf: ReadonlyMap<Mutant, string[]>,
  alone: boolean,
): Promise<Verdicts> {
  const verdicts: Verdicts = new Map();
  const seen = new Set<string>();
  /** For each mutant, the files that have run without it and that must still run with it. */
  const owed = new Map([...filesOf.keys()].map((mutant): [Mutant, Baseline[]] => [mutant, []]));
  const unseen = (mutant: Mutant): string[] => (filesOf.get(mutant) ?? []).filter((file) => !seen.has(file));
  const record = (mutant: Mutant, verdict: MutantVerdict): void => {
    verdicts.set(mutant.id, combine(verdicts.get(mutant.id), verdict));
    if (isCaught(verdict)) owed.delete(mutant);
  };
  const report = (): void =>
    context.emit({ step: 'Running mutants', done: filesOf.size - owed.size, total: filesOf.size });

  // Files come in growing batches, so that a file that only dead mutants need never runs.
  for (let size = FIRST_BATCH; owed.size > 0 && bench.hasTime(); size *= 3) {
    report();
    const open = [...owed.keys()];
    const baselines = await bench.baselines(likeliestFirst([...new Set(open.flatMap(unseen))], open).slice(0, size));
    if (baselines.length === 0 || !bench.hasTime()) break;
    const settled = alone
      ? undefined
      : await screen(
          bench,
          baselines,
          open.map(({ id }) => id),
        );
    for (const baseline of baselines) {
      seen.add(baseline.file);
      for (const mutant of open.filter((each) => filesOf.get(each)?.includes(baseline.file))) {
        const verdict = settled?.get(baseline)?.get(mutant.id);
        if (verdict) record(mutant, verdict);
        else owed.get(mutant)?.push(baseline);
      }
    }
    for (const [mutant, due] of owed) {
      const isLast = unseen(mutant).length === 0;
      // What runs at import cannot be screened, and every file reaches it: try it before loading more files.
      if (isLast || due.some((baseline) => baseline.runsOutsideTests(mutant.id)))
        record(mutant, await judgeAlone(bench, due.splice(0), mutant.id));
      if (isLast) owed.delete(mutant);
      report();
    }
  }
  for (const mutant of owed.keys()) record(mutant, OUT_OF_TIME);
  return verdicts;
}
