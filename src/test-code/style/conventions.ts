import type { RunnerName } from '../../domain/suite.js';

export interface Layout {
  singleQuote: boolean;
  semi: boolean;
  useTabs: boolean;
  tabWidth: number;
  printWidth: number;
  bracketSpacing: boolean;
  trailingComma: 'all' | 'none';
  endOfLine: 'lf' | 'crlf';
}

/** What a repository's tests have in common, as plain data. */
export interface Conventions {
  runner: RunnerName;
  testFile: string;
  modules: 'esm' | 'commonjs';
  words: { test: string; group: string; afterEach: string };
  /** Where those words are imported from. Unset: they are globals. */
  frameworkModule: string | undefined;
  assertions: 'expect' | 'chai-expect' | 'chai-assert' | 'assert' | 'assert-strict';
  doubles: 'vi' | 'jest' | 'sinon' | 'node';
  /** The runner's major version, where the manifest tells it. */
  runnerVersion: number | undefined;
  /** How an import spells `a.ts`: as `a`, `a.js` or `a.ts`. */
  extension: 'none' | 'compiled' | 'source';
  /** A prefix such as `@/` that the tests use for a folder such as `src/`. */
  alias: { prefix: string; folder: string } | undefined;
  layout: Layout;
  neighbor: string | undefined;
  dependencies: readonly string[];
}

export const DEFAULT_LAYOUT: Layout = {
  singleQuote: true,
  semi: true,
  useTabs: false,
  tabWidth: 2,
  printWidth: 100,
  bracketSpacing: true,
  trailingComma: 'all',
  endOfLine: 'lf',
};

type RunnerHabits = Pick<Conventions, 'modules' | 'frameworkModule' | 'assertions' | 'doubles'>;

const RUNNER_HABITS: Readonly<Record<RunnerName, RunnerHabits>> = {
  vitest: { modules: 'esm', frameworkModule: 'vitest', assertions: 'expect', doubles: 'vi' },
  jest: { modules: 'commonjs', frameworkModule: undefined, assertions: 'expect', doubles: 'jest' },
  mocha: { modules: 'commonjs', frameworkModule: undefined, assertions: 'assert-strict', doubles: 'node' },
  node: { modules: 'esm', frameworkModule: 'node:test', assertions: 'assert-strict', doubles: 'node' },
  playwright: { modules: 'esm', frameworkModule: '@playwright/test', assertions: 'expect', doubles: 'node' },
  command: { modules: 'esm', frameworkModule: 'node:test', assertions: 'assert-strict', doubles: 'node' },
};

/** How a runner's tests are written where the repository shows nothing else. */
export function defaultConventions(runner: RunnerName, testFile: string): Conventions {
  return {
    runner,
    testFile,
    ...RUNNER_HABITS[runner],
    words: { test: runner === 'mocha' ? 'it' : 'test', group: 'describe', afterEach: 'afterEach' },
    runnerVersion: undefined,
    extension: runner === 'node' ? 'source' : 'none',
    alias: undefined,
    layout: DEFAULT_LAYOUT,
    neighbor: undefined,
    dependencies: [],
  };
}
