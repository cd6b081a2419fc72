import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { servicesOf } from '../config/sections/services.js';
import { digest } from '../domain/digest.js';
import type { Suite } from '../domain/suite.js';
import type { Edits, Snapshot } from '../git/snapshot.js';
import { confinedSandbox, requireBubblewrap, trustedSandbox } from '../sandbox/choose.js';
import type { Command, Exit, Running, Sandbox } from '../sandbox/sandbox.js';
import { Builder } from './builder.js';
import { provideDependencies } from './install/dependencies.js';
import type { JobContext } from './job-context.js';
import { localFiles } from './local-files.js';
import { Mirror } from './mirror.js';
import { variablesOf } from './services/variables.js';
import { type Slot, takeSlot } from './slot.js';

export { BuildError } from './builder.js';

const LFS_POINTER = 'version https://git-lfs.github.com/spec/';
/** Where a task runner still stands between Assayer and a command, it must run it, and pass the probe's variables on. */
const NO_REPLAY = {
  TURBO_FORCE: 'true',
  TURBO_ENV_MODE: 'loose',
  TURBO_DAEMON: 'false',
  NX_SKIP_NX_CACHE: 'true',
  NX_DAEMON: 'false',
  WIREIT_CACHE: 'none',
};

export interface WorktreeCommand extends Omit<Command, 'cwd'> {
  /** Relative to the root. */
  folder?: string;
  /** It runs invented code. In the App, every command is confined. */
  confined?: boolean;
  /** More folders for its PATH. */
  programs?: readonly string[];
}

/** Rewrites some files on their way to disk. Files already written under the same name are not read again. */
export interface Transform {
  name: string;
  files: ReadonlySet<string>;
  apply(path: string, text: string): string;
}

/** A private folder with a snapshot's files and its packages. */
export class Worktree {
  readonly root: string;
  /** Writable by every command, and emptied for each job. */
  readonly scratch: string;
  /** Writable too, and kept between jobs, for the runners' caches. */
  readonly cache: string;
  /** Emptied for each job, and never writable by a command. */
  readonly control: string;
  readonly #mirror: Mirror;
  #packages: { readOnly: string[]; writable: string[] } = { readOnly: [], writable: [] };
  readonly #builder: Builder;

  constructor(
    private readonly context: JobContext,
    private readonly slot: Slot,
  ) {
    this.root = join(slot.folder, 'tree');
    this.scratch = join(slot.folder, 'scratch');
    this.cache = join(slot.folder, 'cache');
    this.control = join(slot.folder, 'control');
    for (const folder of [this.scratch, this.control]) rmSync(folder, { recursive: true, force: true });
    for (const folder of [this.scratch, this.cache, this.control]) mkdirSync(folder, { recursive: true });
    this.#mirror = new Mirror(this.root, join(slot.folder, 'stamps.json'));
    this.#builder = new Builder(context, this);
  }

  /** Every path that this job has written or removed here, in order. */
  get history(): readonly string[] {
    return this.#mirror.history;
  }

  /** Makes the files exactly those of the snapshot, with the overlay on top. */
  async sync(snapshot: Snapshot, overlay: Edits = new Map(), transform?: Transform): Promise<void> {
    const { repository, signal } = this.context;
    const local = await localFiles(this.context);
    const wanted = new Map(local);
    for (const [path, { blob, mode }] of snapshot.files) {
      if (mode !== '160000') wanted.set(path, `${blob}${mode}${transform?.files.has(path) ? transform.name : ''}`);
    }
    for (const [path, text] of overlay) {
      if (text === null) wanted.delete(path);
      else wanted.set(path, digest(text));
    }

    const fromGit: string[] = [];
    for (const path of this.#mirror.prune(wanted)) {
      const text = overlay.get(path);
      if (typeof text === 'string') this.write(path, text);
      else if (snapshot.files.has(path)) fromGit.push(path);
      else this.#copyFromCheckout(path, wanted.get(path) ?? '');
    }
    for await (const [path, content] of repository.readFiles(snapshot, fromGit)) {
      signal.throwIfAborted();
      const key = wanted.get(path) ?? '';
      const isPointer = content.length < 200 && content.toString().startsWith(LFS_POINTER);
      if (isPointer && !repository.bare && this.#copyFromCheckout(path, key)) continue;
      const written = transform?.files.has(path) ? transform.apply(path, content.toString()) : content;
      this.#mirror.write(path, key, written, snapshot.files.get(path)?.mode);
    }
    this.#mirror.save();
    this.#packages = await provideDependencies(this.context, snapshot, this);
  }

  write(path: string, text: string | null): void {
    if (text === null) this.#mirror.remove(path);
    else this.#mirror.write(path, digest(text), text);
  }

  /** Refuses a link that leads outside, which the code under test could have made. */
  read(path: string): string {
    const real = realpathSync(join(this.root, path));
    if (!real.startsWith(`${this.root}/`) || !statSync(real).isFile())
      throw new Error(`${path} is no file of the worktree`);
    return readFileSync(real, 'utf8');
  }

  /** The files on disk below a folder, built ones too, relative to it. Packages and links are left out. */
  filesIn(folder: string): string[] {
    const path = join(this.root, folder);
    if (!existsSync(path) || realpathSync(path) !== path) return [];
    return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
      if (!entry.isDirectory()) return entry.isFile() ? entry.name : [];
      if (entry.name === 'node_modules') return [];
      return this.filesIn(join(folder, entry.name)).map((file) => `${entry.name}/${file}`);
    });
  }

  sandboxFor(confined = false): Sandbox {
    if (this.context.job.host.confine === 'all') return requireBubblewrap();
    return confined ? confinedSandbox() : trustedSandbox;
  }

  start({ folder = '', confined, ...command }: WorktreeCommand): Running {
    const { job, settings, signal } = this.context;
    const cwd = join(this.root, folder);
    const programs: string[] = [];
    for (let at = cwd; at.startsWith(this.root); at = dirname(at)) programs.push(join(at, 'node_modules/.bin'));
    const PATH = [...programs, dirname(process.execPath), ...(command.programs ?? []), process.env.PATH].join(
      delimiter,
    );
    const sandbox = this.sandboxFor(confined);
    // Code may insist on a service's address without ever connecting. Outside a private loopback, it could be a real one.
    const addresses = sandbox.kind === 'bubblewrap' ? servicesOf(settings).map((service) => variablesOf(service)) : [];
    const running = sandbox.start({
      timeoutSeconds: settings.timeout,
      ...command,
      cwd,
      signal: command.signal ? AbortSignal.any([signal, command.signal]) : signal,
      env: {
        PATH,
        NO_COLOR: '1',
        ...NO_REPLAY,
        ...job.host.testVariables,
        ...Object.assign({}, ...addresses),
        ...command.env,
      },
      readable: [this.root, ...this.#packages.readOnly, ...(command.readable ?? [])],
      writable: command.writable ?? [this.root, this.scratch, this.cache, ...this.#packages.writable],
    });
    this.context.defer(async () => void (await running.stop()));
    return running;
  }

  async exec(command: WorktreeCommand): Promise<Exit> {
    const exit = await this.start(command).exit;
    this.context.signal.throwIfAborted();
    return exit;
  }

  /** Runs the suite's build steps, unless they ran since the files last changed. */
  build(suite: Pick<Suite, 'build'>, options: { confined?: boolean } = {}): Promise<void> {
    return this.#builder.run(suite.build, options.confined);
  }

  /** The files that the build's generators have written, each with a digest of its content. */
  generatedFiles(): [path: string, digest: string][] {
    const present = [...this.#builder.generated].filter((path) => existsSync(join(this.root, path)));
    return present.map((path) => [path, digest(this.read(path).replaceAll(this.root, ''))]);
  }

  /** Lets another step take this folder. The job's end does it otherwise. */
  release(): Promise<void> {
    return this.slot.release();
  }

  #copyFromCheckout(path: string, key: string): boolean {
    const source = join(this.context.repository.root, path);
    const stats = statSync(source, { throwIfNoEntry: false });
    if (stats) this.#mirror.write(path, key, readFileSync(source), stats.mode & 0o100 ? '100755' : '100644');
    return stats !== undefined;
  }
}

/** A worktree that holds whatever its last job left, until it is synced. */
export async function takeWorktree(context: JobContext, purpose: string): Promise<Worktree> {
  return new Worktree(context, await takeSlot(context, purpose));
}

export async function openWorktree(context: JobContext, snapshot: Snapshot, purpose: string): Promise<Worktree> {
  const worktree = await takeWorktree(context, purpose);
  await worktree.sync(snapshot);
  return worktree;
}
