import type { OptionDefinition } from './definition.js';

export const LAYER_OPTIONS: readonly OptionDefinition[] = [
  { name: 'module', value: 'M', description: 'the module whose layer to take' },
  { name: 'layer', value: 'L', description: 'one layer of that module' },
  { name: 'playbook', value: 'FILE', description: 'a Markdown file with the target and what to skip' },
  { name: 'strategy', value: 'NAME', description: 'hexagonal, clean, layered or custom' },
  { name: 'scope', value: 'WHICH', description: 'business (no wiring, routes or constants) or all' },
  { name: 'skip', value: 'KINDS', description: 'any of types,schemas,mocks,configs, or none (default: all four)' },
  { name: 'only', value: 'WHICH', description: 'all, untested or partial files' },
];
