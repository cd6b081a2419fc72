import { diffSnapshots } from '../git/diff.js';
import { findMergeBase } from '../git/merge-base.js';
import type { FileChange, Snapshot } from '../git/snapshot.js';
import type { JobContext } from './job-context.js';

export interface Change {
  /** The merge base. */
  base: Snapshot;
  files: FileChange[];
}

export async function changeOf({ repository, head }: JobContext, baseRef?: string): Promise<Change> {
  const base = await repository.snapshotOf(await findMergeBase(repository, head.commit, baseRef));
  return { base, files: await diffSnapshots(repository, base, head) };
}
