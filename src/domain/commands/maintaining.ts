import { BASE_OPTION, type CommandDefinition, PATHS_OPERAND, SEARCH_OPTIONS } from './definition.js';

export const TRIAGE: CommandDefinition = {
  name: 'triage',
  description: 'Group and diagnose failures; propose fixes to outdated tests',
  options: [
    BASE_OPTION,
    { name: 'all', description: 'run every test, also those that passed on the same code' },
    { name: 'criteria', value: 'FILE', description: 'acceptance criteria that may ask for new expected values' },
    ...SEARCH_OPTIONS,
  ],
  proposes: true,
};

export const TIDY: CommandDefinition = {
  name: 'tidy',
  description: 'Propose tests with less duplication and the same strength',
  operand: { ...PATHS_OPERAND, field: 'within' },
  options: SEARCH_OPTIONS,
  proposes: true,
};
