import type { CommandDefinition } from '../../commands/command.js';
import type { Report } from '../../domain/report.js';
import type { Checkup } from '../../domain/reports/measurement.js';
import { analysisBlocks, choicesBlock } from './analysis.js';
import { browserBlocks } from './browser.js';
import { command, errorBlocks, footer, notesBlock, type Origin } from './common.js';
import { maintenanceBlocks } from './maintenance.js';
import { suspectedBugsBlock, unreachedBlock } from './proposal.js';
import { provenanceBlocks } from './provenance.js';
import { type Block, code, list, page, prose, table } from './text.js';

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

/** The answer to a command that proposes nothing: whichever parts its report has. */
export function reportReply(heading: string, report: Report, origin: Origin, ...extra: Block[]): string {
  return page([
    `### ${heading}`,
    ...(report.error ? errorBlocks(report.error.message) : []),
    checkupsBlock(report),
    ...browserBlocks(report),
    ...maintenanceBlocks(report, origin),
    ...analysisBlocks(report, origin),
    suspectedBugsBlock(report, origin),
    unreachedBlock(report, origin),
    ...provenanceBlocks(report),
    choicesBlock(report),
    notesBlock(report),
    ...extra,
    footer(origin, report),
  ]);
}
