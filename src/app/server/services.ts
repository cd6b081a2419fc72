import type { Probot } from 'probot';
import type { Host } from '../../domain/host.js';
import type { Job } from '../../domain/job.js';
import type { JobControls } from '../../domain/progress.js';
import type { Report } from '../../domain/report.js';
import type { JobQueue } from '../../queue/queue.js';
import type { Run, Store } from '../../store/store.js';

/** What the server gives the App's handlers. */
export interface Services {
  probot: Probot;
  queue: JobQueue;
  store: Store;
  log: Probot['log'];
  /** What the operator allows this repository's jobs. Its folder is `<home>/repositories/<key>`. */
  hostFor(repository: { key: string; name: string; untrusted: boolean }): Host;
  /** Runs a job in a child process that has none of the App's secrets. Never rejects. */
  executeJob(job: Job, controls: JobControls): Promise<Report>;
  /** Told of each report once it is published, however many jobs and attempts that took. */
  countReport?(command: string, outcome: Report['outcome']): void;
  /** When a damaged database was replaced by an empty one. */
  databaseLostAt?: number;
  /** The writes a minute that GitHub allows an installation. Unset or 0: they are not paced. */
  writesPerMinute?: number;
  /** In a GitHub Action, the id of its own workflow run. */
  workflowRun?: number;
  /** Undefined when the operator has set no public address. */
  pageUrl(run: Run): string | undefined;
}
