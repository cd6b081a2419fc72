import type { Suite } from '../../domain/suite.js';
import type { FileResult } from '../../domain/test-results.js';
import type { Snapshot } from '../../git/snapshot.js';
import { TOOL_INPUT } from '../../measure/selection/whole-suite.js';
import { runsUnits } from '../../runners/frameworks.js';
import { openRunner } from '../../runners/open-runner.js';
import type { TestRunner } from '../../runners/test-runner.js';
import type { JobContext } from '../../workspace/job-context.js';
import { takeWorktree, type Worktree } from '../../workspace/worktree.js';
import { type Attribution, attribute } from './attribute.js';

/** East and west are as far apart as clocks get: at any moment the two are on different days. */
export const TIME_ZONES = { east: 'Pacific/Kiritimati', west: 'Etc/GMT+12', utc: 'UTC' } as const;
export type Zone = keyof typeof TIME_ZONES;

const SECONDS_PER_RUN = 60;
const SECONDS_PER_FILE = 3;
const SLOWDOWN = 3;

/** One run of some test files. */
export interface Experiment {
  suite: Suite;
  files: readonly string[];
  /** Default: the head. */
  snapshot?: Snapshot;
  overlay?: ReadonlyMap<string, string>;
  confined: boolean;
  /** Default: the machine's. */
  zone?: Zone;
  /** How long the files usually take together. */
  seconds?: number;
}

/** A worktree with warm runners, in which drafts are tried. It does one thing at a time. */
export class TestBench {
  readonly #runners = new Map<string, TestRunner>();
  readonly #strays = new Map<string, Attribution['strays']>();
  #worktree: Promise<Worktree> | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #tooling = '';

  constructor(private readonly context: JobContext) {}

  /** Of these paths, the ones that the runner would run if they existed. */
  picksUp(suite: Suite, paths: readonly string[]): Promise<ReadonlySet<string>> {
    return this.#with({ overlay: new Map(paths.map((path) => [path, ''])) }, async (worktree) => {
      const { testFiles } = await this.#runner(worktree, { suite, zone: 'east', confined: true }).list();
      return new Set(testFiles);
    });
  }

  /** Runs `files` confined, with `overlay` on top of the head. */
  run(suite: Suite, overlay: ReadonlyMap<string, string>, files: readonly string[], zone: Zone): Promise<FileResult[]> {
    return this.conduct({ suite, overlay, files, zone, confined: true });
  }

  conduct(experiment: Experiment): Promise<FileResult[]> {
    const { suite, files, seconds = 0 } = experiment;
    const allowed = SECONDS_PER_RUN + SECONDS_PER_FILE * files.length + SLOWDOWN * seconds;
    const { timeout } = this.context.settings;
    const timeoutSeconds = runsUnits(suite) ? Math.ceil(Math.min(timeout, allowed)) : timeout;
    return this.#with(experiment, async (worktree) => {
      await worktree.build(suite);
      return this.#runner(worktree, experiment).run({ files, timeoutSeconds });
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

  #with<Result>(
    { snapshot = this.context.head, overlay }: Pick<Experiment, 'snapshot' | 'overlay'>,
    work: (worktree: Worktree) => Promise<Result>,
  ): Promise<Result> {
    const result = this.#queue.then(async () => {
      this.#worktree ??= takeWorktree(this.context, 'gates');
      const worktree = await this.#worktree;
      await this.#forgetOtherTooling(snapshot);
      await worktree.sync(snapshot, overlay);
      return work(worktree);
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  /** A warm runner has read its config and packages once, and would not notice other ones. */
  async #forgetOtherTooling({ files }: Snapshot): Promise<void> {
    const tooling = [...files].flatMap(([path, { blob }]) => (TOOL_INPUT.test(path) ? blob : [])).join();
    if (tooling === this.#tooling) return;
    this.#tooling = tooling;
    await Promise.all([...this.#runners.values()].map((runner) => runner.close()));
    this.#runners.clear();
  }

  #runner(worktree: Worktree, { suite, zone, confined }: Pick<Experiment, 'suite' | 'zone' | 'confined'>): TestRunner {
    const key = `${zone} ${confined} ${suite.name}`;
    const known = this.#runners.get(key);
    if (known) return known;
    const runner = openRunner(this.context, worktree, suite, { confined, env: zone && { TZ: TIME_ZONES[zone] } });
    this.context.defer(() => runner.close());
    this.#runners.set(key, runner);
    return runner;
  }
}
