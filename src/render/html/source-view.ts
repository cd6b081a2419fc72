import { gistOf } from '../../domain/failure-gist.js';
import type { Report } from '../../domain/report.js';
import type { Place } from '../../domain/reports/measurement.js';
import { formatPercent } from '../../domain/words.js';
import { addressOf, type Content, type Html, html } from './html.js';
import { type LineState, lineStates } from './line-coverage.js';

const CONTEXT = 3;
const EXCERPT_LINES = 80;
const MOST_LINES = 10_000;
const LONGEST_LINE = 1000;

/** Color is never the only mark. */
const MARKS: Record<LineState, { sign: string; meaning: string }> = {
  covered: { sign: '✓', meaning: 'covered' },
  partial: { sign: '±', meaning: 'a branch is not covered' },
  uncovered: { sign: '✗', meaning: 'not covered' },
};

export const LEGEND = html`<p class="muted">${Object.values(MARKS)
  .map(({ sign, meaning }) => `${sign} ${meaning}`)
  .join(' · ')}</p>`;

export interface SourceFile {
  path: string;
  text: string;
}

/** The lines that a report speaks of, with their neighbors. Undefined if there are none. */
export function sourceExcerpt(file: SourceFile, report: Report, lcov: string): Html | undefined {
  const gaps = report.gaps?.flatMap((gap) => (gap.file === file.path ? gap.uncovered : [])) ?? [];
  const remarked = remarksOn(file.path, report).map(({ line }) => line);
  const uncovered =
    report.coverage?.patch?.uncovered.flatMap((place) => (place.file === file.path ? [place.line] : [])) ?? [];
  const around = (line: number): number[] =>
    Array.from({ length: 2 * CONTEXT + 1 }, (_, index) => line - CONTEXT + index);
  const shown = new Set([...new Set([...remarked, ...uncovered, ...gaps].flatMap(around))].slice(0, EXCERPT_LINES));
  if (shown.size === 0) return undefined;
  const name = html`<a href="${addressOf('source', file.path)}"><code>${file.path}</code></a>`;
  return listing(name, file, report, lineStates(lcov, file.path), (line) => shown.has(line));
}

export function wholeSource(file: SourceFile, report: Report | undefined, lcov: string): Html {
  return listing(html`<code>${file.path}</code>`, file, report, lineStates(lcov, file.path));
}

export function coveredSource(file: SourceFile, states: ReadonlyMap<number, LineState>): Html {
  return listing(html`<code>${file.path}</code>`, file, undefined, states);
}

function listing(
  name: Html,
  { path, text }: SourceFile,
  report: Report | undefined,
  states: ReadonlyMap<number, LineState>,
  only?: (line: number) => boolean,
): Html {
  const remarks = report ? remarksOn(path, report) : [];
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const isShown = only ?? ((line: number): boolean => line <= MOST_LINES);
  const rows = lines.map((content, index): Content => {
    const line = index + 1;
    if (!isShown(line))
      return line > 1 && isShown(line - 1) && html`<tr class="gap"><td class="number">⋯</td><td></td><td></td></tr>`;
    const state = states.get(line);
    const cut = content.length > LONGEST_LINE ? `${content.slice(0, LONGEST_LINE)}…` : content;
    return [
      html`<tr class="${state}"${!only && html` id="L${line}"`}><td class="number">${line}</td><td class="sign" title="${state && MARKS[state].meaning}">${state && MARKS[state].sign}</td><td>${cut}</td></tr>`,
      remarks
        .filter((remark) => remark.line === line)
        .map(
          (remark) => html`<tr class="remark"><td></td><td></td><td>${remark.text.slice(0, LONGEST_LINE)}</td></tr>`,
        ),
    ];
  });
  const count = { total: states.size, covered: [...states.values()].filter((state) => state !== 'uncovered').length };
  return html`<div class="file"><header>${name}<span class="muted">${count.total > 0 && `${formatPercent(count)} of lines`}</span></header>
    ${rows.some(Boolean) && html`<table class="code"><col class="number"><col class="sign"><col>${rows}</table>`}</div>`;
}

function remarksOn(path: string, { findings, tests, unreached, coverage }: Report): { line: number; text: string }[] {
  const on = <T extends Partial<Place>>(
    places: readonly T[] | undefined,
    say: (place: T) => string,
  ): { line: number; text: string }[] =>
    places?.flatMap((place) => (place.file === path && place.line ? [{ line: place.line, text: say(place) }] : [])) ??
    [];
  return [
    ...on(findings, (finding) => finding.message),
    ...on(tests?.failures, (failure) => `${failure.name} fails: ${gistOf(failure.message)}`),
    ...on(unreached, (place) => `No proposed test reaches this line: ${place.reason}`),
    ...on(coverage?.lost, () => 'A test reached this line before the change, and none does now.'),
  ].slice(0, 500);
}
