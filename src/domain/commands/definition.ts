export interface OptionDefinition {
  /** As typed, such as `fail-fast`. The request's field is its camelCase form. In a comment, `name=value` works too. */
  name: string;
  /** What its value is called in help. Without one, it is a switch. */
  value?: string;
  description: string;
  terminalOnly?: boolean;
}

/** One command, for both the terminal and pull-request comments. */
export interface CommandDefinition {
  name: string;
  description: string;
  /** The words after the command, and the request's field that takes them. */
  operand?: { field: string; value: string; many?: boolean; required?: boolean };
  options: readonly OptionDefinition[];
  /** The word after `/test-coverage`, where it is not the name. '' is the bare command. */
  commentWord?: string;
  /** It may end in a proposal, and so has that check on a pull request. */
  proposes?: boolean;
}

export const BASE_OPTION: OptionDefinition = {
  name: 'base',
  value: 'REF',
  description: 'what to compare with (default: the default branch)',
  terminalOnly: true,
};
export const SEARCH_OPTIONS: readonly OptionDefinition[] = [
  { name: 'budget', value: 'SECONDS', description: 'how long to search' },
  { name: 'seed', value: 'N', description: 'the same seed gives the same result' },
];
export const PATHS_OPERAND = { field: 'paths', value: 'PATH', many: true } as const;
