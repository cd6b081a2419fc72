import type { Step } from '../domain/suite.js';
import type { Snapshot } from '../git/snapshot.js';
import { ownersOf } from '../measure/selection/counted-files.js';
import type { Measurement } from '../measure/selection/measurement.js';
import { Workspace } from '../runners/workspace.js';
import type { Asking } from '../search/questions.js';
import { isWithin } from '../source/file-kind.js';
import type { JobContext } from '../workspace/job-context.js';
import { BuildError, type Worktree } from '../workspace/worktree.js';

const EXAMPLE_FILES = 8;

export interface SearchBudget {
  seed: number;
  /** As `Date.now()` counts. */
  deadline: number;
}

/** Gives what search needs to run invented calls of one file, until a deadline that defaults to the budget's. */
export type CallSetup = (file: string, deadline?: number) => Promise<Asking>;

/** A point in time that leaves the rest of the budget to later steps. */
export function shareOf(deadline: number, share: number): number {
  return Date.now() + Math.max(0, deadline - Date.now()) * share;
}

/** Search runs a file from its source, and so needs only what is generated, and the packages that are built before its own. */
async function buildImports(worktree: Worktree, { suites }: JobContext, file: string): Promise<void> {
  const holds = ({ folder }: Step): boolean => isWithin(folder, file);
  const { build = [] } = ownersOf(suites, file)[0] ?? suites.find((suite) => suite.build.some(holds)) ?? {};
  const own = build.findIndex((step) => holds(step) && !step.generates);
  await worktree.build({ build: own < 0 ? build : build.slice(0, own) }).catch((error: unknown) => {
    // The file may not need it, and if it does, search says that it cannot be loaded.
    if (!(error instanceof BuildError)) throw error;
  });
}

/** The worktree is opened only once something needs it. With a measurement, search learns inputs from the tests. */
export function callSetupFor(
  context: JobContext,
  snapshot: Snapshot,
  purpose: string,
  budget: SearchBudget & { measurement?: Measurement },
): CallSetup {
  let worktree: Promise<Worktree> | undefined;
  return async (file, deadline = budget.deadline) => {
    worktree ??= new Workspace(context, purpose).sync(snapshot);
    const folder = ownersOf(context.suites, file)[0]?.folder;
    await buildImports(await worktree, context, file);
    const examples = budget.measurement?.testsReaching(file).slice(0, EXAMPLE_FILES);
    return { worktree: await worktree, file, folder, examples, seed: budget.seed, deadline, signal: context.signal };
  };
}
