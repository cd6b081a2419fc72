import { execFileSync, spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';

const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Stand-in'],
    [`GIT_${role}_EMAIL`, 'stand-in@example.com'],
  ]),
);

/** A real bare repository. */
export class Bare {
  constructor(folder) {
    this.folder = folder;
    execFileSync('git', ['init', '-q', '--bare', '--template=', '-b', 'main', folder]);
  }

  bytes(args, { input, env } = {}) {
    const options = { cwd: this.folder, input, stdio: 'pipe', maxBuffer: 2 ** 28 };
    return execFileSync('git', args, { ...options, env: { ...process.env, ...IDENTITY, ...env } });
  }

  git(...args) {
    return this.bytes(args).toString().trim();
  }

  tryGit(...args) {
    try {
      return this.git(...args);
    } catch {
      return undefined;
    }
  }

  tip(branch) {
    return this.tryGit('rev-parse', '-q', '--verify', `refs/heads/${branch}`);
  }

  branches() {
    return this.git('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads').split('\n');
  }

  contains(head, commit) {
    return this.tryGit('merge-base', '--is-ancestor', commit, head) !== undefined;
  }

  /** A commit on no branch. `files` has the new content of each path, or null to delete it. */
  commit(parent, files, message = 'Change') {
    const env = { GIT_INDEX_FILE: join(this.folder, 'scratch-index') };
    rmSync(env.GIT_INDEX_FILE, { force: true });
    if (parent) this.bytes(['read-tree', parent], { env });
    const rows = Object.entries(files).map(([path, input]) => {
      if (input === null) return `0 ${'0'.repeat(40)}\t${path}\0`;
      return `100644 ${this.bytes(['hash-object', '-w', '--stdin'], { input }).toString().trim()}\t${path}\0`;
    });
    this.bytes(['update-index', '-z', '--index-info'], { env, input: rows.join('') });
    const tree = this.bytes(['write-tree'], { env }).toString().trim();
    return this.git('commit-tree', tree, ...(parent ? ['-p', parent] : []), '-m', message);
  }

  /** The head's line ranges that a pull request's diff shows of one file. */
  hunks(base, head, path) {
    const diff = this.git('-c', 'core.quotePath=false', 'diff', '-M', '-U3', `${base}...${head}`);
    const part = diff.split(/^diff --git /m).find((text) => text.split('\n', 1)[0].endsWith(` b/${path}`)) ?? '';
    return [...part.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, start, count = 1]) => [
      +start,
      +start + +count - 1,
    ]);
  }

  /** Answers one request of git's HTTP protocol through `git http-backend`. */
  async serve(request, response, { path, query, body }) {
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: this.folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    backend.stdin.on('error', () => {}).end(body);
    const output = Buffer.concat(await backend.stdout.toArray());
    const end = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  }
}
