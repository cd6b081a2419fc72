export type LineState = 'covered' | 'partial' | 'uncovered';

/** One file's lines in an LCOV report. A line that ran, with a branch that did not, is partial. */
export function lineStates(lcov: string, file: string): Map<number, LineState> {
  const states = new Map<number, LineState>();
  const start = lcov.startsWith(`SF:${file}\n`) ? 0 : lcov.indexOf(`\nSF:${file}\n`);
  if (start < 0) return states;
  const end = lcov.indexOf('\nend_of_record', start);
  const record = lcov.slice(start, end < 0 ? undefined : end);
  for (const [, line, hits] of record.matchAll(/^DA:(\d+),(\d+)/gm))
    states.set(Number(line), Number(hits) > 0 ? 'covered' : 'uncovered');
  for (const [, line] of record.matchAll(/^BRDA:(\d+),\w+,\w+,[0-]$/gm))
    if (states.get(Number(line)) !== 'uncovered') states.set(Number(line), 'partial');
  return states;
}
