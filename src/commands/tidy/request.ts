import { z } from 'zod';
import { jobFields, searchFields } from '../../domain/request-fields.js';

export const requestSchema = z.object({
  command: z.literal('tidy'),
  ...jobFields,
  /** Not `paths`, which would make the named test helpers count as production code. */
  within: z.array(z.string()).default([]),
  ...searchFields,
});
export type TidyRequest = z.infer<typeof requestSchema>;
