import type { Suite } from '../domain/suite.js';
import type { FileResult } from '../domain/test-results.js';
import type { RunRequest, TestRunner } from '../runners/test-runner.js';
import type { Worktree } from '../workspace/worktree.js';

/** A run may take this many times as long as with no mutant, and this many seconds more, before it counts as hung. */
const SLOWDOWN = 3;
const GRACE_SECONDS = 6;

/** A warm, confined runner on a worktree that holds the switched code, with the time that is left for it. */
export class Bench {
  constructor(
    readonly worktree: Worktree,
    readonly suite: Suite,
    private readonly runner: TestRunner,
    private readonly deadline: number,
  ) {}

  hasTime(): boolean {
    return Date.now() < this.deadline;
  }

  /** With no `usualSeconds`, only the deadline ends the run. */
  run(request: RunRequest, usualSeconds = Number.POSITIVE_INFINITY): Promise<FileResult[]> {
    const left = Math.max(1, (this.deadline - Date.now()) / 1000);
    return this.runner.run({ ...request, timeoutSeconds: Math.min(usualSeconds * SLOWDOWN + GRACE_SECONDS, left) });
  }
}
