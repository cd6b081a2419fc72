import type { Diagnosis, Tidying } from '../domain/reports/maintenance.js';
import { plural } from '../domain/words.js';

export const CAUSES: Readonly<Record<Diagnosis['cause'], string>> = {
  regression: 'Regression',
  'outdated-test': 'Outdated test',
  flaky: 'Flaky',
  environment: 'Environment',
  unknown: 'Unexplained',
};

export function triageTitle(failed: number, diagnoses: readonly Diagnosis[]): string {
  if (diagnoses.length === 0) return 'No test fails';
  const mended = diagnoses.filter((diagnosis) => diagnosis.mended).length;
  const all = diagnoses.length === 1 ? 'it' : 'all';
  const which = mended === diagnoses.length ? all : mended;
  const fix = mended === 0 ? '' : `; a fix for ${which} is proposed`;
  return `${plural(failed, 'failure')} with ${plural(diagnoses.length, 'cause')}${fix}`;
}

export function reachOf({ failures, files }: Diagnosis): string {
  return `${plural(failures, 'failure')} in ${plural(files.length, 'file')}`;
}

/** What an entry adds to its message: the experiments, and a remedy that the message lacks. */
export function detailsOf({ evidence, remedy, message }: Diagnosis): string[] {
  return [...evidence, ...(remedy && !message.includes(remedy) ? [`Fix: ${remedy}`] : [])];
}

export function tidyTitle({ lines, duplicatedLines, rewrites }: Tidying, withheld: number): string {
  if (rewrites.length === 0)
    return withheld > 0
      ? 'No rewrite passed its gates'
      : `Nothing would read better in ${plural(lines.before, 'line')} of tests`;
  return `Lines of tests ${lines.before} → ${lines.after}, duplicated ${duplicatedLines.before} → ${duplicatedLines.after}`;
}
