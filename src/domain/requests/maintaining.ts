import { z } from 'zod';
import { baseField, searchFields } from './shared.js';

export const triageRequest = z.object({
  command: z.literal('triage'),
  ...baseField,
  ...searchFields,
  all: z.boolean().default(false),
  criteria: z.string().optional(),
});

export const tidyRequest = z.object({
  command: z.literal('tidy'),
  /** Not `paths`, which would make the named test helpers count as production code. */
  within: z.array(z.string()).default([]),
  ...searchFields,
});
