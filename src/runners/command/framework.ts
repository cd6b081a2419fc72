import { CommandRunner } from '../command-runner.js';
import type { Framework } from '../framework.js';
import { node } from '../node/framework.js';

/** Stands for every framework that has no folder of its own. */
export const command: Framework = {
  title: 'the test command',
  abilities: { runsWhole: true },
  dialect: node.dialect,
  open: (setting) => new CommandRunner(setting),
};
