import type { Snapshot } from '../git/snapshot.js';
import type { JobContext } from '../workspace/job-context.js';
import { openWorktree, type Worktree } from '../workspace/worktree.js';
import type { Questioner } from './requirements/check.js';

export interface Budget {
  seed: number;
  /** As `Date.now()` counts. */
  deadline: number;
}

/** A point in time that leaves the rest of the budget to later steps. */
export function shareOf(deadline: number, share: number): number {
  return Date.now() + Math.max(0, deadline - Date.now()) * share;
}

/** Opens a worktree for running invented calls, and only once something needs it. */
export function questionerFor(
  context: JobContext,
  snapshot: Snapshot,
  purpose: string,
  { seed, deadline }: Budget,
): () => Promise<Questioner> {
  let worktree: Promise<Worktree> | undefined;
  return async () => {
    worktree ??= openWorktree(context, snapshot, purpose);
    return { worktree: await worktree, seed, deadline, signal: context.signal };
  };
}
