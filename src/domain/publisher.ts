import type { Progress } from './progress.js';
import type { Report } from './report.js';

/** Delivers one job's progress and report: to GitHub, a terminal or JSON. */
export interface Publisher {
  progress(progress: Progress): void;
  publish(report: Report): Promise<void>;
}
