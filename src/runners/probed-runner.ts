import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../domain/errors.js';
import { type FileResult, hasFailure, type SuiteListing, type Trace } from '../domain/test-results.js';
import type { Exit } from '../sandbox/sandbox.js';
import { describeCrash, timedOut } from './endings.js';
import { ProbeLink, type RunnerSetting } from './probe-link.js';
import { RunLog } from './run-log.js';
import type { RunRequest, TestRunner } from './test-runner.js';
import { emptyTrace, mergeTraces } from './traces.js';

const POLL_MS = 100;

/** One request under way. `done` gives the process's exit, or nothing if it answered and is still warm. */
export interface Attempt {
  done: Promise<Exit | undefined>;
  stop(): Promise<unknown>;
}

/** The files that ran past a limit, and that limit. */
interface Stall {
  files: string[];
  seconds: number;
}

function findStall(log: RunLog, request: RunRequest | undefined, timeout: number, started: number): Stall | undefined {
  const now = performance.now();
  const files = request?.files ?? [];
  const runningFor = (file: string): number => (now - (log.of(file).runningSince ?? now)) / 1000;
  if (now - started > timeout * 1000)
    return { files: files.filter((file) => runningFor(file) > timeout / 2), seconds: timeout };
  const hung = files.find((file) => runningFor(file) > (request?.limitOf?.(file) ?? timeout));
  return hung === undefined ? undefined : { files: [hung], seconds: request?.limitOf?.(hung) ?? timeout };
}

/** A runner whose one process takes a list of files. When that hangs or dies, this finds the file to blame and runs the rest. */
export abstract class ProbedRunner implements TestRunner {
  protected readonly link: ProbeLink;
  #shared = emptyTrace();
  readonly #importTraces = new Map<string, Trace>();

  constructor(protected readonly setting: RunnerSetting) {
    this.link = new ProbeLink(setting);
  }

  /** Has the runner do what the link was last instructed. */
  protected abstract attempt(): Attempt;
  abstract close(): Promise<void>;

  sharedTrace(): Trace {
    return this.#shared;
  }

  importTraces(): ReadonlyMap<string, Trace> {
    return this.#importTraces;
  }

  async list(): Promise<SuiteListing> {
    const { log, exit } = await this.#follow(undefined);
    if (log.listing) return log.listing;
    throw this.#cannotStart(log, exit);
  }

  async run(request: RunRequest): Promise<FileResult[]> {
    if (request.files.length === 0) return [];
    const { log, exit, stalled } = await this.#follow(request);
    const stray = log.of('').tests;
    // A file that two projects share can have one result and still be running.
    const isDone = (file: string): boolean =>
      log.of(file).finished && !(exit && log.of(file).runningSince !== undefined);
    const unfinished = request.files.filter((file) => !isDone(file));
    const results = request.files.filter(isDone).map((file) => log.resultOf(file));
    const cutShort = request.signal?.aborted || (request.failFast && results.some(hasFailure));
    if (unfinished.length === 0 || cutShort) {
      // An error that names no file still fails the run, so some file must carry it.
      results[0]?.tests.push(...stray);
      return results;
    }

    const running = unfinished.filter((file) => log.of(file).runningSince !== undefined);
    const blame = (files: string[], end: FileResult['end'], message: string): void => {
      for (const file of files) {
        results.push(log.resultOf(file, { end, message }));
        request.onResult?.(log.resultOf(file, { end, message }));
      }
    };
    const rest = async (files: readonly string[]): Promise<void> => {
      if (!(request.failFast && results.some(hasFailure))) results.push(...(await this.run({ ...request, files })));
    };
    const others = (blamed: string[]): string[] => unfinished.filter((file) => !blamed.includes(file));
    const words = [...stray.map((test) => test.message), exit?.output.slice(-1500)].filter(Boolean).join('\n');

    if (stalled) {
      // Where no file has been running for long, the suite as a whole is too slow, and another try would be too.
      const blamed = stalled.files.length > 0 ? stalled.files : unfinished;
      blame(blamed, 'timeout', timedOut(stalled.seconds));
      await rest(others(blamed));
    } else if (!exit && !words && results.length + running.length === 0 && !log.of(unfinished[0] ?? '').traced) {
      blame(unfinished, 'crashed', 'The runner does not pick up this file. Include it in its config or its command.');
    } else if (running.length === 1 || request.files.length === 1) {
      const blamed = running.length === 1 ? running : unfinished;
      blame(blamed, 'crashed', `${describeCrash(exit)}\n${words}`);
      await rest(others(blamed));
    } else if (running.length > 0) {
      for (const file of running) await rest([file]);
      await rest(others(running));
    } else if (results.length > 0) await rest(unfinished);
    else blame(unfinished, 'crashed', `The runner stopped before this file's tests ended.\n${words}`);
    return results;
  }

  async #follow(request: RunRequest | undefined): Promise<{ log: RunLog; exit: Exit | undefined; stalled?: Stall }> {
    const log = new RunLog(this.setting.worktree.root);
    const read = (): void => {
      for (const event of this.link.events()) {
        const finished = log.add(event);
        if (finished) request?.onResult?.(log.resultOf(finished));
      }
    };
    this.link.instruct(request);
    const attempt = this.attempt();
    const timeout = request?.timeoutSeconds ?? this.setting.context.settings.timeout;
    const started = performance.now();
    let stalled: Stall | undefined;
    let over = false;
    const done = attempt.done.finally(() => {
      over = true;
    });
    while (!over) {
      await Promise.race([done, sleep(POLL_MS, undefined, { ref: false })]);
      read();
      if (!over) stalled = findStall(log, request, timeout, started);
      if (!over && (stalled || request?.signal?.aborted)) await attempt.stop().then(() => done);
    }
    read();
    this.setting.context.signal.throwIfAborted();
    this.#shared = mergeTraces([this.#shared, log.sharedTrace()]);
    for (const [file, trace] of log.importTraces()) this.#importTraces.set(file, trace);
    return { log, exit: await done, stalled };
  }

  #cannotStart(log: RunLog, exit: Exit | undefined): UserError {
    const { suite, framework } = this.setting;
    const words =
      exit?.reason === 'stopped' ? 'It timed out.' : log.tidy((exit?.output ?? '').replace(/\n\s+at .*/g, ''));
    return new UserError('RUNNER_FAILED', {
      cause: `${framework.title} did not start for "${suite.command}":\n${words}`,
      remedy: 'Make that command work, as by mending its config or installing what it lacks.',
    });
  }
}
