import { z } from 'zod';
import { jobSchema } from '../../../domain/job.js';
import { progressSchema } from '../../../domain/progress.js';
import { reportSchema } from '../../../domain/report.js';

export const toJobSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run'), job: jobSchema }),
  z.object({ type: z.literal('abort') }),
]);
export type ToJob = z.infer<typeof toJobSchema>;

export const fromJobSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('progress'), progress: progressSchema }),
  z.object({ type: z.literal('report'), report: reportSchema }),
]);
export type FromJob = z.infer<typeof fromJobSchema>;
