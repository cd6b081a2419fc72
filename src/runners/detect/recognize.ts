import type { Suite } from '../../domain/suite.js';
import { optionValues } from './shell-words.js';

export type Invocation = Pick<Suite, 'runner' | 'args' | 'nodeArgs' | 'coverage' | 'serial'>;

const RUNNER_PROGRAM = /(?:^|\/)_?(vitest|jest|mocha)(?:\.m?js)?$/;
const NODE_OPTIONS_WITH_VALUE =
  /^(-r|-C|--(require|import|loader|experimental-loader|conditions|env-file|test-(reporter|reporter-destination|concurrency|timeout|name-pattern|skip-pattern|shard|coverage-\w+)))$/;
const OWN_REPORTING = /^--(test$|test-(reporter|concurrency|coverage|shard)|experimental-test-coverage|watch)/;

/** Takes the variables and launchers off the front of a command. */
export function unwrap(command: readonly string[]): { words: string[]; env: Record<string, string> } {
  const words = [...command];
  const env: Record<string, string> = {};
  for (;;) {
    const [first = '', second] = words;
    const assignment = /^(\w+)=(.*)$/s.exec(first);
    if (assignment?.[1]) env[assignment[1]] = assignment[2] ?? '';
    else if (/^(npm|pnpm|yarn)$/.test(first) && second === 'exec') words.shift();
    else if (!/^(cross-env|env|export|npx|--|--no-install|--yes|-y)$/.test(first)) return { words, env };
    words.shift();
  }
}

/** The test runner that a command starts, if Assayer has an adapter for it. */
export function recognize(words: readonly string[]): Invocation | undefined {
  const [program = '', ...rest] = words;
  const runner = RUNNER_PROGRAM.exec(program)?.[1] as 'vitest' | 'jest' | 'mocha' | undefined;
  if (runner)
    return { runner, args: rest.filter((word, index) => index > 0 || !/^(run|watch|dev)$/.test(word)), nodeArgs: [] };
  if (/(^|\/)playwright$/.test(program) && rest[0] === 'test')
    return { runner: 'playwright', args: rest.slice(1), nodeArgs: [] };
  if (program === 'tsx') return recognize(['node', '--import', 'tsx', ...rest]);
  if (program !== 'node') return undefined;

  const nodeArgs: string[] = [];
  let at = 0;
  for (; rest[at]?.startsWith('-'); at++) {
    const option = rest.slice(at, NODE_OPTIONS_WITH_VALUE.test(rest[at] ?? '') ? ++at + 1 : at + 1);
    if (!OWN_REPORTING.test(option[0] ?? '')) nodeArgs.push(...option);
  }
  if (rest.slice(0, at).includes('--test')) {
    const coverage = {
      include: optionValues(rest, '--test-coverage-include'),
      exclude: optionValues(rest, '--test-coverage-exclude'),
    };
    const args = rest.slice(at).filter((word) => !word.startsWith('-'));
    const isSerial = optionValues(rest, '--test-concurrency').includes('1');
    return { runner: 'node', args, nodeArgs, coverage, ...(isSerial && { serial: true }) };
  }
  const inner = RUNNER_PROGRAM.test(rest[at] ?? '') ? recognize(rest.slice(at)) : undefined;
  return inner && { ...inner, nodeArgs };
}

/** For `c8` and `nyc`: the command that they wrap, and their globs. */
export function withoutCoverageTool(
  words: readonly string[],
): { words: string[]; coverage: Suite['coverage'] } | undefined {
  if (words[0] !== 'c8' && words[0] !== 'nyc') return undefined;
  const start = words.findIndex(
    (word, index) => /^(npm|pnpm|yarn)$/.test(word) || (index > 0 && recognize(words.slice(index))),
  );
  if (start < 0) return undefined;
  const own = words.slice(0, start);
  return {
    words: words.slice(start),
    coverage: { include: optionValues(own, '--include', '-n'), exclude: optionValues(own, '--exclude', '-x') },
  };
}

/** A linter, type check or report, which has no part in whether the tests pass. */
export function isSideJob(words: readonly string[]): boolean {
  const [program = '', second = ''] = words;
  if (/^(tsc|vue-tsc)$/.test(program)) return words.includes('--noEmit');
  if (/^(c8|nyc)$/.test(program)) return /^(report|check-coverage|merge)$/.test(second);
  return /^(eslint|(semi|ts-|neo)?standard|xo|prettier|biome|oxlint|tslint|jshint|stylelint|tsd|tstyche|dtslint|attw|publint|knip|size-limit|codecov|coveralls|echo|exit|true)$/.test(
    program,
  );
}

export function isOtherRunner(words: readonly string[]): boolean {
  return /^(ava|tap|tape|uvu|jasmine|borp|lab|qunit|karma|c8|nyc|playwright|cypress|cucumber-js|react-scripts|wtr)$/.test(
    words[0] ?? '',
  );
}
