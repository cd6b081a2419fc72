import { z } from 'zod';
import { placeSchema } from './measurement.js';

export const SIDES = ['api', 'e2e'] as const;
export type RedSide = (typeof SIDES)[number];

const criterionRowSchema = z.object({
  number: z.number(),
  text: z.string(),
  source: z.string(),
  /** `red`: its test fails, as the feature is missing. `listed`: an earlier checklist has its test. */
  state: z.enum(['red', 'passes', 'not-understood', 'listed']),
  side: z.enum(SIDES).optional(),
  file: z.string().optional(),
  test: z.string().optional(),
  /** What the app needs for the test to pass, in Markdown. */
  build: z.string().optional(),
  /** How its test fails today, or why it has none. */
  detail: z.string().optional(),
  /** The steps that a model put it into. */
  restated: z.array(z.string()).optional(),
});
export type CriterionRow = z.infer<typeof criterionRowSchema>;

const redSchema = z.object({
  criteria: z.array(criterionRowSchema),
  counts: z.object({ criteria: z.number(), api: z.number(), e2e: z.number(), notUnderstood: z.number() }),
  /** To write and run each side's tests, to do both, and the sum of the sides. */
  seconds: z
    .object({ api: z.number().optional(), e2e: z.number().optional(), total: z.number(), inTurn: z.number() })
    .optional(),
  checklist: z.string().optional(),
});
export type RedSummary = z.infer<typeof redSchema>;

const journeySchema = z.object({
  /** The plan's file. */
  plan: z.string(),
  /** False: the plan was there already. */
  explored: z.boolean(),
  scenarios: z.array(z.object({ number: z.number(), title: z.string(), proposed: z.boolean() })),
});

export const browserFields = {
  red: redSchema.optional(),
  journey: journeySchema.optional(),
  /** Skipped tests of `red` that would pass. A check's proposal unskips them. */
  nowPassing: z.array(placeSchema.extend({ name: z.string() })).optional(),
};
