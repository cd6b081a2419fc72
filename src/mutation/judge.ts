import type { Suite } from '../domain/suite.js';
import { openRunner } from '../runners/open-runner.js';
import type { Measurement } from '../selection/measurement.js';
import { parseSource } from '../source/ast.js';
import type { JobContext } from '../workspace/job-context.js';
import { BuildError, takeWorktree, type Worktree } from '../workspace/worktree.js';
import { Bench } from './bench.js';
import { judgeInSuite } from './judge-in-suite.js';
import { lastingMutants } from './lasting-state.js';
import type { Mutant } from './mutant.js';
import { switchMutants } from './switch-mutants.js';
import { combine, isCaught, type Verdicts } from './verdict.js';

/** Jest starts its workers anew for every run, which costs more than it saves on tests this quick. */
const IN_BAND_SECONDS = 10;

export interface Trial {
  /** Says which test files reach which lines of its snapshot, so that no first full run is needed. */
  measurement: Pick<Measurement, 'snapshot' | 'testsReaching' | 'suiteOf' | 'listingOf' | 'secondsOf'>;
  /** Their ids differ from one another. */
  mutants: readonly Mutant[];
  /** As `Date.now()` counts. */
  deadline: number;
  /** Gives each mutant a run of its own, which is slower and leaves no doubt about a survivor. */
  alone?: boolean;
}

/** The switched text of each file. Mutants that would stop it from compiling are left out, as invalid. */
function switchFiles(
  texts: ReadonlyMap<string, string>,
  mutants: readonly Mutant[],
  verdicts: Verdicts,
): Map<string, string> {
  return new Map(
    [...texts].map(([file, text]) => {
      const own = mutants.filter((mutant) => mutant.file === file);
      const compiling = (some: readonly Mutant[]): Mutant[] => {
        if (parseSource(file, switchMutants(text, some)).error === undefined) return [...some];
        const half = some.length >> 1;
        return half === 0 ? [] : [...compiling(some.slice(0, half)), ...compiling(some.slice(half))];
      };
      const valid = new Set(compiling(own));
      for (const mutant of own) if (!valid.has(mutant)) verdicts.set(mutant.id, { kind: 'invalid' });
      return [file, switchMutants(text, [...valid])];
    }),
  );
}

/** A mutant is judged by the tests and not by the compiler. */
export function withoutTypeChecks(text: string): string {
  return text.replace(/^(\uFEFF?(?:#!.*\n)?)/, '$1// @ts-nocheck\n');
}

async function builds(worktree: Worktree, suite: Suite): Promise<boolean> {
  try {
    await worktree.build(suite, { confined: true });
    return true;
  } catch (error) {
    if (error instanceof BuildError) return false;
    throw error;
  }
}

/** A verdict for every mutant, by its id. The tests run confined, with the repository's own isolation settings. */
export async function judgeMutants(
  context: JobContext,
  { measurement, mutants, deadline, alone = false }: Trial,
): Promise<Verdicts> {
  const verdicts: Verdicts = new Map(mutants.map(({ id }) => [id, { kind: 'uncovered' }]));
  const reaching = new Map(mutants.map((mutant) => [mutant, measurement.testsReaching(mutant.file, mutant.runLine)]));
  const reached = mutants.filter((mutant) => reaching.get(mutant)?.length);
  if (reached.length === 0) return verdicts;

  const { snapshot } = measurement;
  const testFiles = [...new Set([...reaching.values()].flat())];
  const suites = [...new Set(testFiles.map((file) => measurement.suiteOf(file)))];
  const texts = await context.repository.readTexts(snapshot, new Set(reached.map(({ file }) => file)));
  const overlay = switchFiles(texts, reached, verdicts);
  if (suites.some((suite) => suite.build.length > 0 || measurement.listingOf(suite).checksTypes)) {
    for (const [file, text] of overlay) overlay.set(file, withoutTypeChecks(text));
  }
  const worktree = await takeWorktree(context, 'mutants');
  await worktree.sync(snapshot, overlay);

  for (const suite of suites) {
    const filesOf = new Map<Mutant, string[]>();
    for (const mutant of reached) {
      const files = reaching.get(mutant)?.filter((file) => measurement.suiteOf(file) === suite) ?? [];
      const known = verdicts.get(mutant.id);
      if (files.length > 0 && !isCaught(known) && known?.kind !== 'invalid') filesOf.set(mutant, files);
    }
    if (filesOf.size === 0) continue;
    const obstacle =
      suite.runner === 'command' || suite.runner === 'playwright'
        ? `mutants cannot be switched under "${suite.command}"`
        : (await builds(worktree, suite))
          ? undefined
          : `${suite.name} does not build with mutants in it`;
    if (obstacle !== undefined) {
      for (const { id } of filesOf.keys()) verdicts.set(id, { kind: 'unjudged', reason: obstacle });
      continue;
    }
    const seconds = [...new Set([...filesOf.values()].flat())].map((file) => measurement.secondsOf(file) ?? 0);
    const isInBand = suite.runner === 'jest' && seconds.reduce((sum, each) => sum + each, 0) < IN_BAND_SECONDS;
    const runner = openRunner(context, worktree, suite, {
      confined: true,
      traced: false,
      ...(isInBand && { workers: 1 }),
    });
    const bench = new Bench({
      worktree,
      suite,
      runner,
      deadline,
      lasting: lastingMutants(texts, reached, suite.runner),
      sharesProcess: measurement.listingOf(suite).sharesProcess,
    });
    const found = await judgeInSuite(context, bench, filesOf, alone).finally(() => runner.close());
    for (const [id, verdict] of found) verdicts.set(id, combine(verdicts.get(id), verdict));
  }
  await worktree.release();
  return verdicts;
}
