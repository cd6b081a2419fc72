import type { Report } from '../../domain/report.js';
import type { Diagnosis } from '../../domain/reports/maintenance.js';
import { plural } from '../../domain/words.js';
import { CAUSES, detailsOf, reachOf, tidyTitle, triageTitle } from '../maintenance.js';
import { type Origin, placeLink } from './common.js';
import { type Block, code, folded, list, output, prose, text } from './text.js';

const MOST_DIAGNOSES = 10;
const REWRITES_IN_VIEW = 5;

/** Plain text. Undefined for the report of another command. */
export function maintenanceTitle({ diagnoses, tidying, tests, withheld = [] }: Report): string | undefined {
  return tidying ? tidyTitle(tidying, withheld.length) : diagnoses && triageTitle(tests?.failed ?? 0, diagnoses);
}

function diagnosisBlocks(diagnosis: Diagnosis, origin: Origin): Block[] {
  const { cause, message, hunks = [], files, example } = diagnosis;
  return [
    `**${CAUSES[cause]}.** ${[message, ...detailsOf(diagnosis)].map(prose).join(' ')}`,
    ...hunks.map((hunk) => `${placeLink(origin, hunk)}\n${output(hunk.diff, 'diff')}`),
    folded(
      reachOf(diagnosis),
      list(
        files.map((file) => placeLink(origin, { file })),
        15,
      ),
      `${placeLink(origin, example)} ${text(example.name, 200)}`,
      output(example.message, 'text', 1200),
    ),
  ];
}

export function maintenanceBlocks({ diagnoses = [], tidying }: Report, origin: Origin): Block[] {
  const rewrites =
    tidying?.rewrites.map(
      ({ message, files }) =>
        `${prose(message)} (${files.length > 2 ? plural(files.length, 'file') : files.map(code).join(', ')})`,
    ) ?? [];
  return [
    ...diagnoses.slice(0, MOST_DIAGNOSES).flatMap((diagnosis) => diagnosisBlocks(diagnosis, origin)),
    diagnoses.length > MOST_DIAGNOSES && `…and ${plural(diagnoses.length - MOST_DIAGNOSES, 'more cause')}.`,
    rewrites.length > REWRITES_IN_VIEW
      ? folded(plural(rewrites.length, 'rewrite'), list(rewrites, 60))
      : list(rewrites),
  ];
}
