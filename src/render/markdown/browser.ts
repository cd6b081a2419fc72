import { redCounts, redTimes } from '../../domain/red-words.js';
import type { Report } from '../../domain/report.js';
import type { CriterionRow } from '../../domain/reports/browser.js';
import { type Block, code, folded, output, prose, table, text } from './text.js';

const STATES: Readonly<Record<CriterionRow['state'], string>> = {
  red: '🔴 fails now',
  passes: '❌ passes already',
  'not-understood': '❔ not understood',
  listed: '✅ has a test',
};

/** What `red` and `journey` have to say besides their tests. */
export function browserBlocks({ red, journey, proposal, findings = [] }: Report): Block[] {
  if (journey) {
    return [
      (proposal || !journey.explored) &&
        `The plan is ${code(journey.plan)}.${journey.explored ? ' Once it is committed, edit it and comment again to change the tests.' : ''}`,
      ...findings.flatMap(({ message, reproduce }) => [
        `⚠️ ${prose(message)}`,
        reproduce && folded('Steps', output(reproduce)),
      ]),
    ];
  }
  if (!red) return [];
  // What needs the reader goes first, so that a long table never cuts it off.
  const rows = red.criteria
    .toSorted((a, b) => Number(a.state === 'red') - Number(b.state === 'red'))
    .map(({ number, text: words, source, state, detail = '', restated }) => [
      `AC${number}`,
      `${prose(words)} (${code(source)})${restated ? ` A model read it as: ${text(restated.join('; '))}` : ''}`,
      `${STATES[state]}${detail && `: ${text(detail)}`}`,
    ]);
  return [
    `${redCounts(red.counts)}${red.checklist ? ` They are skipped, and ${code(red.checklist)} says what to build.` : ''}`,
    table(['#', 'Criterion', 'Its test'], rows, 60),
    red.seconds && redTimes(red.seconds),
  ];
}
