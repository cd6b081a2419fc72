import { z } from 'zod';
import { placeSchema, totalsSchema } from './measurement.js';

export const gateResultSchema = z.object({
  name: z.string(),
  verdict: z.enum(['pass', 'fail', 'unknown']),
  detail: z.string().optional(),
});
export type GateResult = z.infer<typeof gateResultSchema>;

const proposedTestSchema = z.object({
  number: z.number(),
  file: z.string(),
  name: z.string(),
  /** Where its expected value comes from: a quoted requirement, or today's behavior. */
  expected: z.enum(['requirement', 'observed']),
});

export const proposalSchema = z.object({
  branch: z.string(),
  commit: z.string(),
  files: z.array(z.string()),
  gates: z.array(gateResultSchema),
  tests: z.array(proposedTestSchema),
  /** The commit as a unified diff. */
  patch: z.string(),
  coverage: z.object({ before: totalsSchema, after: totalsSchema }).optional(),
  /** Uncommitted files that the proposed tests need. */
  needs: z.array(z.string()),
});
export type Proposal = z.infer<typeof proposalSchema>;

export const proposalFields = {
  proposal: proposalSchema.optional(),
  /** Lines that were asked for and that no proposed test reaches. */
  unreached: z.array(placeSchema.extend({ reason: z.string() })).optional(),
  /** What `approve` did. `commit` holds the proposal's edits on top of the user's head. */
  approval: z.object({ branch: z.string(), commit: z.string(), alreadyApplied: z.boolean() }).optional(),
};
