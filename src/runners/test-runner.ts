import type { FileResult } from '../domain/test-results.js';

/** What a suite's own config says. Paths are relative to the repository's root. */
export interface SuiteListing {
  testFiles: string[];
  /** Set-up files and others that are part of the tests, and so never production code. */
  supportFiles: string[];
  /** Globs from the runner's coverage settings. With no `include`, all production files count. */
  coverage: { include?: string[]; exclude: string[] };
  /** Test files run in one process, and so share loaded modules. */
  sharesProcess: boolean;
  /** A type error fails a test file. */
  checksTypes: boolean;
}

export interface RunRequest {
  /** Started in this order, as far as the runner allows. */
  files: readonly string[];
  /** Runs only tests with these full names, as `TestResult.name` has them. */
  testNames?: readonly string[];
  /** Stops at the first failure. Files that did not finish are left out of the results. */
  failFast?: boolean;
  /** For the whole run. Files still running then fail as timed out. Default: the `timeout` setting. */
  timeoutSeconds?: number;
  /** Seen by the code under test as `globalThis.__assayer.mutant`, from before any module loads. */
  mutant?: number;
  onResult?: (result: FileResult) => void;
}

/**
 * A warm process for one suite in one worktree. Each run sees the files as they are on disk then.
 * A test that hangs or crashes is that file's failure, and the process is started again when needed.
 */
export interface TestRunner {
  list(): Promise<SuiteListing>;
  run(request: RunRequest): Promise<FileResult[]>;
  close(): Promise<void>;
}

export interface RunnerOptions {
  /** For invented code: candidates and mutants. Writes outside the worktree, spawns and outside sockets are refused. */
  confined: boolean;
  /** More environment variables, such as TZ. */
  env?: Readonly<Record<string, string>>;
  /** Test files to run at once. Default: every core. */
  workers?: number;
}
