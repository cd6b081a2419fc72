import type { Report } from '../../domain/report.js';
import type { Diagnosis } from '../../domain/reports/maintenance.js';
import { plural } from '../../domain/words.js';
import { CAUSES, detailsOf, reachOf, tidyTitle, triageTitle } from '../maintenance.js';
import { gateLine, modelLines, nextSteps } from './proposal.js';
import { capped, indent, type Style } from './style.js';

const MOST_ROWS = 20;
const MOST_FILES = 3;

function renderDiagnosis(diagnosis: Diagnosis, style: Style): string[] {
  const { cause, message, hunks = [], files, example, mended } = diagnosis;
  const paintOpen = cause === 'regression' || cause === 'unknown' ? style.red : style.yellow;
  const paint = mended ? style.green : paintOpen;
  const others = files.filter((file) => file !== example.file);
  const more = others.length > MOST_FILES ? ` and ${others.length - MOST_FILES} more` : '';
  return [
    '',
    `${paint(style.bold(CAUSES[cause]))}  ${style.dim(reachOf(diagnosis))}`,
    ...indent(message, 2),
    ...hunks
      .flatMap(({ diff }) => indent(diff, 4))
      .map((line) => (/^ *\+/.test(line) ? style.green(line) : style.red(line))),
    ...detailsOf(diagnosis).map((sentence) => `  ${sentence}`),
    style.dim(`  ${example.file}${example.line ? `:${example.line}` : ''}  ${example.name}`),
    ...(others.length > 0 ? [style.dim(`  Also in ${others.slice(0, MOST_FILES).join(', ')}${more}`)] : []),
  ];
}

function headline({ diagnoses = [], tidying, tests, withheld = [], selection }: Report, style: Style): string[] {
  if (tidying) {
    const rows = tidying.rewrites.map(({ message, files }) => [
      `  ${message}`,
      style.dim(
        `    ${files.slice(0, MOST_FILES).join(', ')}${files.length > MOST_FILES ? ` and ${files.length - MOST_FILES} more` : ''}`,
      ),
    ]);
    return [style.bold(tidyTitle(tidying, withheld.length)), ...capped(rows, MOST_ROWS, style)];
  }
  const title = triageTitle(tests?.failed ?? 0, diagnoses);
  if (diagnoses.length === 0)
    return [style.green(`✓ ${title} (${tests?.passed} passed in ${plural(selection?.ran.length ?? 0, 'file')})`)];
  return [
    style.red(`✗ ${title}`),
    ...capped(
      diagnoses.map((diagnosis) => renderDiagnosis(diagnosis, style)),
      MOST_ROWS,
      style,
    ),
  ];
}

/** What `triage` and `tidy` found, and what they propose. */
export function renderMaintenance(report: Report, style: Style): string[][] {
  const { proposal, withheld = [] } = report;
  const refused = withheld.map(({ file, gate, reason }) => [
    `  ${file}`,
    style.dim(`    ${gate}: ${reason.split('\n')[0]}`),
  ]);
  return [
    headline(report, style),
    proposal
      ? [
          `${style.bold(`${plural(proposal.files.length, 'file')} changed`)} on ${proposal.branch} (${proposal.commit.slice(0, 7)})`,
          ...proposal.gates.map((gate) => gateLine(gate, style)),
        ]
      : [],
    refused.length > 0
      ? [style.bold(`${plural(refused.length, 'edit')} withheld`), ...capped(refused, MOST_ROWS / 4, style)]
      : [],
    modelLines(report, style),
    proposal ? nextSteps(proposal, style) : [],
  ];
}
