import type { Report } from '../../domain/report.js';
import type { Choice, Choices } from '../../domain/reports/layer.js';
import type { Gap } from '../../domain/reports/measurement.js';
import { formatPercent, formatRanges, percentOf, plural } from '../../domain/words.js';
import { linesMissing } from '../layer.js';
import { capped, type Style } from './style.js';

const MOST_FILES = 60;
const MOST_IGNORED = 8;

/** The analysis of one layer: its coverage, target and gap, what a playbook said, and the state of each file. */
export function renderLayer({ layer: analysis, gaps = [] }: Report, style: Style): string[] {
  if (!analysis) return [];
  const { module, layer, folder, strategy, target, lines, playbook } = analysis;
  const missing = linesMissing(lines, target);
  const gap =
    missing > 0
      ? `gap ${Math.ceil((target - percentOf(lines)) * 10) / 10} points, or ${plural(missing, 'line')}`
      : 'met';
  const names = gaps.map(({ file }) => file.slice(folder.length + 1));
  const width = Math.min(50, Math.max(0, ...names.map(({ length }) => length)));
  return [
    `${style.bold(`The ${layer} layer of ${module}`)} ${style.dim(folder)}`,
    `  Coverage ${formatPercent(lines)} (${lines.covered} of ${lines.total} lines) · target ${target}% (${strategy}) · ${gap}`,
    '',
    ...capped(
      gaps.map((each, index) => [`  ${names[index]?.padEnd(width)}  ${stateOf(each, style)}`]),
      MOST_FILES,
      style,
    ),
    ...(playbook?.understood.length
      ? ['', `Understood from ${playbook.file}:`, ...playbook.understood.map((text) => `  ${text}`)]
      : []),
    ...(playbook?.ignored.length ? ['', 'Not understood, so only a model can follow it:'] : []),
    ...capped(playbook?.ignored.map((text) => [style.dim(`  ${text.slice(0, 110)}`)]) ?? [], MOST_IGNORED, style),
  ];
}

function stateOf({ state, uncovered, lines, reason }: Gap, style: Style): string {
  switch (state) {
    case 'covered':
      return style.green('fully covered');
    case 'partial':
      return `${style.yellow('partial')} ${lines ? formatPercent(lines) : ''}, not ${uncovered.length === 1 ? 'line' : 'lines'} ${formatRanges(uncovered)}`;
    case 'untested':
      return `${style.red('untested')}, ${plural(uncovered.length, 'line')}`;
    case 'skipped':
      return style.dim(`skipped (${reason})`);
  }
}

export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function commandOf({ command, options, needs }: Choice): string {
  const flags = Object.entries(options).map(([name, value]) =>
    value === true ? `--${name}` : `--${name} ${shellWord(value)}`,
  );
  return ['assayer', command, ...flags, ...(needs === 'paths' ? ['PATH…'] : [])].join(' ');
}

/** For a reader who will not be prompted: each choice as a command. */
export function renderChoices({ question, answers }: Choices, style: Style): string[] {
  return [
    question,
    ...answers
      .filter(({ command }) => command)
      .flatMap((choice) => [`  ${choice.label}`, style.dim(`    ${commandOf(choice)}`)]),
  ];
}
