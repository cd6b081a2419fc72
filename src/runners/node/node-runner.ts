import { availableParallelism } from 'node:os';
import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import picomatch from 'picomatch';
import { type FileResult, hasFailure, type SuiteListing, type Trace } from '../../domain/test-results.js';
import { ownScript } from '../../sandbox/own-files.js';
import { coverageToolSettings } from '../coverage-settings.js';
import { endingOf } from '../endings.js';
import { ProbeLink, type RunnerSetting } from '../probe-link.js';
import { RunLog } from '../run-log.js';
import type { RunRequest, TestRunner } from '../test-runner.js';
import { emptyTrace } from '../traces.js';

const FOUND_BY_NAME = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?[jt]s$/;

/** `node --test` runs each file as a process. Doing that here gives each its own deadline, and spares the parent. */
export class NodeRunner implements TestRunner {
  readonly #link: ProbeLink;

  constructor(private readonly setting: RunnerSetting) {
    this.#link = new ProbeLink(setting);
  }

  async list(): Promise<SuiteListing> {
    const { suite, worktree } = this.setting;
    const files = worktree.filesIn(suite.folder);
    const runsTypes = Boolean((process.features as { typescript?: unknown }).typescript);
    const byDefault = (file: string): boolean => FOUND_BY_NAME.test(file) && (runsTypes || file.endsWith('js'));
    const chosenBy = (operand: string): string[] => {
      const pattern = posix.normalize(operand).replace(/\/$/, '');
      const matches = picomatch(pattern);
      const inFolder = (file: string): boolean =>
        (pattern === '.' || file.startsWith(`${pattern}/`)) && byDefault(file);
      return files.filter((file) => file === pattern || matches(file) || inFolder(file));
    };
    const found = new Set(suite.args.length > 0 ? suite.args.flatMap(chosenBy) : files.filter(byDefault));
    return {
      testFiles: [...found].map((file) => posix.join(suite.folder, file)),
      supportFiles: suite.nodeArgs
        .map((word) => word.replace(/^--[\w-]+=/, ''))
        .filter((word) => word.startsWith('./'))
        .map((word) => posix.join(suite.folder, word)),
      coverage: coverageToolSettings(this.setting),
      sharesProcess: false,
      checksTypes: suite.nodeArgs.some((word) => /ts-node\/(register|esm)$/.test(word)),
    };
  }

  async run(request: RunRequest): Promise<FileResult[]> {
    const { suite, worktree, options, context } = this.setting;
    const log = new RunLog(worktree.root);
    const failed = new AbortController();
    const signal = AbortSignal.any([failed.signal, context.signal, ...(request.signal ? [request.signal] : [])]);
    const reporter = `--test-reporter=${pathToFileURL(ownScript('runners/node/probe/reporter.js'))}`;
    const results: FileResult[] = [];
    this.#link.instruct(request);

    const runFile = async (file: string, worker: number): Promise<void> => {
      if (signal.aborted) return;
      const timeoutSeconds = request.limitOf?.(file) ?? request.timeoutSeconds ?? context.settings.timeout;
      const started = performance.now();
      const argv = [process.execPath, ...suite.nodeArgs, reporter, posix.join(worktree.root, file)] as const;
      const exit = await this.#link.start(argv, {
        timeoutSeconds,
        signal,
        env: { ASSAYER_TEST_FILE: file, NODE_TEST_CONTEXT: '', ASSAYER_RUNNER_WORKER: `${worker}` },
      }).exit;
      if (exit.reason === 'stopped') return;
      for (const event of this.#link.events()) log.add(event);
      const result = log.resultOf(file, endingOf(exit, hasFailure(log.of(file)), timeoutSeconds));
      result.seconds = (performance.now() - started) / 1000;
      // Node counts a script that declares no test as one.
      if (result.tests.length === 0) result.tests.push({ name: file, status: 'passed' });
      results.push(result);
      request.onResult?.(result);
      if (request.failFast && hasFailure(result)) failed.abort();
    };
    const waiting = request.files.values();
    const work = async (worker: number): Promise<void> => {
      for (const file of waiting) await runFile(file, worker);
    };
    await Promise.all(Array.from({ length: options.workers ?? availableParallelism() }, (_, index) => work(index + 1)));
    context.signal.throwIfAborted();
    return results;
  }

  /** Each process loads its own set-up, so all of that is in the files' own traces. */
  sharedTrace(): Trace {
    return emptyTrace();
  }

  async close(): Promise<void> {}
}
