import { mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { DEFAULT_SETTINGS, readSettings, type Settings } from '../config/settings.js';
import { digest } from '../domain/digest.js';
import { UserError } from '../domain/errors.js';
import type { Job } from '../domain/job.js';
import type { JobControls } from '../domain/progress.js';
import { Repository } from '../git/repository.js';
import type { Snapshot } from '../git/snapshot.js';
import { workingSnapshot } from '../git/working-snapshot.js';
import { detectSuites } from '../runners/detect/detect-suites.js';
import type { JobContext } from '../workspace/job-context.js';

const KEPT_ARTIFACTS = 20;

export type JobBasics = JobControls & Pick<JobContext, 'job' | 'note' | 'defer'>;

export async function openContext(basics: JobBasics): Promise<JobContext> {
  const { job } = basics;
  const repository = await Repository.open(job.directory);
  const head = await headOf(repository, job);
  const settings = await settingsOf(repository, head, basics);
  const suites = await detectSuites(repository, head, settings);
  const key =
    job.host.repositoryKey ?? `${basename(repository.root).replace(/\W+/g, '-')}-${digest(repository.root, 8)}`;
  const cacheFolder = join(job.host.home, 'repositories', key);
  const from = repository.bare ? repository.root : realpathSync(job.directory);
  const pathOf = (typed: string): string => relative(repository.root, resolve(from, typed.replaceAll('\\', '/')));
  return {
    ...basics,
    repository,
    head,
    settings,
    suites,
    cacheFolder,
    artifacts: makeArtifactsFolder(job, cacheFolder),
    pathOf,
  };
}

export function headOf(repository: Repository, job: Job): Promise<Snapshot> {
  return job.head || repository.bare ? repository.snapshotOf(job.head ?? 'HEAD') : workingSnapshot(repository);
}

/** A pull request runs by its base's settings. Its own must still be valid, and a broken copy on the base must not block the fix. */
export async function settingsOf(repository: Repository, head: Snapshot, { job, note }: JobBasics): Promise<Settings> {
  const own = await readSettings(repository, head);
  if (job.settingsRef === undefined) return own;
  try {
    return await readSettings(repository, await repository.snapshotOf(job.settingsRef));
  } catch (error) {
    if (!(error instanceof UserError) || error.code !== 'BAD_SETTINGS') throw error;
    note('The settings on the base branch are not valid, so this job used the defaults.');
    return { ...DEFAULT_SETTINGS, suites: own.suites };
  }
}

function makeArtifactsFolder(job: Job, cacheFolder: string): string {
  const parent = join(cacheFolder, 'artifacts');
  try {
    mkdirSync(join(parent, job.id), { recursive: true });
  } catch (error) {
    throw new UserError(
      'HOME_NOT_WRITABLE',
      { cause: `Cannot write to ${job.host.home}.`, remedy: 'Set ASSAYER_HOME to a folder that you can write.' },
      { cause: error },
    );
  }
  // The App expires artifacts by its own quotas. In a terminal nothing else would.
  if (job.host.repositoryKey === undefined) {
    const age = (name: string): number => -(statSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
    for (const old of readdirSync(parent)
      .sort((a, b) => age(a) - age(b))
      .slice(KEPT_ARTIFACTS))
      rmSync(join(parent, old), { recursive: true, force: true });
  }
  return join(parent, job.id);
}
