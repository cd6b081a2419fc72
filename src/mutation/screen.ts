import type { FileResult } from '../domain/test-results.js';
import type { Baseline } from './baseline.js';
import type { Bench } from './bench.js';
import { type Round, withRounds } from './rounds.js';
import { ENDLESS } from './switch-mutants.js';
import type { MutantVerdict, Verdicts } from './verdict.js';

/** A hang loses the whole load, so one load does not carry too many. */
const MUTANTS_PER_LOAD = 50;
const MOST_TESTS_PER_MUTANT = 40;
/** For one round of one mutant. Where tests are slow, it gets fewer of them. */
const ROUND_SECONDS = 0.25;

/** The rounds of one test file. Each mutant is on twice and then off: a flaky test, or spoiled state, breaks that pattern. */
class Screening {
  readonly rounds: Round[];
  readonly #plans = new Map<number, { active: Round[]; control: Round }>();

  constructor(
    readonly baseline: Baseline,
    ids: readonly number[],
  ) {
    const affordable = Math.min(MOST_TESTS_PER_MUTANT, Math.ceil(ROUND_SECONDS / baseline.secondsPerTest));
    for (const mutant of ids.filter((id) => baseline.testsFor(id).length > 0 && !baseline.runsOutsideTests(id))) {
      const all = baseline.testsFor(mutant);
      const tests = all.filter((_, index) => index % Math.ceil(all.length / affordable) === 0);
      const active = ['a', 'b'].map((letter) => ({ label: `m${mutant}${letter}`, mutant, tests }));
      this.#plans.set(mutant, { active, control: { label: `m${mutant}off`, tests } });
    }
    const rounds = [...this.#plans.values()].flatMap(({ active, control }) => [...active, control]);
    this.rounds =
      rounds.length === 0
        ? []
        : [{ label: 'start', tests: [...new Set(rounds.flatMap(({ tests }) => tests))] }, ...rounds];
  }

  /** Verdicts for the mutants that the run kills. Nothing if the rewritten file does not work. */
  read({ tests, file }: FileResult): Verdicts | undefined {
    const results = new Map(tests.map((test) => [test.name, test]));
    const statusOf = ({ label }: Round, name: string): string | undefined => results.get(`${label} > ${name}`)?.status;
    const controls = this.rounds.filter((round) => round.mutant === undefined);
    const unsound = new Set(
      controls.flatMap((round) => round.tests.filter((name) => statusOf(round, name) !== 'passed')),
    );
    if (!tests.some(({ name, status }) => status === 'passed' && name.startsWith('start > '))) return undefined;

    const verdictOf = (active: readonly Round[], names: readonly string[]): MutantVerdict | undefined => {
      const name = names.find(
        (each) => !unsound.has(each) && active.every((round) => statusOf(round, each) === 'failed'),
      );
      // Passing shows nothing here: an earlier round may have filled a cache that the mutant would have broken.
      if (name === undefined) return undefined;
      const isEndless = results.get(`${active[0]?.label} > ${name}`)?.message?.includes(ENDLESS);
      return isEndless ? { kind: 'timeout' } : { kind: 'killed', by: { file, name } };
    };
    return new Map(
      [...this.#plans].flatMap(([id, { active, control }]) => {
        const verdict = verdictOf(active, control.tests);
        return verdict ? [[id, verdict]] : [];
      }),
    );
  }
}

async function runRounds(bench: Bench, screenings: readonly Screening[]): Promise<FileResult[]> {
  const { worktree, suite } = bench.setting;
  const originals = new Map<string, string>();
  let seconds = 0;
  for (const { baseline, rounds } of screenings) {
    const text = worktree.read(baseline.file);
    const rewritten = rounds.length > 0 ? withRounds(baseline.file, text, suite.runner, rounds) : undefined;
    if (rewritten === undefined) continue;
    originals.set(baseline.file, text);
    worktree.write(baseline.file, rewritten);
    seconds +=
      baseline.seconds + rounds.length / 100 + rounds.flatMap(({ tests }) => tests).length * baseline.secondsPerTest;
  }
  const testNames = screenings.flatMap(({ rounds }) =>
    rounds.flatMap(({ label, tests }) => tests.map((name) => `${label} > ${name}`)),
  );
  try {
    return originals.size > 0 ? await bench.run({ files: [...originals.keys()], testNames }, seconds) : [];
  } finally {
    for (const [file, text] of originals) worktree.write(file, text);
  }
}

/** Judges many mutants in one load of each test file. A mutant that a file does not settle is left out of its verdicts. */
export async function screen(
  bench: Bench,
  baselines: readonly Baseline[],
  ids: readonly number[],
): Promise<Map<Baseline, Verdicts>> {
  const settled = new Map(baselines.map((baseline): [Baseline, Verdicts] => [baseline, new Map()]));
  let working = baselines;
  for (let from = 0; from < ids.length && bench.hasTime(); from += MUTANTS_PER_LOAD) {
    const screenings = working.map((baseline) => new Screening(baseline, ids.slice(from, from + MUTANTS_PER_LOAD)));
    for (const result of await runRounds(bench, screenings)) {
      const screening = screenings.find(({ baseline }) => baseline.file === result.file);
      const verdicts = screening?.read(result);
      if (!screening || !verdicts) working = working.filter((baseline) => baseline !== screening?.baseline);
      else for (const [id, verdict] of verdicts) settled.get(screening.baseline)?.set(id, verdict);
    }
  }
  return settled;
}
