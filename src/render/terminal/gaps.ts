import type { Report } from '../../domain/report.js';
import { formatPercent, formatRanges, plural } from '../../domain/words.js';
import { renderPackages } from './packages.js';
import { capped, type Style } from './style.js';

const MOST = 20;
const LINE_LIST_WIDTH = 70;

export function renderGaps({ gaps = [], coverage }: Report, style: Style): string[] {
  const open = gaps.filter(({ state }) => state === 'partial' || state === 'untested');
  const rows = open.map(({ file, state, lines, uncovered, reason = '' }) => {
    const ranges = formatRanges(uncovered);
    const where =
      ranges.length > LINE_LIST_WIDTH ? `${ranges.slice(0, ranges.lastIndexOf(',', LINE_LIST_WIDTH))}, …` : ranges;
    const share =
      state === 'partial' && lines
        ? `${formatPercent(lines)} covered; not ${uncovered.length === 1 ? 'line' : 'lines'} ${where}`
        : 'untested';
    return [`  ${file}  ${share}`, style.dim(`    ${reason}`)];
  });
  const whole = coverage ? ` The repository's lines are ${formatPercent(coverage.head.lines)} covered.` : '';
  const title =
    open.length > 0
      ? `${open.length} of ${plural(gaps.length, 'file')} ${open.length === 1 ? 'has' : 'have'} untested lines, riskiest first.`
      : 'No untested lines here.';
  return [style.bold(title) + whole, ...capped(rows, MOST, style), ...renderPackages(coverage?.packages, style)];
}
