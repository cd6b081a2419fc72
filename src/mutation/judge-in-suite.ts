import { posix } from 'node:path';
import type { JobContext } from '../workspace/job-context.js';
import type { Baseline } from './baseline.js';
import type { Bench } from './bench.js';
import { judgeAlone, OUT_OF_TIME } from './isolate.js';
import type { Mutant } from './mutant.js';
import { screen } from './screen.js';
import { combine, isCaught, type MutantVerdict, type Verdicts } from './verdict.js';

/** Tests named after the mutated code are the likeliest to kill, so they go first. */
function likeliestFirst(testFiles: readonly string[], mutants: readonly Mutant[]): string[] {
  const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, '');
  const stems = new Set(mutants.map((mutant) => stemOf(mutant.file)));
  return testFiles.toSorted((one, other) => Number(stems.has(stemOf(other))) - Number(stems.has(stemOf(one))));
}

/** Judges each mutant by its test files, which all belong to the bench's suite. */
export async function judgeInSuite(
  context: JobContext,
  bench: Bench,
  filesOf: ReadonlyMap<Mutant, string[]>,
): Promise<Verdicts> {
  const verdicts: Verdicts = new Map();
  const baselines = new Map<string, Baseline>();
  const open = (): Mutant[] => [...filesOf.keys()].filter(({ id }) => !verdicts.has(id));
  const report = (): void => context.emit({ step: 'Running mutants', done: verdicts.size, total: filesOf.size });
  const baselinesOf = (mutant: Mutant): Baseline[] =>
    (filesOf.get(mutant) ?? []).flatMap((file) => baselines.get(file) ?? []);
  const unseen = (mutant: Mutant): string[] => (filesOf.get(mutant) ?? []).filter((file) => !baselines.has(file));
  /** What the files so far say about mutants that have more files to go. */
  const interim = new Map<Mutant, MutantVerdict>();

  // Files come in growing batches, so that a file that only dead mutants need never runs.
  for (let size = 2; open().length > 0 && bench.hasTime(); size *= 4) {
    report();
    const files = likeliestFirst([...new Set(open().flatMap(unseen))], open()).slice(0, size);
    const fresh = await bench.baselines(files);
    if (fresh.length === 0 || !bench.hasTime()) break;
    for (const baseline of fresh) {
      baselines.set(baseline.file, baseline);
      for (const [id, verdict] of await screen(
        bench,
        baseline,
        open().map(({ id }) => id),
      ))
        verdicts.set(id, verdict);
      report();
    }
    // What runs at import cannot be screened, and every file reaches it: try it before loading more files.
    const isDue = (mutant: Mutant): boolean =>
      unseen(mutant).length === 0 || baselinesOf(mutant).some((each) => each.runsOutsideTests(mutant.id));
    for (const mutant of open().filter(isDue)) {
      const earlier = interim.get(mutant);
      const verdict = await judgeAlone(
        bench,
        baselinesOf(mutant).filter((each) => !earlier || fresh.includes(each)),
        mutant.id,
      );
      const combined = combine(earlier, verdict);
      interim.set(mutant, combined);
      if (isCaught(verdict) || unseen(mutant).length === 0) verdicts.set(mutant.id, combined);
      report();
    }
  }
  for (const { id } of open()) verdicts.set(id, OUT_OF_TIME);
  return verdicts;
}
