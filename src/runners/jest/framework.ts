import { join } from 'node:path';
import { ownScript } from '../../sandbox/own-files.js';
import type { Framework } from '../framework.js';
import { installedRunner } from '../installed.js';
import { WarmRunner } from '../warm-runner.js';

export const jest: Framework = {
  title: 'Jest',
  program: 'jest',
  workerVariable: 'JEST_WORKER_ID',
  abilities: {
    runsUnits: true,
    filtersByName: true,
    runsFilesInParallel: true,
    hasOwnModuleSystem: true,
    restartsWorkers: true,
    failsSlowly: true,
  },
  dialect: {
    module: '@jest/globals',
    globals: 'always',
    globalTypes: '@types/jest',
    nativeModulesFlag: 'vm-modules',
    modules: 'commonjs',
    extension: 'none',
    words: { test: 'test', group: 'describe', afterEach: 'afterEach' },
    groupHooks: { before: 'beforeAll', after: 'afterAll' },
    assertions: 'expect',
    doubles: 'jest',
    hasEach: true,
    testsBesideCode: true,
    jsxInJs: true,
    reload: { imports: '', reset: 'jest.resetModules();', load: 'require' },
  },
  open: (setting) =>
    new WarmRunner(setting, () => [
      ownScript('runners/jest/probe/driver.cjs'),
      installedRunner(setting).folder,
      join(setting.worktree.cache, 'jest'),
    ]),
};
