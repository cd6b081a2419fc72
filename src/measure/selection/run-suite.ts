import type { Suite } from '../../domain/suite.js';
import { type FileResult, hasFailure, type Trace } from '../../domain/test-results.js';
import { abilitiesOf } from '../../runners/frameworks.js';
import type { RunRequest, TestRunner } from '../../runners/test-runner.js';
import { COUNTER_PREFIX } from '../../source/counted-code.js';
import type { FileCoverage } from '../../source/file-coverage.js';
import type { SuiteRecord } from './recording.js';
import { runWhole } from './run-whole.js';
import type { Stage } from './stage.js';

export interface SuiteRun {
  results: FileResult[];
  shared: Trace;
  importTraces?: ReadonlyMap<string, Trace>;
  reported?: Map<string, FileCoverage>;
}

/** The snapshot with counters, as it is written, and with counters that TypeScript does not check. */
export interface Stages {
  counted: Stage;
  plain: Stage;
  untyped: Stage;
}

export const FAILS_WITH_COUNTERS = 'it failed with coverage counters and passed without them';
export const TYPE_ERROR = /\bTS\d{4,5}\b/;
const textOf = (result: FileResult): string => result.tests.map((test) => test.message).join('\n');
const namesCounters = (result: FileResult): boolean =>
  textOf(result).includes(COUNTER_PREFIX) || TYPE_ERROR.test(textOf(result));

/** Other suites may still be running, so a second run keeps to this one's worker ids. */
function rerunOf({ firstWorker, limitOf }: RunRequest, results: readonly FileResult[]): RunRequest {
  return { files: results.map(({ file }) => file), firstWorker, limitOf };
}

/** A file may lean on a global that another sets up, so one that fails among a few is run again with all of them loaded. */
async function runWithNeighbors(runner: TestRunner, request: RunRequest): Promise<FileResult[]> {
  const results = await runner.run(request);
  const failed = results.filter((result) => hasFailure(result) && result.end !== 'timeout');
  if (!request.alsoLoad || failed.length === 0) return results;
  return [...results.filter((result) => !failed.includes(result)), ...(await runner.run(rerunOf(request, failed)))];
}

/** Runs the chosen files with counters, and makes sure that the counters are not what fails them. */
export async function runSuite(
  stages: Stages,
  suite: Suite,
  request: RunRequest,
  previous: SuiteRecord | undefined,
  workers?: number,
): Promise<SuiteRun> {
  if (abilitiesOf(suite).runsWhole) return runWhole(stages, suite, request, previous, workers);
  const runner = await stages.counted.runner(suite, workers);
  const results = await runWithNeighbors(runner, request);
  const run = { results, shared: runner.sharedTrace(), importTraces: runner.importTraces?.() };

  const isSuspect = (result: FileResult): boolean => {
    if (!hasFailure(result) || result.end === 'timeout') return false;
    const known = previous?.tests[result.file];
    const passedWithCounters = known !== undefined && known.failures.length === 0 && known.incomplete === undefined;
    return !passedWithCounters || namesCounters(result);
  };
  const suspects = results.filter(isSuspect);
  if (suspects.length === 0 || request.signal?.aborted) return run;

  const verdicts = await (await stages.plain.runner(suite, workers)).run(rerunOf(request, suspects));
  const passes = new Set(verdicts.flatMap((verdict) => (hasFailure(verdict) ? [] : verdict.file)));
  // A file that the counters kept from compiling reached nothing, so its coverage needs a run without type checks.
  const uncompiled = suspects.filter((result) => passes.has(result.file) && TYPE_ERROR.test(textOf(result)));
  if (uncompiled.length > 0) await stages.untyped.count(new Set(stages.counted.shapes.keys()), stages.counted.shapes);
  const untyped = uncompiled.length > 0 ? await stages.untyped.runner(suite, workers) : undefined;
  const recounted = (await untyped?.run(rerunOf(request, uncompiled))) ?? [];
  // One that passes with counters too was flaky, and the counters are not to blame.
  const doubtful = suspects.filter((result) => passes.has(result.file) && !namesCounters(result));
  const repeated = doubtful.length > 0 ? await runner.run(rerunOf(request, doubtful)) : [];
  const confirmed = results.map((result) => {
    const again = repeated.find((other) => other.file === result.file && !hasFailure(other));
    if (again) return { ...again, flaked: result.tests.filter(({ status }) => status === 'failed') };
    const verdict = suspects.includes(result) && verdicts.find(({ file }) => file === result.file);
    if (!verdict) return result;
    const counted = recounted.find(({ file }) => file === result.file) ?? result;
    const trace = passes.has(result.file) ? { ...counted.trace, incomplete: FAILS_WITH_COUNTERS } : counted.trace;
    return { ...result, end: verdict.end, tests: verdict.tests, trace };
  });
  return { ...run, results: confirmed };
}
