import { z } from 'zod';
import { progressSchema } from '../domain/progress.js';
import type { Totals } from '../domain/reports/measurement.js';
import type { Run } from './store.js';

/** A step's latest progress, and when the step began, in milliseconds. */
export const stepSchema = progressSchema.extend({ at: z.number() });
export type TimedStep = z.infer<typeof stepSchema>;

export interface CoveragePoint {
  commit: string;
  at: Date;
  totals: Totals;
}

export interface StoredFile {
  path: string;
  size: number;
}

/** A run with all that its page shows. */
export interface RunDetails extends Run {
  steps: TimedStep[];
  artifacts: StoredFile[];
  /** The default branch's coverage, oldest first. */
  history: CoveragePoint[];
}
