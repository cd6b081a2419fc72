import { matcherOf } from '../../config/globs.js';
import type { Blocker, GithubSettings } from '../../config/sections/github.js';
import { digest } from '../../domain/digest.js';
import type { Report } from '../../domain/report.js';
import type { Failure } from '../../domain/reports/measurement.js';
import { plural } from '../../domain/words.js';
import { missesTarget, type TestsVerdict } from '../../render/markdown/tests.js';

export function failureKey({ file, name }: Failure): string {
  return digest(`${file}\0${name}`);
}

/** By default, red means that this change broke something. */
export function judgeTests(
  report: Report,
  settings: GithubSettings,
  flakes?: ReadonlyMap<string, number>,
): TestsVerdict {
  const isQuarantined = matcherOf(settings.quarantine);
  const excuseOf = (failure: Failure): [Blocker, string] | undefined => {
    const times = flakes?.get(failureKey(failure));
    if (times) return ['flaky', `flaky, as it passed on a retry (${plural(times, 'run')} in 30 days)`];
    if (isQuarantined(failure.file)) return ['quarantined', 'quarantined'];
    return failure.alsoOnBase ? ['already-failing', 'it fails on the base too'] : undefined;
  };
  const verdict: TestsVerdict = { outcome: report.outcome, blocking: [], excused: [] };
  for (const failure of [...(report.tests?.failures ?? []), ...(report.tests?.flaky ?? [])]) {
    const [kind, excuse = ''] = excuseOf(failure) ?? [];
    if (kind && !settings.blockOn.includes(kind)) verdict.excused.push({ ...failure, excuse });
    else verdict.blocking.push(kind ? { ...failure, name: `${failure.name} (${excuse})` } : failure);
  }
  if (report.outcome === 'error') return verdict;
  // After `--fail-fast`, the tests that did not run may hold a failure of this change's own.
  const isExplained = verdict.excused.length > 0 && report.coverage !== undefined && !missesTarget(report);
  const fails = verdict.blocking.length > 0 || (report.outcome === 'fail' && !isExplained);
  return { ...verdict, outcome: fails ? 'fail' : 'pass' };
}
