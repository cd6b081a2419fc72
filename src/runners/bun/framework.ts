import { CommandRunner } from '../command-runner.js';
import type { Framework } from '../framework.js';

/** The text report stays on, because some releases judge the coverage thresholds only while they print it. */
const REPORT_OPTIONS = [
  '--coverage',
  '--coverage-reporter=text',
  '--coverage-reporter=lcov',
  '--reporter=junit',
  '--reporter-outfile=bun-junit.xml',
].join(' ');

/** The probe needs Node, so Bun's tests run whole, and Bun reports on them itself. */
export const bun: Framework = {
  title: 'Bun',
  abilities: { runsWhole: true },
  dialect: {
    module: 'bun:test',
    globals: 'optional',
    modules: 'esm',
    onlyEsm: true,
    extension: 'none',
    words: { test: 'test', group: 'describe', afterEach: 'afterEach' },
    groupHooks: { before: 'beforeAll', after: 'afterAll' },
    assertions: 'expect',
    doubles: 'jest',
    hasEach: true,
    testsBesideCode: true,
  },
  open: (setting) =>
    new CommandRunner(setting, {
      program: 'bun',
      // They go first, so that the team's own options win.
      command: setting.suite.command.replace(/\bbun\s+test\b/, `$& ${REPORT_OPTIONS}`),
    }),
};
