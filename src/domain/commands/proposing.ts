import { BASE_OPTION, type CommandDefinition, PATHS_OPERAND, SEARCH_OPTIONS } from './definition.js';
import { LAYER_OPTIONS } from './layer.js';

export const COVER: CommandDefinition = {
  name: 'cover',
  description: 'Propose tests on a branch. With no path: for the changed lines',
  operand: PATHS_OPERAND,
  options: [
    BASE_OPTION,
    { name: 'target', value: 'N', description: 'the percentage of the lines to cover' },
    { name: 'strengthen', description: 'write tests for surviving mutants, even where every line is covered' },
    { name: 'behavior', value: 'TEXT', description: 'a flow to test, such as "the checkout flow"' },
    ...SEARCH_OPTIONS,
    ...LAYER_OPTIONS,
  ],
  commentWord: '',
  proposes: true,
};

export const APPROVE: CommandDefinition = {
  name: 'approve',
  description: "Put a proposal's commit on your branch",
  operand: { field: 'branch', value: 'BRANCH' },
  options: [{ name: 'tests', value: 'NUMBERS', description: 'only these tests, such as 1,3' }],
};
