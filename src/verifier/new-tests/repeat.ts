// Repeats new tests, to find those that pass only some of the time.
import type { FileResult } from '../../domain/test-results.js';
import { type FileTrial, namesOf, resultOf } from './file-trial.js';
import { type ChangedTestFile, type NewTest, withEmptied } from './new-test.js';

/** A test that fails one run in four passes this many in a row once in a thousand times. */
const REPEATS = 24;

export type Stability =
  | { kind: 'passes' }
  | { kind: 'unfinished' }
  | { kind: 'fails'; message: string }
  | { kind: 'needs-others'; message: string }
  | { kind: 'flaky'; message: string; failures: number; runs: number };

/** What each test did in its fresh runs. */
class Tally {
  runs = 0;
  readonly messages: string[] = [];

  constructor(readonly test: NewTest) {}

  add(result: FileResult | undefined): void {
    const own = resultOf(result, this.test.name);
    if (own) this.runs++;
    if (own?.status === 'failed') this.messages.push(own.message ?? '');
  }

  get isMixed(): boolean {
    return this.messages.length > 0 && this.messages.length < this.runs;
  }

  get usualStatus(): 'passed' | 'failed' {
    return this.messages.length > 0 ? 'failed' : 'passed';
  }
}

/** Those that did not end every round as they ended their first run. */
async function unevenInRounds(trial: FileTrial, tallies: readonly Tally[], reloads: boolean): Promise<Tally[]> {
  if (tallies.length === 0) return [];
  const tests = namesOf(tallies.map(({ test }) => test));
  const rounds = Array.from({ length: REPEATS }, (_, index) => ({ label: `r${index}`, tests }));
  const result = await trial.runRounds(rounds, { reloads });
  return tallies.filter(({ test, usualStatus }) =>
    rounds.some(({ label }) => resultOf(result, `${label} > ${test.name}`)?.status !== usualStatus),
  );
}

/** Those that fail with no other test before them, each with its message. They are tried last to first. */
async function failingAlone(
  trial: FileTrial,
  file: ChangedTestFile,
  tests: readonly NewTest[],
): Promise<Map<NewTest, string>> {
  const rounds = tests.toReversed().map((test, index) => ({ label: `a${index}`, tests: [test.name], test }));
  const inRounds = await trial.runRounds(rounds);
  const failing = new Map<NewTest, string>();
  for (const { label, test } of rounds) {
    if (resultOf(inRounds, `${label} > ${test.name}`)?.status === 'passed') continue;
    // Not every runner can pick a test by its name.
    const others = test.call ? file.declared.filter((call) => call !== test.call) : [];
    const alone = resultOf(await trial.runAs(withEmptied(file.source, others), [test.name]), test.name);
    if (alone?.status === 'failed') failing.set(test, alone.message ?? '');
  }
  return failing;
}

/**
 * Rounds in one process are quick, and clear most tests. They also share state, so they can only raise a doubt:
 * a test is called flaky when fresh runs of its untouched file disagree.
 */
export async function repeatTests(
  trial: FileTrial,
  file: ChangedTestFile,
  tests: readonly NewTest[],
): Promise<Map<NewTest, Stability>> {
  const tallies = tests.map((test) => new Tally(test));
  for (const tally of tallies) tally.add(trial.baseline.result);
  const doubtful = await unevenInRounds(trial, await unevenInRounds(trial, tallies, false), true);
  const isOpen = (tally: Tally): boolean => doubtful.includes(tally) && !tally.isMixed && tally.runs < REPEATS;
  for (let run = 0; run < REPEATS && tallies.some(isOpen) && trial.hasTime(); run++) {
    const result = await trial.run();
    for (const tally of tallies) tally.add(result);
  }

  const passing = tallies.filter((tally) => tally.usualStatus === 'passed').map(({ test }) => test);
  const alone = await failingAlone(trial, file, file.declared.length === 1 && tests.length === 1 ? [] : passing);
  const isCutShort = !trial.hasTime();

  function stabilityOf(tally: Tally): Stability {
    const [message] = tally.messages;
    if (message !== undefined && tally.isMixed)
      return { kind: 'flaky', message, failures: tally.messages.length, runs: tally.runs };
    if (message !== undefined) return { kind: 'fails', message };
    const messageAlone = alone.get(tally.test);
    if (messageAlone !== undefined) return { kind: 'needs-others', message: messageAlone };
    return isOpen(tally) || isCutShort ? { kind: 'unfinished' } : { kind: 'passes' };
  }
  return new Map(tallies.map((tally) => [tally.test, stabilityOf(tally)]));
}
