import type { Baseline } from './baseline.js';
import type { Bench } from './bench.js';
import { type Round, withRounds } from './rounds.js';
import { ENDLESS } from './switch-mutants.js';
import type { MutantVerdict } from './verdict.js';

/** With fewer, the extra load costs more than it saves. */
const FEWEST_MUTANTS = 2;
/** A hang loses the whole load, so one load does not carry too many. */
const MUTANTS_PER_LOAD = 40;
const TESTS_PER_MUTANT = 12;

function spread(names: readonly string[]): string[] {
  const stride = Math.ceil(names.length / TESTS_PER_MUTANT);
  return names.filter((_, index) => index % stride === 0);
}

/** Each mutant is on twice and then off. A flaky test, or state that a mutant spoiled, breaks that pattern. */
function roundsFor(mutant: number, tests: readonly string[]): Round[] {
  return [
    { label: `m${mutant}a`, mutant, tests },
    { label: `m${mutant}b`, mutant, tests },
    { label: `m${mutant}off`, tests },
  ];
}

async function screenOnce(
  bench: Bench,
  baseline: Baseline,
  ids: readonly number[],
): Promise<Map<number, MutantVerdict> | undefined> {
  const { worktree, suite } = bench.setting;
  const { file } = baseline;
  const plans = new Map(ids.map((id) => [id, roundsFor(id, spread(baseline.testsFor(id)))]));
  const all = [...plans.values()].flat();
  const rounds = [{ label: 'start', tests: [...new Set(all.flatMap((round) => round.tests))] }, ...all];
  const text = worktree.read(file);
  const rewritten = withRounds(file, text, suite.runner, rounds);
  if (rewritten === undefined) return undefined;

  const testNames = rounds.flatMap(({ label, tests }) => tests.map((name) => `${label} > ${name}`));
  worktree.write(file, rewritten);
  const [result] = await bench
    .run({ files: [file], testNames }, baseline.seconds * 2 + ids.length / 10)
    .finally(() => worktree.write(file, text));
  const results = new Map(result?.tests.map((test) => [test.name, test]));
  const statusOf = ({ label }: Round, name: string): string | undefined => results.get(`${label} > ${name}`)?.status;
  const controls = rounds.filter((round: Round) => round.mutant === undefined);
  const isSound = (name: string): boolean =>
    controls.every((round) => !round.tests.includes(name) || statusOf(round, name) === 'passed');

  const verdicts = new Map<number, MutantVerdict>();
  for (const [id, plan] of plans) {
    const active = plan.filter((round) => round.mutant !== undefined);
    const name = plan[0]?.tests.find(
      (each) => active.every((round) => statusOf(round, each) === 'failed') && isSound(each),
    );
    if (name === undefined) continue;
    const isEndless = results.get(`${active[0]?.label} > ${name}`)?.message?.includes(ENDLESS);
    verdicts.set(id, isEndless ? { kind: 'timeout' } : { kind: 'killed', by: { file, name } });
  }
  return controls.some((round) => round.tests.some(isSound)) ? verdicts : undefined;
}

/**
 * Finds quick kills by switching mutants inside one load of a test file. It never clears a mutant, since a module's
 * cache can hide one that is switched on late.
 */
export async function screen(
  bench: Bench,
  baseline: Baseline,
  ids: readonly number[],
): Promise<Map<number, MutantVerdict>> {
  const fitting = ids.filter((id) => baseline.testsFor(id).length > 0 && !baseline.runsOutsideTests(id));
  const verdicts = new Map<number, MutantVerdict>();
  for (let from = 0; fitting.length - from >= FEWEST_MUTANTS && bench.hasTime(); from += MUTANTS_PER_LOAD) {
    const found = await screenOnce(bench, baseline, fitting.slice(from, from + MUTANTS_PER_LOAD));
    if (!found) break;
    for (const [id, verdict] of found) verdicts.set(id, verdict);
  }
  return verdicts;
}
