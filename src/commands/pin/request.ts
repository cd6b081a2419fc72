import { z } from 'zod';
import { baseField, jobFields, searchFields } from '../../domain/request-fields.js';

export const requestSchema = z.object({
  command: z.literal('pin'),
  ...jobFields,
  ...baseField,
  ...searchFields,
  id: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[\da-f]{8}$/, "expected the finding's id of 8 characters, and then at most --meant"),
  meant: z.boolean().optional(),
});
export type PinRequest = z.infer<typeof requestSchema>;
