import { z } from 'zod';
import type { JobControls } from '../../domain/progress.js';
import type { Report } from '../../domain/report.js';
import type { Failure } from '../../domain/reports/measurement.js';
import type { Stage } from './stage.js';
import { failureKey, judgeTests } from './verdict.js';

const HISTORY_DAYS = 30;
/** When each run saw a test flake, by the run's id. */
const historySchema = z.record(z.string(), z.number());

/** Those that the second run reached and did not repeat. A new failure in the file may have kept one from running. */
function passedOnRetry(failures: readonly Failure[], retry: Report): Failure[] {
  if (retry.outcome === 'error') return [];
  const [before, again] = [new Set(failures.map(failureKey)), retry.tests?.failures ?? []];
  return failures.filter(
    (failure) =>
      retry.selection?.ran.some(({ file }) => file === failure.file) &&
      !again.some(
        (other) => other.file === failure.file && (other.name === failure.name || !before.has(failureKey(other))),
      ),
  );
}

/** Retries a check that is about to fail, which runs only the test files that failed. */
export async function findFlakes(
  { scope, run, job }: Stage,
  report: Report,
  controls: JobControls,
): Promise<Map<string, number>> {
  const flakes = new Map<string, number>();
  const { request } = job;
  if (request.command !== 'check' || request.failFast || controls.signal.aborted) return flakes;
  if (judgeTests(report, run.settings).blocking.length === 0) return flakes;
  const retry = await scope.services.executeJob(
    { ...job, id: `${job.id}-retry`, request: { ...request, all: false } },
    controls,
  );
  for (const key of passedOnRetry(report.tests?.failures ?? [], retry).map(failureKey)) {
    const since = Date.now() - HISTORY_DAYS * 24 * 3_600_000;
    const earlier = Object.entries((await scope.recall(`flake/${key}`, historySchema)) ?? {});
    const history = { ...Object.fromEntries(earlier.filter(([, at]) => at > since)), [run.id]: Date.now() };
    if (!job.host.untrusted) await scope.remember(`flake/${key}`, history, HISTORY_DAYS);
    flakes.set(key, Object.keys(history).length);
  }
  return flakes;
}
