import type { Report } from '../../domain/report.js';
import type { Checkup } from '../../domain/reports/measurement.js';
import { timingsLine } from '../timings.js';
import { renderNowPassing, renderRed } from './browser.js';
import { renderCheck } from './check.js';
import { renderFindings, renderPinned } from './findings.js';
import { renderGaps } from './gaps.js';
import { renderJudgedTests, renderUntestedLines } from './judged-tests.js';
import { renderLayer } from './layer.js';
import { renderMaintenance } from './maintenance.js';
import { renderProposal } from './proposal.js';
import { indent, inert, type Style } from './style.js';

export function renderReport(raw: Report, style: Style): string {
  const report: Report = JSON.parse(JSON.stringify(raw), (_, value) =>
    typeof value === 'string' ? inert(value) : value,
  );
  const timings = timingsLine(report);
  const footer = [
    ...(report.notes ?? []).map((note) => `Note: ${note}`),
    ...(timings ? [`Took ${timings}`] : []),
    ...(report.artifacts ? [`Logs and reports: ${report.artifacts}`] : []),
  ];
  const blocks = [...bodyOf(report, style), footer.map(style.dim)].filter((lines) => lines.length > 0);
  return `${blocks.map((lines) => lines.join('\n').replace(/^\n+/, '')).join('\n\n')}\n`;
}

function bodyOf(report: Report, style: Style): string[][] {
  if (report.error) return [[`${style.red('✗')} ${report.error.message}`]];
  if (report.command === 'check') return [renderCheck(report, style), renderNowPassing(report, style)];
  if (report.pinned) return [renderPinned(report.pinned, style)];
  if (report.red) return [renderRed(report.red, style), renderProposal(report, style)];
  if (report.command === 'gaps') return [(report.layer ? renderLayer : renderGaps)(report, style)];
  if (report.command === 'verify')
    return [renderJudgedTests(report, style), renderUntestedLines(report, style), renderFindings(report, style)];
  if (report.diagnoses || report.tidying) return renderMaintenance(report, style);
  if (report.checkups) return [report.checkups.flatMap((checkup) => renderCheckup(checkup, style))];
  return [renderProposal(report, style), report.findings?.length ? renderFindings(report, style) : []];
}

function renderCheckup({ name, state, detail, remedy }: Checkup, style: Style): string[] {
  const mark = { ok: style.green('✓'), warning: style.yellow('!'), problem: style.red('✗') }[state];
  return [`${mark} ${style.bold(name)}: ${detail}`, ...(remedy ? indent(`Fix: ${remedy}`, 2) : [])];
}
