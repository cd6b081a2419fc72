import { z } from 'zod';
import { baseField, jobFields } from '../../domain/request-fields.js';

export const requestSchema = z.object({
  command: z.literal('check'),
  ...jobFields,
  ...baseField,
  all: z.boolean().default(false),
  failFast: z.boolean().default(false),
});
export type CheckRequest = z.infer<typeof requestSchema>;
