import type { RunnerName, Suite } from '../domain/suite.js';
import type { JobContext } from '../workspace/job-context.js';
import type { Worktree } from '../workspace/worktree.js';
import { CommandRunner } from './command-runner.js';
import { MochaRunner } from './mocha-runner.js';
import { NodeRunner } from './node-runner.js';
import { PlaywrightRunner } from './playwright/playwright-runner.js';
import { sandboxed } from './playwright/start.js';
import type { RunnerSetting } from './probe-link.js';
import { ServedRunner } from './services/served-runner.js';
import type { RunnerOptions, TestRunner } from './test-runner.js';
import { openJest, openVitest } from './warm-runner.js';

const ADAPTERS: Readonly<Record<RunnerName, (setting: RunnerSetting) => TestRunner>> = {
  vitest: openVitest,
  jest: openJest,
  mocha: (setting) => new MochaRunner(setting),
  node: (setting) => new NodeRunner(setting),
  playwright: (setting) => new PlaywrightRunner(setting),
  command: (setting) => new CommandRunner(setting),
};

/** No process starts until the runner is used, and none outlives the job. Build the suite first. */
export function openRunner(context: JobContext, worktree: Worktree, suite: Suite, options: RunnerOptions): TestRunner {
  const setting = { context, worktree, suite, options: suite.serial ? { ...options, workers: 1 } : options };
  const open = ADAPTERS[suite.runner];
  if (!suite.backing) return open(setting);
  // The services go where the tests do, and browser tests may be confined unasked.
  const placed = suite.runner === 'playwright' ? sandboxed(setting) : setting;
  return new ServedRunner(placed, suite.backing, (access) => open({ ...setting, access }));
}
