import type { Framework } from '../framework.js';
import { PlaywrightRunner } from './playwright-runner.js';
import { sandboxed } from './start.js';

export const playwright: Framework = {
  title: 'Playwright',
  abilities: { drivesApp: true, filtersByName: true },
  dialect: {
    module: '@playwright/test',
    globals: 'never',
    modules: 'esm',
    extension: 'none',
    words: { test: 'test', group: 'describe', afterEach: 'afterEach' },
    groupHooks: { before: 'beforeAll', after: 'afterAll' },
    assertions: 'expect',
    doubles: 'node',
    testsBesideCode: true,
  },
  open: (setting) => new PlaywrightRunner(setting),
  placeOf: sandboxed,
};
