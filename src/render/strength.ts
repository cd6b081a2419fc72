// How much of the judged code its tests hold, in the words that the terminal and GitHub share.
import { groupBy } from '../domain/group-by.js';
import type { Report } from '../domain/report.js';
import type { MutationSummary } from '../domain/reports/verification.js';
import { formatRanges, plural } from '../domain/words.js';

/** Below this share of caught mutants, the tests say too little for a lack of findings to mean anything. */
const LEAST_CAUGHT_SHARE = 0.5;
const LONGEST_CODE = 60;

type JudgedMutant = MutationSummary['mutants'][number];

/** A mutant that does not compile is no fault that anyone could ship. One without a verdict was not shown to be caught. */
function plantedIn({ killed, survived, uncovered, unjudged }: MutationSummary): number {
  return killed + survived + uncovered + unjudged;
}

export function holdsLittle({ mutation }: Report): boolean {
  return mutation !== undefined && mutation.killed < plantedIn(mutation) * LEAST_CAUGHT_SHARE;
}

/** Some file was not judged to the end, so a lack of findings there shows nothing. */
export function isCutShort({ unjudgedFiles = [] }: Report): boolean {
  return unjudgedFiles.length > 0;
}

function findingsWords(report: Report, findings: number): string {
  const found = findings === 0 ? 'No findings' : plural(findings, 'finding');
  if (!isCutShort(report)) return found;
  return `${found} so far, with ${plural(report.unjudgedFiles?.length ?? 0, 'file')} not fully verified`;
}

/** The verdict of `verify` in one line, with no full stop. */
export function verdictLine(report: Report, findings: number): string {
  const { mutation } = report;
  const found = findingsWords(report, findings);
  if (!mutation || plantedIn(mutation) === 0) return found;
  const untried = mutation.unjudged > 0 ? `, with ${mutation.unjudged} not judged` : '';
  const caught = `${mutation.killed} of ${plural(plantedIn(mutation), 'planted fault')}${untried}`;
  if (holdsLittle(report)) return `Not verified: the tests catch ${caught}. ${found}`;
  return `${found}. The tests catch ${caught}`;
}

/** The mutants that every test passes with, on lines that have no finding about one. */
export function unexplainedSurvivors({ mutation, findings = [] }: Report): JudgedMutant[] {
  const explained = findings.filter(({ kind }) => kind === 'surviving-mutant');
  const isExplained = ({ file, line }: JudgedMutant): boolean =>
    explained.some((finding) => finding.file === file && finding.line === line);
  const survivors = mutation?.mutants.filter(({ verdict }) => verdict === 'survived') ?? [];
  return survivors.filter((mutant) => !isExplained(mutant));
}

/** For each file, the lines with mutants that no test runs, as `src/price.js:3-5`. */
export function linesNeverRun({ mutation }: Report): string[] {
  const uncovered = mutation?.mutants.filter(({ verdict }) => verdict === 'uncovered') ?? [];
  return groupBy(uncovered, ({ file }) => file).map((mutants) => {
    const lines = [...new Set(mutants.map(({ line }) => line))].sort((one, other) => one - other);
    return `${mutants[0].file}:${formatRanges(lines)}`;
  });
}

/** A mutant's code on one short line. */
export function briefCode(code: string): string {
  const oneLine = code.replace(/\s+/g, ' ').trim() || '(nothing)';
  return oneLine.length > LONGEST_CODE ? `${oneLine.slice(0, LONGEST_CODE)}…` : oneLine;
}
