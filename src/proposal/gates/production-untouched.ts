import type { GateResult } from '../../domain/reports/proposal.js';
import { plural } from '../../domain/words.js';
import { isTestSide } from '../../source/file-kind.js';

/** Judges files by what they are. A file that counts toward coverage is production code, whatever its name. */
export function productionUntouched(
  files: readonly string[],
  counted: { has(file: string): boolean },
  testFiles: readonly string[] = [],
): GateResult {
  const name = 'production-untouched';
  const touched = files.filter((file) => counted.has(file) || !(isTestSide(file) || testFiles.includes(file)));
  if (touched.length > 0) return { name, verdict: 'fail', detail: `It changes ${touched.join(', ')}.` };
  return { name, verdict: 'pass', detail: `It changes ${plural(files.length, 'test file')} and nothing else.` };
}
