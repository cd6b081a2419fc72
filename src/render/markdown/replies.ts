import type { CommandDefinition } from '../../domain/commands/definition.js';
import type { Report } from '../../domain/report.js';
import type { Checkup, Gap } from '../../domain/reports/measurement.js';
import { command, errorBlocks, footer, lineRanges, notesBlock, type Origin, percent, placeLink } from './common.js';
import { unreachedBlock } from './proposal.js';
import { type Block, code, folded, list, page, prose, table } from './text.js';

const STATES: Readonly<Record<Checkup['state'], string>> = { ok: '✅', warning: '⚠️', problem: '❌' };

export function errorReply(message: string): string {
  return page(errorBlocks(message));
}

function usage({ name, commentWord = name, operand }: CommandDefinition): string {
  const value = operand && `${operand.value}${operand.many ? '…' : ''}`;
  return command(
    ...[commentWord, value && (operand?.required ? value : `[${value}]`)].filter((word) => word !== undefined),
  );
}

export function helpBlock(commands: readonly CommandDefinition[]): string {
  const options = (definition: CommandDefinition): string[] =>
    definition.options
      .filter((option) => !option.terminalOnly)
      .map(({ name, value }) => code(value ? `${name}=${value}` : `--${name}`));
  const rows = commands.map((definition) => [
    usage(definition),
    prose(definition.description),
    options(definition).join(' '),
  ]);
  return table(['Comment', 'What it does', 'Options'], rows);
}

function checkupsBlock({ checkups = [] }: Report): Block {
  const line = ({ state, name, detail, remedy }: Checkup): string =>
    `${STATES[state]} **${prose(name)}:** ${prose(detail)}${remedy ? ` Fix: ${prose(remedy)}` : ''}`;
  return list(checkups.map(line));
}

function gapsBlocks({ gaps }: Report, origin: Origin): Block[] {
  if (!gaps) return [];
  const rowsOf = (...states: Gap['state'][]): string[][] =>
    gaps
      .filter((gap) => states.includes(gap.state))
      .map((gap) => [
        placeLink(origin, { file: gap.file }),
        gap.state,
        gap.lines ? percent(gap.lines) : '',
        lineRanges(gap.uncovered),
        prose(gap.reason ?? ''),
      ]);
  const header = ['File', 'State', 'Lines', 'Untested lines', 'Why'];
  const [open, rest] = [rowsOf('untested', 'partial'), rowsOf('covered', 'skipped')];
  return [
    open.length > 0 ? table(header, open, 25) : 'Every line is tested.',
    rest.length > 0 && folded(`${rest.length} covered or skipped`, table(header, rest)),
  ];
}

function suggestionsBlock({ suggestions = [] }: Report, origin: Origin): Block {
  const lines = suggestions.map((item) => `${code(item.name)} at ${placeLink(origin, item)}: ${prose(item.reason)}`);
  return lines.length > 0 && folded('Most worth a new test', list(lines, 10));
}

/** The answer to a command that proposes nothing: whichever parts its report has. */
export function reportReply(heading: string, report: Report, origin: Origin, ...extra: Block[]): string {
  return page([
    `### ${heading}`,
    ...(report.error ? errorBlocks(report.error.message) : []),
    checkupsBlock(report),
    ...gapsBlocks(report, origin),
    suggestionsBlock(report, origin),
    unreachedBlock(report, origin),
    notesBlock(report),
    ...extra,
    footer(origin, report),
  ]);
}
