import type { RunnerName, Suite } from '../domain/suite.js';
import { bun } from './bun/framework.js';
import { command } from './command/framework.js';
import type { Abilities, Framework } from './framework.js';
import { jest } from './jest/framework.js';
import { mocha } from './mocha/framework.js';
import { node } from './node/framework.js';
import { playwright } from './playwright/framework.js';
import { vitest } from './vitest/framework.js';

/** To add a framework, give it a folder beside these and a line here. */
export const FRAMEWORKS: Readonly<Record<RunnerName, Framework>> = {
  vitest,
  jest,
  mocha,
  node,
  playwright,
  bun,
  command,
};

/** The one for which browser tests are written. */
export const BROWSER_FRAMEWORK: RunnerName = 'playwright';

export function frameworkOf(runner: RunnerName): Framework {
  const framework = FRAMEWORKS[runner];
  if (!framework) throw new Error(`no test framework is named "${runner}"`);
  return framework;
}

export function abilitiesOf(suite: Pick<Suite, 'runner'>): Abilities {
  return frameworkOf(suite.runner).abilities;
}

export function runsUnits(suite: Suite): boolean {
  return abilitiesOf(suite).runsUnits === true;
}
