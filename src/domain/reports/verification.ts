import { z } from 'zod';
import { placeSchema } from './measurement.js';

const findingSchema = z.object({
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

const traceRowSchema = z.object({
  /** In the words of its source. */
  requirement: z.string(),
  source: z.string(),
  /** The name of the test that states it. Absent: no test does. */
  test: z.string().optional(),
  /** Whether the code meets it. `unknown`: it could not be checked. */
  verdict: z.enum(['pass', 'fail', 'unknown']),
  detail: z.string().optional(),
});
export type TraceRow = z.infer<typeof traceRowSchema>;

const mutationSchema = z.object({
  /** A test failed or hung. */
  killed: z.number(),
  survived: z.number(),
  /** No test runs them. */
  uncovered: z.number(),
  /** They do not compile. */
  invalid: z.number(),
  /** The report's notes say why. */
  unjudged: z.number(),
  /** Spent on judging them. */
  seconds: z.number(),
  /** Each mutant's own verdict. */
  mutants: z.array(
    placeSchema.extend({
      kind: z.string(),
      original: z.string(),
      replacement: z.string(),
      verdict: z.enum(['killed', 'timeout', 'survived', 'uncovered', 'invalid', 'unjudged']),
    }),
  ),
});
export type MutationSummary = z.infer<typeof mutationSchema>;

export const verificationFields = {
  /** Most serious first. */
  findings: z.array(findingSchema).optional(),
  /** Requirement → test → verdict. */
  traceability: z.array(traceRowSchema).optional(),
  mutation: mutationSchema.optional(),
  /** A check of these was cut short, so a finding that is absent may still hold. */
  unjudgedFiles: z.array(z.string()).optional(),
};
