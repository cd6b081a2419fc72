import type { Settings } from '../config/settings.js';
import type { Job } from '../domain/job.js';
import type { JobControls } from '../domain/progress.js';
import type { Suite } from '../domain/suite.js';
import type { Repository } from '../git/repository.js';
import type { Snapshot } from '../git/snapshot.js';

/** What every step of one job works with. */
export interface JobContext extends JobControls {
  job: Job;
  repository: Repository;
  head: Snapshot;
  settings: Settings;
  /** The head's suites. There is at least one, unless all are external and the job only measures. */
  suites: Suite[];
  /** The folder for this job's logs and reports. */
  artifacts: string;
  /** This repository's folder under ASSAYER_HOME. */
  cacheFolder: string;
  /** Adds a sentence to the report's notes. */
  note(sentence: string): void;
  /** A path as the user typed it, relative to the repository's root. */
  pathOf(typed: string): string;
  /** Runs when the job ends, however it ends. The last one given runs first. */
  defer(cleanUp: () => Promise<void> | void): void;
}
