import type { Count } from '../domain/reports/measurement.js';

/** How many more lines must be covered to meet the target. */
export function linesMissing({ covered, total }: Count, target: number): number {
  // In floating point, 64.4% of 250 is a hair over 161.
  return Math.max(0, Math.ceil((target * total) / 100 - 1e-9) - covered);
}
