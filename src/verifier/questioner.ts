import type { Asking } from '../explore/questions.js';
import type { Snapshot } from '../git/snapshot.js';
import { ownersOf } from '../selection/counted-files.js';
import type { Measurement } from '../selection/measurement.js';
import type { JobContext } from '../workspace/job-context.js';
import { openWorktree, type Worktree } from '../workspace/worktree.js';

const EXAMPLE_FILES = 8;

export interface Budget {
  seed: number;
  /** As `Date.now()` counts. */
  deadline: number;
}

/** Gives what search needs to run invented calls of one file, until a deadline that defaults to the budget's. */
export type Questioner = (file: string, deadline?: number) => Promise<Asking>;

/** A point in time that leaves the rest of the budget to later steps. */
export function shareOf(deadline: number, share: number): number {
  return Date.now() + Math.max(0, deadline - Date.now()) * share;
}

/** The worktree is opened only once something needs it. With a measurement, search learns inputs from the tests. */
export function questionerFor(
  context: JobContext,
  snapshot: Snapshot,
  purpose: string,
  budget: Budget & { measurement?: Measurement },
): Questioner {
  let worktree: Promise<Worktree> | undefined;
  return async (file, deadline = budget.deadline) => {
    worktree ??= openWorktree(context, snapshot, purpose);
    const folder = ownersOf(context.suites, file)[0]?.folder;
    const examples = budget.measurement?.testsReaching(file).slice(0, EXAMPLE_FILES);
    return { worktree: await worktree, file, folder, examples, seed: budget.seed, deadline, signal: context.signal };
  };
}
