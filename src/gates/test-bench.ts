import { runsUnits, type Suite } from '../domain/suite.js';
import type { FileResult } from '../domain/test-results.js';
import { openRunner } from '../runners/open-runner.js';
import type { TestRunner } from '../runners/test-runner.js';
import type { JobContext } from '../workspace/job-context.js';
import { takeWorktree, type Worktree } from '../workspace/worktree.js';
import { type Attribution, attribute } from './attribute.js';

/** As far apart as clocks get: at any moment the two are on different days. */
const TIME_ZONES = { east: 'Pacific/Kiritimati', west: 'Etc/GMT+12' } as const;
export type Zone = keyof typeof TIME_ZONES;

const SECONDS_PER_RUN = 60;
const SECONDS_PER_FILE = 3;

/** A worktree with warm, confined runners, in which drafts are tried. It does one thing at a time. */
export class TestBench {
  readonly #runners = new Map<string, TestRunner>();
  readonly #strays = new Map<string, Attribution['strays']>();
  #worktree: Promise<Worktree> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: JobContext) {}

  /** Of these paths, the ones that the runner would run if they existed. */
  picksUp(suite: Suite, paths: readonly string[]): Promise<ReadonlySet<string>> {
    return this.#with(new Map(paths.map((path) => [path, ''])), async (worktree) => {
      const { testFiles } = await this.#runner(worktree, suite, 'east').list();
      return new Set(testFiles);
    });
  }

  /** Runs `files`, with `overlay` on top of the head. */
  run(suite: Suite, overlay: ReadonlyMap<string, string>, files: readonly string[], zone: Zone): Promise<FileResult[]> {
    const { timeout } = this.context.settings;
    const timeoutSeconds = runsUnits(suite)
      ? Math.min(timeout, SECONDS_PER_RUN + SECONDS_PER_FILE * files.length)
      : timeout;
    return this.#with(overlay, async (worktree) => {
      await worktree.build(suite);
      return this.#runner(worktree, suite, zone).run({ files, timeoutSeconds });
    });
  }

  /** What goes wrong in a test file without any new test. */
  async straysOf(suite: Suite, file: string, zone: Zone): Promise<Attribution['strays']> {
    const known = this.#strays.get(`${zone} ${file}`);
    if (known) return known;
    const [result] = this.context.head.files.has(file) ? await this.run(suite, new Map(), [file], zone) : [];
    const strays = result ? attribute(result, []).strays : new Map();
    this.#strays.set(`${zone} ${file}`, strays);
    return strays;
  }

  #with<Result>(overlay: ReadonlyMap<string, string>, work: (worktree: Worktree) => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(async () => {
      this.#worktree ??= takeWorktree(this.context, 'gates');
      const worktree = await this.#worktree;
      await worktree.sync(this.context.head, overlay);
      return work(worktree);
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  #runner(worktree: Worktree, suite: Suite, zone: Zone): TestRunner {
    const key = `${zone} ${suite.name}`;
    const known = this.#runners.get(key);
    if (known) return known;
    const runner = openRunner(this.context, worktree, suite, { confined: true, env: { TZ: TIME_ZONES[zone] } });
    this.context.defer(() => runner.close());
    this.#runners.set(key, runner);
    return runner;
  }
}
