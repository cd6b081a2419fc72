import picomatch from 'picomatch';
import { quote } from 'shell-quote';
import { isWithin } from '../../source/file-kind.js';
import { dependenciesFirst, type Package } from './packages.js';
import { optionValues } from './shell-words.js';

export interface ScriptCall {
  owner: Package;
  script: string;
  args: string[];
  /** For `pnpm --filter NAME exec`, which runs a program in place of a script. */
  command?: string;
}

const CHOOSERS = ['--workspace', '--filter', '-F', '--scope', '--prefix', '--dir', '-C', '--cwd'];
const TAKES_VALUE = new Set([...CHOOSERS, '-w', '--concurrency', '--workspace-concurrency', '--loglevel']);

/** The values of one of Nx's options, which takes a list with commas or spaces. */
function listAfter(words: readonly string[], ...names: string[]): string[] {
  const start = words.findIndex((word) => names.includes(word.split('=')[0] ?? ''));
  if (start < 0) return [];
  const end = words.findIndex((word, index) => index > start && word.startsWith('-'));
  const values = [words[start]?.split('=')[1] ?? '', ...words.slice(start + 1, end < 0 ? undefined : end)];
  return values.flatMap((list) => list.split(',')).filter(Boolean);
}

/** The scripts that a package manager or task runner would run, in order. Unset if the command is neither. */
export function scriptCalls(
  words: readonly string[],
  here: Package,
  all: ReadonlyMap<string, Package>,
): ScriptCall[] | undefined {
  const split = words.includes('--') ? words.indexOf('--') : words.length;
  const [program = '', ...rest] = words.slice(0, split);
  const args = words.slice(split + 1);
  const operands = rest.filter((word, index) => !word.startsWith('-') && !TAKES_VALUE.has(rest[index - 1] ?? ''));
  const callsOf = (owners: Package[], scripts: string[], more = args): ScriptCall[] =>
    scripts.flatMap((script) =>
      owners.filter((owner) => script in owner.scripts).map((owner) => ({ owner, script, args: more })),
    );
  const members = (chosen: string[]): Package[] => {
    const inside = [...all.values()].filter((item) => item !== here && isWithin(here.folder, item.folder));
    const patterns = chosen.map((pattern) => pattern.replace(/^\.\/|\/$|\.\.\.|[{}]/g, '').replace(/^!\.\//, '!'));
    const matches = (item: Package, negated: boolean): boolean =>
      patterns.some(
        (pattern) =>
          pattern.startsWith('!') === negated &&
          [item.name, item.name.replace(/^@.*\//, ''), item.project, item.folder].some(
            (name) => name && picomatch.isMatch(name, pattern.replace(/^!/, '') || '*'),
          ),
      );
    const everyOne = patterns.every((pattern) => pattern.startsWith('!'));
    const picked = inside.filter((item) => (everyOne || matches(item, false)) && !matches(item, true));
    return dependenciesFirst(picked, all).filter((item) => picked.includes(item));
  };
  const chosen = optionValues(rest, ...CHOOSERS, ...(program === 'npm' ? ['-w'] : []));

  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) {
    const asPath = (name: string): string => name.replaceAll(':', '/');
    return callsOf(
      [here],
      operands.flatMap((pattern) =>
        Object.keys(here.scripts).filter((name) => picomatch.isMatch(asPath(name), asPath(pattern))),
      ),
    );
  }
  if (/^(turbo|lerna)$/.test(program))
    return callsOf(
      members(chosen),
      operands.filter((word) => word !== 'run'),
    );
  if (program === 'nx') {
    const [verb = '', operand] = operands;
    const [project, ...target] = verb === 'run' ? (operand ?? '').split(':') : [operand, verb];
    const named = [...all.values()].filter((item) => (project ? item.project === project : item === here));
    const some = [...listAfter(rest, '-p', '--projects'), ...listAfter(rest, '--exclude').map((name) => `!${name}`)];
    // At the workspace's root, a bare target means the default project, and a check is for them all.
    const calls = /^(run-many|affected)$/.test(verb)
      ? callsOf(members(some), listAfter(rest, '-t', '--target', '--targets'))
      : callsOf(project || here.project ? named : members([]), [target.join(':')]);
    // A target that only Nx can run stands for this very command, and tags are known to Nx alone.
    const isOpaque = calls.some(({ owner, script }) => owner === here && owner.scripts[script] === words.join(' '));
    return calls.length > 0 && !isOpaque && !some.some((name) => name.includes('tag:')) ? calls : undefined;
  }
  if (program === 'node' && rest[0] === '--run') return callsOf([here], rest.slice(1, 2));
  if (!/^(npm|pnpm|yarn)$/.test(program)) return undefined;

  if (program === 'yarn' && operands[0] === 'workspace') chosen.push(...operands.splice(0, 2).slice(1));
  const everywhere = rest.some((word) => /^(-r|--recursive|-ws|-?-?workspaces)$/.test(word));
  const named = operands.find((word) => !/^(run|run-script|workspaces|foreach)$/.test(word)) ?? '';
  const trailing = program === 'npm' || everywhere ? [] : rest.slice(rest.indexOf(named) + 1);
  const owners = everywhere || chosen.length > 0 ? members(chosen) : [here];
  if (named === 'exec' && owners[0] !== here) {
    const command = quote([...rest.slice(rest.indexOf(named) + 1), ...args]);
    return owners.map((owner) => ({ owner, script: '', args: [], command }));
  }
  const calls = callsOf(owners, [named === 't' ? 'test' : named], [...trailing, ...args]);
  return calls.length > 0 || everywhere || rest.includes('--if-present') ? calls : undefined;
}
