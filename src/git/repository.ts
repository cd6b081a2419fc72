import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { UserError } from '../domain/errors.js';
import type { FileEntry, Snapshot } from './snapshot.js';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
}

const BLOB_BATCH_BYTES = 32 * 2 ** 20;
// A git hook that starts Assayer sets these for its own repository and index.
const WITHOUT_HOOK_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

export class GitError extends Error {
  override readonly name = 'GitError';
}

async function runGit(cwd: string, args: readonly string[], { input, env }: GitOptions = {}): Promise<Buffer> {
  const result = await execa('git', ['-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false', ...args], {
    cwd,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    env: { ...WITHOUT_HOOK_VARIABLES, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C', ...env },
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
    reject: false,
  });
  if (result.code === 'ENOENT') {
    throw new UserError('NO_GIT', { cause: 'git is not on PATH.', remedy: 'Install git 2.30 or later.' });
  }
  if (result.failed)
    throw new GitError(
      Buffer.from(result.stderr ?? [])
        .toString()
        .trim() || `git ${args[0]} failed`,
    );
  return Buffer.from(result.stdout.buffer, result.stdout.byteOffset, result.stdout.length);
}

/** A checkout or a bare clone. It is only read from and added to: nothing here touches an index or a working file. */
export class Repository {
  readonly #trees = new Map<string, ReadonlyMap<string, FileEntry>>();

  private constructor(
    /** The checkout's top folder, or the bare clone itself. */
    readonly root: string,
    readonly gitFolder: string,
    readonly bare: boolean,
  ) {}

  static async open(directory: string): Promise<Repository> {
    const remedy = 'Run Assayer inside a git checkout, or name one with -C DIR. "git init" makes one.';
    if (!existsSync(directory) || !statSync(directory).isDirectory()) {
      throw new UserError('NO_FOLDER', { cause: `There is no folder ${directory}.`, remedy });
    }
    const answer = await runGit(directory, [
      'rev-parse',
      '--absolute-git-dir',
      '--is-bare-repository',
      '--show-cdup',
    ]).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      if (!error.message.includes('not a git repository')) {
        throw new UserError('GIT_REFUSED', { cause: error.message, remedy: 'Make "git status" work in that folder.' });
      }
      throw new UserError('NOT_A_REPOSITORY', { cause: `${directory} is not in a git repository.`, remedy });
    });
    const [gitFolder = '', bare, up = ''] = answer.toString().split('\n');
    return new Repository(
      bare === 'true' ? gitFolder : resolve(realpathSync(directory), up),
      gitFolder,
      bare === 'true',
    );
  }

  /** Returns standard output without its last line break. Throws a `GitError` with git's own words. */
  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await runGit(this.root, args, options)).toString().replace(/\n$/, '');
  }

  /** As `git`, for a question that git answers by failing. */
  async tryGit(args: readonly string[], options?: GitOptions): Promise<string | undefined> {
    return this.git(args, options).catch((error: unknown) => {
      if (error instanceof GitError) return undefined;
      throw error;
    });
  }

  commitOf(ref: string): Promise<string | undefined> {
    return this.tryGit(['rev-parse', '--quiet', '--verify', '--end-of-options', `${ref}^{commit}`]);
  }

  async snapshotOf(ref: string): Promise<Snapshot> {
    const commit = await this.commitOf(ref);
    if (!commit) {
      throw new UserError('UNKNOWN_REF', {
        cause: `"${ref}" is no branch, tag or commit of this repository.`,
        remedy: 'Check its spelling with "git branch --all", or fetch it.',
      });
    }
    return this.snapshotOfTree(commit, await this.git(['rev-parse', `${commit}^{tree}`]));
  }

  async snapshotOfTree(commit: string, tree: string): Promise<Snapshot> {
    const known = this.#trees.get(tree);
    if (known) return { commit, tree, files: known };
    const files = new Map<string, FileEntry>();
    for (const row of (await this.git(['ls-tree', '-r', '-l', '-z', '--full-tree', tree])).split('\0')) {
      const tab = row.indexOf('\t');
      const [mode, , blob, size] = row.slice(0, tab).split(/ +/);
      const path = row.slice(tab + 1);
      // A crafted tree can hold names that would leave the worktree, or plant git's own files in it.
      if (mode && blob && !/(^|\/)(\.\.?|\.git|)(\/|$)/i.test(path))
        files.set(path, { mode, blob, size: Number(size) || 0 });
    }
    this.#trees.set(tree, files);
    return { commit, tree, files };
  }

  /** Yields the files' contents in batches, so that a large repository is never in memory whole. */
  async *readFiles(snapshot: Snapshot, paths: Iterable<string>): AsyncGenerator<[path: string, content: Buffer]> {
    const batches: [string, FileEntry][][] = [];
    let bytes = Number.POSITIVE_INFINITY;
    for (const path of paths) {
      const entry = snapshot.files.get(path);
      if (!entry || entry.mode === '160000') continue;
      if (bytes > BLOB_BATCH_BYTES) {
        batches.push([]);
        bytes = 0;
      }
      batches.at(-1)?.push([path, entry]);
      bytes += entry.size;
    }
    for (const batch of batches) {
      const input = batch.map(([, { blob }]) => `${blob}\n`).join('');
      const output = await runGit(this.root, ['cat-file', '--batch', '--buffer'], { input });
      let end = -1;
      for (const [path, { size }] of batch) {
        const start = output.indexOf('\n', end + 1) + 1;
        end = start + size;
        yield [path, output.subarray(start, end)];
      }
    }
  }

  async readTexts(snapshot: Snapshot, paths: Iterable<string>): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for await (const [path, content] of this.readFiles(snapshot, paths)) texts.set(path, content.toString());
    return texts;
  }

  async readText(snapshot: Snapshot, path: string): Promise<string | undefined> {
    return (await this.readTexts(snapshot, [path])).get(path);
  }

  /** An edit may also be a file of another snapshot, which need not be text. */
  async withEdits(snapshot: Snapshot, edits: ReadonlyMap<string, string | null | FileEntry>): Promise<Snapshot> {
    const tree = await this.withScratchIndex(async (env) => {
      await this.git(['read-tree', snapshot.tree], { env });
      let input = '';
      for (const [path, text] of edits) {
        const mode = snapshot.files.get(path)?.mode === '100755' ? '100755' : '100644';
        const entry =
          typeof text === 'string'
            ? { mode, blob: await this.git(['hash-object', '-w', '--stdin'], { input: text }) }
            : text;
        input += entry ? `${entry.mode} ${entry.blob}\t${path}\0` : `0 ${'0'.repeat(snapshot.tree.length)}\t${path}\0`;
      }
      await this.git(['update-index', '-z', '--index-info'], { env, input });
      return this.git(['write-tree'], { env });
    });
    return this.snapshotOfTree(snapshot.commit, tree);
  }

  async withScratchIndex<Result>(work: (env: { GIT_INDEX_FILE: string }) => Promise<Result>): Promise<Result> {
    const index = join(tmpdir(), `assayer-index-${randomUUID()}`);
    try {
      return await work({ GIT_INDEX_FILE: index });
    } finally {
      rmSync(index, { force: true });
    }
  }
}
