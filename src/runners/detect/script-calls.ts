import { posix } from 'node:path';
import picomatch from 'picomatch';
import { quote } from 'shell-quote';
import { isWithin } from '../../source/file-kind.js';
import { dependenciesFirst, type Package } from './packages.js';
import { optionValues, wordsOf } from './shell-words.js';

export interface ScriptCall {
  owner: Package;
  script: string;
  args: string[];
  /** For `pnpm --filter NAME exec`, which runs a program in place of a script. */
  command?: string;
}

/** A command of a package manager or task runner, and where it stands. */
interface CommandLine {
  program: string;
  /** Its words up to `--`. */
  own: string[];
  /** Those of them that are no option, and no option's value. */
  operands: string[];
  /** The words after `--`, which go to the script. */
  args: string[];
  here: Package;
  all: ReadonlyMap<string, Package>;
}

const PACKAGE_OPTIONS = ['--workspace', '--filter', '-F', '--scope'];
const FOLDER_OPTIONS = ['--prefix', '--dir', '-C', '--cwd'];
const TAKES_VALUE = new Set([
  ...PACKAGE_OPTIONS,
  ...FOLDER_OPTIONS,
  ...['--ignore', '--concurrency', '--workspace-concurrency', '--loglevel', '--max-parallel'],
]);

/** The scripts that a package manager or task runner would run, in order. Unset if the command is neither. */
export function scriptCalls(
  words: readonly string[],
  here: Package,
  all: ReadonlyMap<string, Package>,
): ScriptCall[] | undefined {
  const split = words.includes('--') ? words.indexOf('--') : words.length;
  const [program = '', ...own] = words.slice(0, split);
  // To pnpm, `-w` means the workspace's root and takes no value.
  const takesValue = (option = ''): boolean => TAKES_VALUE.has(option) || (program === 'npm' && option === '-w');
  const operands = own.filter((word, index) => !word.startsWith('-') && !takesValue(own[index - 1]));
  const line = { program, own, operands, args: words.slice(split + 1), here, all };

  if (/^(npm|pnpm|yarn|bun)$/.test(program)) return callsOfManager(line);
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) return callsOfRunAll(line);
  if (/^(turbo|lerna)$/.test(program)) return callsOfTurbo(line);
  if (program === 'nx') return callsOfNx(line);
  if (program !== 'node' || own[0] !== '--run') return undefined;
  const calls = callsOf([here], own.slice(1, 2), line.args);
  return calls.length > 0 ? calls : undefined;
}

function callsOf(owners: readonly Package[], scripts: readonly string[], args: string[]): ScriptCall[] {
  return scripts.flatMap((script) =>
    owners.filter((owner) => Object.hasOwn(owner.scripts, script)).map((owner) => ({ owner, script, args })),
  );
}

/** The packages inside the calling one that the filters choose, each after those that it depends on. */
function members({ here, all }: CommandLine, filters: readonly string[]): Package[] {
  const patterns = filters
    // A filter by what changed, as in `[origin/main]`, is what Assayer's own selection does.
    .map((filter) => filter.replace(/\[.*\]|\.\.\.|[{}]|\/$/g, '').replace(/^(!?)\.\//, '$1'))
    .filter(Boolean);
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const unwanted = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1) || '*');
  const matches = (item: Package, some: string[]): boolean => {
    const names = [item.name, item.name.replace(/^@.*\//, ''), item.project, item.folder];
    return some.length > 0 && names.some((name) => name && picomatch.isMatch(name, some));
  };
  const picked = [...all.values()]
    .filter((item) => item !== here && isWithin(here.folder, item.folder))
    .filter((item) => (wanted.length === 0 || matches(item, wanted)) && !matches(item, unwanted));
  return dependenciesFirst(picked, all).filter((item) => picked.includes(item));
}

function callsOfRunAll({ own, operands, args, here }: CommandLine): ScriptCall[] | undefined {
  // A race ends the other scripts, which are usually a server. Placeholders stand for arguments.
  const needsProgram = own.some((word) => /^(-\w*r\w*|--race)$|\{[\d@*]/.test(word));
  if (needsProgram || args.length > 0) return undefined;
  const asPath = (name: string): string => name.replaceAll(':', '/');
  const calls: ScriptCall[] = [];
  for (const operand of operands) {
    const [pattern, ...more] = wordsOf(operand) ?? [];
    if (!pattern) return undefined;
    const scripts = Object.keys(here.scripts).filter((name) => picomatch.isMatch(asPath(name), asPath(pattern)));
    if (scripts.length === 0 && !pattern.includes('*')) return undefined;
    calls.push(...callsOf([here], scripts, more.slice(more.indexOf('--') + 1)));
  }
  return calls;
}

/** Lerna's `run` takes the same words. */
function callsOfTurbo(line: CommandLine): ScriptCall[] | undefined {
  if (line.program === 'lerna' && line.operands[0] !== 'run') return undefined;
  const ignored = optionValues(line.own, '--ignore').map((name) => `!${name}`);
  const owners = members(line, [...optionValues(line.own, ...PACKAGE_OPTIONS), ...ignored]);
  const tasks = line.operands.filter((word) => word !== 'run');
  return callsOf(owners, tasks, line.args);
}

/** The values of one of Nx's options, which takes a list with commas or spaces. */
function listAfter(words: readonly string[], ...names: string[]): string[] {
  const start = words.findIndex((word) => names.includes(word.split('=')[0] ?? ''));
  if (start < 0) return [];
  const end = words.findIndex((word, index) => index > start && word.startsWith('-'));
  const values = [words[start]?.split('=')[1] ?? '', ...words.slice(start + 1, end < 0 ? undefined : end)];
  return values.flatMap((list) => list.split(',')).filter(Boolean);
}

function callsOfNx(line: CommandLine): ScriptCall[] | undefined {
  const { own, operands, args, here, all } = line;
  const excluded = listAfter(own, '--exclude').map((name) => `!${name}`);
  const filters = [...listAfter(own, '-p', '--projects'), ...excluded];
  // Tags are known to Nx alone.
  if (filters.some((name) => name.includes('tag:'))) return undefined;

  const [verb = '', operand] = operands;
  let calls: ScriptCall[];
  if (/^(run-many|affected)$/.test(verb)) {
    calls = callsOf(members(line, filters), listAfter(own, '-t', '--target', '--targets'), args);
  } else {
    const [project, ...target] = verb === 'run' ? (operand ?? '').split(':') : [operand, verb];
    const named = [...all.values()].filter((item) => (project ? item.project === project : item === here));
    // At the workspace's root, a bare target means the default project, and a check is for them all.
    const owners = project || here.project ? named : members(line, []);
    calls = callsOf(owners, [target.join(':')], args);
  }
  // A target that only Nx can run stands for this very command.
  const text = ['nx', ...own].join(' ');
  const callsItself = calls.some(({ owner, script }) => owner === here && owner.scripts[script] === text);
  return calls.length > 0 && !callsItself ? calls : undefined;
}

function callsOfManager(line: CommandLine): ScriptCall[] | undefined {
  const { program, own, args, here, all } = line;
  const operands = [...line.operands];
  // `bun test` and `bun build` are Bun's own, and `bun run build` is the script.
  if (program === 'bun' && /^(test|build)$/.test(operands[0] ?? '') && !own.includes('--filter')) return undefined;
  const filters = optionValues(own, ...PACKAGE_OPTIONS, ...(program === 'npm' ? ['-w'] : []));
  if (program === 'yarn' && operands[0] === 'workspace') filters.push(...operands.splice(0, 2).slice(1));
  const everywhere = own.some((word) => /^(-r|--recursive|-ws|-?-?workspaces)$/.test(word));

  const [folder = '.'] = optionValues(own, ...FOLDER_OPTIONS);
  const there = folder === '.' ? here : all.get(posix.join(here.folder, folder).replace(/^\.\/?$|\/$/, ''));
  if (!there) return undefined;
  const owners = everywhere || filters.length > 0 ? members({ ...line, here: there }, filters) : [there];

  const named = operands.find((word) => !/^(run|run-script|workspaces|foreach)$/.test(word)) ?? '';
  const following = own.slice(own.indexOf(named) + 1);
  if (named === 'exec' && owners[0] !== here) {
    const command = quote([...following, ...args]);
    return owners.map((owner) => ({ owner, script: '', args: [], command }));
  }
  // npm keeps options for itself, and hands on only plain words.
  const forNpm = operands.slice(operands.indexOf(named) + 1);
  const handedOn = program === 'npm' || everywhere ? forNpm : following;
  const calls = callsOf(owners, [named === 't' ? 'test' : named], [...handedOn, ...args]);
  return calls.length > 0 || everywhere || own.includes('--if-present') ? calls : undefined;
}
