import type { Totals } from '../../domain/reports/measurement.js';
import { formatPercent, percentOf, plural } from '../../domain/words.js';
import type { CoveragePoint } from '../../store/run-details.js';
import { type Content, html } from './html.js';
import { code, folded, formatTime, table } from './parts.js';

const PLOT = { left: 44, top: 12, bottom: 212 };
const ROOM_FOR_LABELS = 130;
/** The style shows the one that fits. Shrinking the wide one would leave its text too small to read. */
const WIDTHS = { wide: 950, narrow: 360 };
const LABEL_HEIGHT = 15;
const SERIES: readonly { key: keyof Totals; name: string }[] = [
  { key: 'lines', name: 'Lines' },
  { key: 'branches', name: 'Branches' },
];

/** Line and branch coverage over time, oldest first, with the same figures as a table. */
export function coverageChart(points: readonly CoveragePoint[]): Content {
  if (points.length === 0) return undefined;
  const figures = table(['Commit', 'Measured', 'Lines', 'Branches'], points.toReversed(), ({ commit, at, totals }) => [
    code(commit.slice(0, 7)),
    formatTime(at),
    formatPercent(totals.lines),
    formatPercent(totals.branches),
  ]);
  return [plot(points, 'wide'), plot(points, 'narrow'), folded(plural(points.length, 'commit'), figures)];
}

function plot(points: readonly CoveragePoint[], size: keyof typeof WIDTHS): Content {
  const right = WIDTHS[size] - ROOM_FOR_LABELS;
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return undefined;
  const ticks = ticksFor(points.flatMap(({ totals }) => SERIES.map(({ key }) => percentOf(totals[key]))));
  const [low, high] = [Math.min(...ticks), Math.max(...ticks)];
  const span = last.at.getTime() - first.at.getTime();
  const round = (value: number): number => Math.round(value * 10) / 10;
  const x = ({ at }: CoveragePoint): number =>
    round(PLOT.left + (right - PLOT.left) * (span > 0 ? (at.getTime() - first.at.getTime()) / span : 1));
  const y = (percent: number): number =>
    round(PLOT.bottom - ((PLOT.bottom - PLOT.top) * (percent - low)) / (high - low));

  // Where the two lines end close together, their labels move apart.
  const [linesEnd, branchesEnd] = [y(percentOf(last.totals.lines)), y(percentOf(last.totals.branches))];
  const apart = (Math.max(0, LABEL_HEIGHT - Math.abs(linesEnd - branchesEnd)) / 2) * (linesEnd <= branchesEnd ? 1 : -1);
  const labelY = { lines: linesEnd - apart, branches: branchesEnd + apart };

  const grid = ticks.map(
    (tick) => html`<line x1="${PLOT.left}" x2="${right}" y1="${y(tick)}" y2="${y(tick)}"/>
      <text x="${PLOT.left - 8}" y="${y(tick) + 4}" text-anchor="end">${tick}%</text>`,
  );
  const series = SERIES.map(({ key, name }) => {
    const yOf = (point: CoveragePoint): number => y(percentOf(point.totals[key]));
    const dots = points.map(
      (point) =>
        html`<circle cx="${x(point)}" cy="${yOf(point)}" r="${points.length > 60 ? 1.5 : 3}"><title>${name} ${formatPercent(point.totals[key])} at ${point.commit.slice(0, 7)}, ${formatTime(point.at)}</title></circle>`,
    );
    return html`<g class="${key}"><polyline points="${points.map((point) => `${x(point)},${yOf(point)} `)}"/>${dots}
      <text x="${right + 10}" y="${labelY[key] + 4}">${name} ${formatPercent(last.totals[key])}</text></g>`;
  });
  const description = `Line coverage went from ${formatPercent(first.totals.lines)} to ${formatPercent(last.totals.lines)} over ${plural(points.length, 'commit')}.`;
  // The narrow one has room for days only.
  const when = ({ at }: CoveragePoint): string => (size === 'wide' ? formatTime(at) : formatTime(at).slice(0, 10));
  return html`<svg class="chart ${size}" viewBox="0 0 ${WIDTHS[size]} 240" role="img" aria-label="${description}">${grid}${series}
    ${span > 0 && html`<text x="${PLOT.left}" y="234">${when(first)}</text>`}
    <text x="${right}" y="234" text-anchor="end">${when(last)}</text></svg>`;
}

/** Round percentages that enclose the values in at most five steps. */
function ticksFor(percents: readonly number[]): number[] {
  const [least, most] = [Math.min(...percents, 99), Math.max(...percents, 1)];
  const step = [1, 2, 5, 10].find((size) => Math.ceil(most / size) - Math.floor(least / size) <= 5) ?? 20;
  const from = Math.floor(least / step);
  const steps = Math.max(1, Math.ceil(most / step) - from);
  return Array.from({ length: steps + 1 }, (_, index) => (from + index) * step);
}
