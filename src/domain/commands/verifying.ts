import { BASE_OPTION, type CommandDefinition, PATHS_OPERAND, SEARCH_OPTIONS } from './definition.js';
import { LAYER_OPTIONS } from './layer.js';

export const VERIFY: CommandDefinition = {
  name: 'verify',
  description: 'Judge the changed code and its tests, or the named code',
  operand: PATHS_OPERAND,
  options: [
    BASE_OPTION,
    { name: 'criteria', value: 'FILE', description: 'acceptance criteria, as Markdown or Gherkin' },
    ...SEARCH_OPTIONS,
    ...LAYER_OPTIONS,
  ],
};
