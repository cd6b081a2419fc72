import type { CommandDefinition } from '../commands/command.js';
import { JOB_OPTIONS } from '../commands/options.js';
import type { Request } from '../commands/requests.js';
import { parseRequest } from '../commands/requests.js';
import { COMMANDS } from '../commands/table.js';
import { didYouMean } from '../config/typed-text.js';
import { UserError } from '../domain/errors.js';
import { TRIGGER } from '../render/markdown/common.js';

/** Commands that steer the App and make no job. */
const CONTROLS = [
  { name: 'cancel', description: "Stop this pull request's jobs", options: [] },
  {
    name: 'dismiss',
    description: 'Drop a proposal, or findings by their ids',
    operand: { field: 'words', value: 'BRANCH|ID', many: true },
    options: [],
  },
  { name: 'pause', description: 'Post no comments or reviews here. Checks still report', options: [] },
  { name: 'resume', description: 'Post comments and reviews again', options: [] },
  {
    name: 'override',
    description: "Conclude this commit's checks so that they do not block. Admins only",
    operand: { field: 'words', value: 'REASON', required: true },
    options: [],
  },
] as const satisfies readonly CommandDefinition[];

export type Control = (typeof CONTROLS)[number]['name'];
export type CommentCommand =
  | { control: Control; words: string[] }
  /** `maybePath` is a first word that is no command, and looks as much like a slip as like a path. */
  | { request: Request; maybePath?: string };

export const COMMENT_COMMANDS: readonly CommandDefinition[] = [...COMMANDS, ...CONTROLS];

const LONGEST_LINE = 2000;
const COMMAND_LINE = new RegExp(`^ {0,3}${TRIGGER}(?=$|\\s)(.*)`, 'is');
const HELP = `"${TRIGGER} help" lists the commands and their options.`;

/** What follows the trigger on the first line that starts with it. Quotes, code and HTML comments do not count. */
export function commandLineOf(body: string): string | undefined {
  const visible = body.replace(/[\u200b\ufeff]/g, '').replace(/<!--.*?(-->|$)/gs, '');
  let fence: string | undefined;
  for (const line of visible.replace(/[\u00a0\u202f]/g, ' ').split(/\r\n?|\n/)) {
    const marks = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (marks && (!fence || marks.startsWith(fence))) fence = fence ? undefined : marks;
    const rest = fence ? undefined : COMMAND_LINE.exec(line)?.[1];
    if (rest !== undefined)
      return rest
        .replaceAll('\0', '')
        .trim()
        .slice(0, LONGEST_LINE + 1);
  }
  return undefined;
}

/** Splits on spaces outside quotes, and undoes what phones do to quotes and dashes. */
function wordsOf(line: string): string[] {
  const plain = line
    .replace(/[“”„]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/(?<=^|\s)[–—](?=\w)/g, '--')
    .replace(/\s*=\s*/g, '=');
  const words = plain.match(/(?:[\w-]+=)?(?:"[^"]*"|'[^']*'|`[^`]*`)(?=,?(?:\s|$))|\S+/g) ?? [];
  return words.map((word) => word.replace(/,$/, '').replace(/^([\w-]+=)?(["'`])(.*)\2$/, '$1$3')).filter(Boolean);
}

const wordFor = ({ name, commentWord = name }: CommandDefinition): string => commentWord;
const fieldOf = (option: string): string => option.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

export function unknownCommand(word: string): UserError {
  const guess = didYouMean(word, COMMENT_COMMANDS.map(wordFor).filter(Boolean));
  return new UserError('UNKNOWN_COMMAND', {
    cause: `"${word}" is neither a command nor a path in this repository.`,
    remedy: guess ? `Did you mean "${TRIGGER} ${guess}"? ${HELP}` : HELP,
  });
}

function valuesOf(definition: CommandDefinition, words: string[]): Record<string, unknown> {
  const refuse = (cause: string): UserError => new UserError('BAD_OPTION', { cause, remedy: HELP });
  const options = [...definition.options, ...JOB_OPTIONS].filter((option) => !option.terminalOnly);
  const values: Record<string, unknown> = {};
  const operands: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name, given] = /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? /^([\w-]+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined) {
      operands.push(word);
      continue;
    }
    const option = options.find((known) => known.name === name.toLowerCase());
    if (!option) {
      const guess = didYouMean(
        name,
        options.map((known) => known.name),
      );
      throw refuse(
        `"${name}" is no option of ${definition.name} in a comment.${guess ? ` Did you mean "${guess}"?` : ''}`,
      );
    }
    const value = option.value ? (given ?? words.shift()) : !/^(false|no|off|0)$/i.test(given ?? '');
    if (value === undefined || value === '')
      throw refuse(`${option.name} needs a value, as in ${option.name}=${option.value}.`);
    const field = fieldOf(option.name);
    values[field] = option.repeats ? [values[field] ?? [], value].flat() : value;
  }
  // "approve 1 3" picks a proposal's tests by their numbers.
  const numbers = definition.name === 'approve' ? operands.filter((word) => /^#?\d+(,\d+)*$/.test(word)) : [];
  if (numbers.length > 0) values.tests = [values.tests ?? '', ...numbers].join(' ').replaceAll('#', '');
  const rest = operands.filter((word) => !numbers.includes(word));
  const { operand } = definition;
  if (!operand && rest.length > 0) throw refuse(`${definition.name} takes no "${rest.join(' ')}".`);
  if (operand?.required && rest.length === 0) throw refuse(`${definition.name} needs a ${operand.value}.`);
  if (operand && rest.length > 0) values[operand.field] = operand.many ? rest : rest.join(' ');
  return values;
}

export function parseCommandLine(line: string): CommentCommand {
  if (line.length > LONGEST_LINE) {
    const cause = `The command is longer than ${LONGEST_LINE} characters.`;
    throw new UserError('BAD_OPTION', { cause, remedy: 'Name a folder in place of its files.' });
  }
  const words = wordsOf(line);
  const [first = '', ...others] = words;
  const typed = first.toLowerCase().replace(/^--(?=help$)|[.!]$/g, '');
  const control = CONTROLS.find(({ name }) => name === typed);
  if (control)
    return { control: control.name, words: control.name === 'override' ? line.split(/\s+/).slice(1) : others };

  const named = COMMANDS.find((definition) => typed !== '' && [definition.name, wordFor(definition)].includes(typed));
  const definition = named ?? COMMANDS.find((candidate) => wordFor(candidate) === '');
  if (!definition) throw unknownCommand(first);
  // Several plain words describe a behavior to test, and one is a path or a slip.
  const maybePath =
    !named && others.every((word) => /^--|[=./]/.test(word)) && /^\w[\w-]*$/.test(first) ? first : undefined;
  return { request: parseRequest(definition.name, valuesOf(definition, named ? others : words)), maybePath };
}
