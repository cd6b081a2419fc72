import { z } from 'zod';
import { baseField, jobFields, searchFields } from '../../domain/request-fields.js';

export const requestSchema = z.object({
  command: z.literal('triage'),
  ...jobFields,
  ...baseField,
  ...searchFields,
  all: z.boolean().default(false),
  criteria: z.string().optional(),
});
export type TriageRequest = z.infer<typeof requestSchema>;
