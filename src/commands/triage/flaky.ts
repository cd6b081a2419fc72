import type { Failure } from '../../domain/reports/measurement.js';
import { runsUnits } from '../../runners/frameworks.js';
import { type ParsedSource, parseSource } from '../../source/ast.js';
import { type Dependence, dependenceOf } from './dependence.js';
import { fateIn, type Inquest, idOf, type Results, type Verdict } from './inquest.js';

const RUNS = 10;
const LEAST_RUNS = 3;
const RUNS_AT_BASE = 5;
/** Slow tests get fewer runs. */
const SECONDS = 30;

/** A test file to experiment on. Undefined where a run is too slow for that, or the file cannot be rewritten. */
export async function sourceOf(inquest: Inquest, file: string): Promise<ParsedSource | undefined> {
  const { context } = inquest;
  if (!runsUnits(inquest.suiteOf(file))) return undefined;
  const text = await context.repository.readText(context.head, file);
  const source = text === undefined ? undefined : parseSource(file, text);
  return source?.error === undefined ? source : undefined;
}

async function repeat(inquest: Inquest, most: number, run: () => Promise<Results>): Promise<Results[]> {
  const runs: Results[] = [];
  const until = Date.now() + SECONDS * 1000;
  while (runs.length < most && inquest.hasTime() && (runs.length < LEAST_RUNS || Date.now() < until))
    runs.push(await run());
  return runs;
}

export function flakyVerdict(
  failures: Failure[],
  rate: { failed: number; runs: number },
  dependence: Dependence | undefined,
  evidence: string[] = [],
): Verdict {
  const cause = dependence
    ? `It depends on ${dependence.dependsOn}. ${dependence.finding}`
    : 'No experiment tied it to order, time or randomness.';
  return {
    key: `flaky ${failures.map(idOf)}`,
    cause: 'flaky',
    failures,
    message: `It failed ${rate.failed} of ${rate.runs} runs. ${cause}`,
    rate,
    dependsOn: dependence?.dependsOn,
    remedy: dependence?.remedy,
    evidence,
  };
}

/** Measures how often tests fail that have also passed, and looks for what decides it. */
export async function diagnoseUnsteady(inquest: Inquest, failures: Failure[]): Promise<Verdict> {
  const [failure] = failures as [Failure];
  const { file } = failure;
  const count = (runs: Results[], fate: string): number =>
    runs.filter((results) => fateIn(results, failure) === fate).length;
  const runs = await repeat(inquest, RUNS, () => inquest.run([file]));
  // It is here because it was seen both to fail and to pass, so a sample that lacks either gets that run back.
  const [failed, passed] = [Math.max(1, count(runs, 'failed')), Math.max(1, count(runs, 'passed'))];
  const source = await sourceOf(inquest, file);
  const dependence = source && (await dependenceOf({ inquest, failure, source, rate: failed / (failed + passed) }));

  const atBase =
    inquest.change.files.length > 0 ? await repeat(inquest, RUNS_AT_BASE, () => inquest.runAtBase([file])) : [];
  const [failedThere, passedThere] = [count(atBase, 'failed'), count(atBase, 'passed')];
  const evidence =
    failedThere > 0
      ? [`At the base it failed ${failedThere} of ${failedThere + passedThere} runs.`]
      : passedThere > 0
        ? [`At the base it passed all ${passedThere} runs, so this change may have made it flaky.`]
        : [];
  return flakyVerdict(failures, { failed, runs: failed + passed }, dependence, evidence);
}
