import { type CommandDefinition, SEARCH_OPTIONS } from './definition.js';

export const RED: CommandDefinition = {
  name: 'red',
  description: 'Propose failing, skipped tests from acceptance criteria. On a pull request: from its text and issues',
  operand: { field: 'file', value: 'FILE' },
  options: [],
  proposes: true,
};

export const JOURNEY: CommandDefinition = {
  name: 'journey',
  description: 'Propose a plan and browser tests for a user journey, or tests for the plan in specs/',
  operand: { field: 'goal', value: 'GOAL', many: true, required: true },
  options: [
    { name: 'start', value: 'PATH', description: 'the page to start from (default: where the seed ends, or /)' },
    { name: 'replan', description: 'explore again, and replace the plan that is there' },
    ...SEARCH_OPTIONS,
  ],
  proposes: true,
};
