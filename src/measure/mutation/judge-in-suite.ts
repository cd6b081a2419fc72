import { bareName } from '../../source/file-kind.js';
import type { JobContext } from '../../workspace/job-context.js';
import type { Baseline } from './baseline.js';
import { judgeAlone, OUT_OF_TIME } from './isolate.js';
import type { Mutant } from './mutant.js';
import type { MutantRunner } from './mutant-runner.js';
import { judgeReloaded } from './reload.js';
import type { MutantsByTestFile, Settled } from './run-rounds.js';
import { screen } from './screen.js';
import { combine, isCaught, type MutantVerdict, type Verdicts } from './verdict.js';

const FIRST_BATCH = 3;

/** Tests named after the mutated code are the likeliest to kill, so they go first. */
function likeliestFirst(testFiles: readonly string[], mutants: readonly Mutant[]): string[] {
  const stems = new Set(mutants.map((mutant) => bareName(mutant.file)));
  return testFiles.toSorted((one, other) => Number(stems.has(bareName(other))) - Number(stems.has(bareName(one))));
}

/**
 * Judges each mutant by its test files, which all belong to the runner's suite. Each of three ways takes what the cheaper
 * one before it left: rounds on shared modules, rounds on reloaded ones, and a run of its own. `alone` skips to the last.
 */
export async function judgeInSuite(
  context: JobContext,
  mutantRunner: MutantRunner,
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
  const workOf = (mutants: readonly Mutant[], only?: readonly Baseline[]): MutantsByTestFile => {
    const work: MutantsByTestFile = new Map();
    for (const mutant of mutants) {
      for (const baseline of owed.get(mutant) ?? [])
        if (only?.includes(baseline) ?? true) work.set(baseline, [...(work.get(baseline) ?? []), mutant.id]);
    }
    return work;
  };
  const settle = (settled: readonly Settled[]): void => {
    for (const [mutant, due] of owed) {
      const own = settled.filter(({ id }) => id === mutant.id);
      owed.set(
        mutant,
        due.filter((each) => !own.some(({ baseline }) => baseline === each)),
      );
      for (const { verdict } of own) record(mutant, verdict);
    }
  };
  const report = (): void =>
    context.emit({ step: 'Running mutants', done: filesOf.size - owed.size, total: filesOf.size });

  // Files come in growing batches, so that a file that only dead mutants need never runs.
  for (let size = FIRST_BATCH; owed.size > 0 && mutantRunner.hasTime(); size *= 3) {
    report();
    const open = [...owed.keys()];
    const baselines = await mutantRunner.baselines(
      likeliestFirst([...new Set(open.flatMap(unseen))], open).slice(0, size),
    );
    if (baselines.length === 0 || !mutantRunner.hasTime()) break;
    for (const baseline of baselines) {
      seen.add(baseline.file);
      for (const mutant of open) if (filesOf.get(mutant)?.includes(baseline.file)) owed.get(mutant)?.push(baseline);
    }
    if (!alone) settle(await screen(mutantRunner, workOf(open, baselines)));
    // What runs at import cannot be screened, and every file reaches it: try it before loading more files.
    const ready = [...owed]
      .filter(([mutant, due]) => unseen(mutant).length === 0 || due.some((each) => each.runsOutsideTests(mutant.id)))
      .map(([mutant]) => mutant);
    if (!alone) settle(await judgeReloaded(mutantRunner, workOf(ready)));
    for (const mutant of ready) {
      const due = owed.get(mutant)?.splice(0);
      if (due) record(mutant, await judgeAlone(mutantRunner, due, mutant.id));
      if (unseen(mutant).length === 0) owed.delete(mutant);
      report();
    }
  }
  for (const mutant of owed.keys()) record(mutant, OUT_OF_TIME);
  return verdicts;
}
