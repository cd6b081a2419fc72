import { BASE_OPTION, type CommandDefinition, PATHS_OPERAND } from './definition.js';
import { LAYER_OPTIONS } from './layer.js';

export const CHECK: CommandDefinition = {
  name: 'check',
  description: 'Run the affected tests; report failures and the coverage delta',
  options: [
    BASE_OPTION,
    { name: 'all', description: 'run every test, and record them afresh' },
    { name: 'fail-fast', description: 'stop at the first failure' },
  ],
};

export const GAPS: CommandDefinition = {
  name: 'gaps',
  description: 'List what is untested, riskiest first',
  operand: PATHS_OPERAND,
  options: LAYER_OPTIONS,
};

export const DOCTOR: CommandDefinition = {
  name: 'doctor',
  description: 'Say what was detected, what is missing, and what to do',
  options: [],
  commentWord: 'help',
};
