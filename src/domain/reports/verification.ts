import { z } from 'zod';
import { placeSchema } from './measurement.js';

export const findingSchema = z.object({
  kind: z.enum(['surviving-mutant', 'requirement-mismatch', 'behavior-change', 'weak-test']),
  ...placeSchema.shape,
  message: z.string(),
  /** Made from content and not from line numbers, so that it survives a rebase. */
  fingerprint: z.string(),
  /** Code that shows the problem when it is run, or the quoted line. */
  reproduce: z.string().optional(),
  /** Text to put in place of `line`. */
  suggestion: z.string().optional(),
});
export type Finding = z.infer<typeof findingSchema>;

export const verificationFields = {
  /** Most serious first. */
  findings: z.array(findingSchema).optional(),
};
