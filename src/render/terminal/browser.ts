import { redCounts, redTimes } from '../../domain/red-words.js';
import type { Report } from '../../domain/report.js';
import type { CriterionRow, RedSummary } from '../../domain/reports/browser.js';
import { plural } from '../../domain/words.js';
import { shellWord } from './layer.js';
import type { Style } from './style.js';

function criterionLines({ number, text, source, state, detail, restated }: CriterionRow, style: Style): string[] {
  const mark = {
    red: style.green('fails now     '),
    passes: style.red('passes already'),
    'not-understood': style.yellow('not understood'),
    listed: style.dim('has a test    '),
  }[state];
  const below = [
    restated && `A model read it as: ${restated.join('; ')}`,
    [source, detail].filter(Boolean).join(' · '),
  ];
  return [
    `  ${mark}  AC${number} ${text}`,
    ...below.flatMap((line) => (line ? style.dim(`${' '.repeat(18)}${line}`) : [])),
  ];
}

export function renderRed({ criteria, counts, seconds }: RedSummary, style: Style): string[] {
  const passing = criteria.filter(({ state }) => state === 'passes').length;
  return [
    style.bold(redCounts(counts)),
    ...criteria.flatMap((row) => criterionLines(row, style)),
    ...(seconds ? ['', redTimes(seconds)] : []),
    ...(passing > 0
      ? [
          '',
          `${style.red('✗')} ${plural(passing, 'test passes', 'tests pass')} before the feature is built. Drop or sharpen ${passing === 1 ? 'its criterion' : 'their criteria'}.`,
        ]
      : []),
  ];
}

export function renderNowPassing({ nowPassing = [], proposal }: Report, style: Style): string[] {
  if (nowPassing.length === 0) return [];
  return [
    style.bold(`${plural(nowPassing.length, 'skipped test')} would now pass`),
    ...nowPassing.map(({ file, line, name }) => `  ${file}:${line}  ${name}`),
    proposal
      ? `Unskip:  assayer approve ${shellWord(proposal.branch)}`
      : 'Commit those files, and the next check offers to unskip them.',
  ];
}
