import { closeSync, lstatSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../domain/limits.js';
import type { JobContext } from './job-context.js';

const NEVER_INPUT =
  /(^|\/)(node_modules|coverage|test-results|playwright-report|reports?|tmp|temp|logs?|\.(?!env|prisma|nuxt|svelte-kit)[^/]*)(\/|$)|\.(log|tsbuildinfo|tgz|lcov)$|(^|\/)(junit[^/]*\.xml|lcov\.info)$/;
const BUILD_OUTPUT = /(^|\/)(dist|build|lib|out)\/$/;

const known = new WeakMap<JobContext, Promise<Map<string, string>>>();

/**
 * Files in the user's checkout that git does not hold and that `npm test` would still see: `.env`, generated code,
 * submodules. Each has a key that changes when the file does.
 */
export function localFiles(context: JobContext): Promise<Map<string, string>> {
  const files = known.get(context) ?? findLocalFiles(context);
  known.set(context, files);
  return files;
}

async function findLocalFiles({ repository, job, head, suites, note }: JobContext): Promise<Map<string, string>> {
  const all = new Map<string, string>();
  if (repository.bare || job.host.untrusted) return all;
  const ignored = await repository.git(['ls-files', '-z', '-o', '-i', '--exclude-standard', '--directory']);
  const submodules = [...head.files].filter(([, { mode }]) => mode === '160000').map(([path]) => `${path}/`);
  const builds = suites.some((suite) => suite.build.length > 0);
  for (const entry of [...ignored.split('\0'), ...submodules]) {
    if (entry === '' || (builds && BUILD_OUTPUT.test(entry))) continue;
    const found = new Map<string, string>();
    let bytes = 0;
    const collect = (path: string): boolean => {
      const absolute = join(repository.root, path);
      const stats =
        NEVER_INPUT.test(path) || absolute === job.host.home
          ? undefined
          : lstatSync(absolute, { throwIfNoEntry: false });
      if (stats?.isDirectory()) return readdirSync(absolute).every((name) => collect(`${path}/${name}`));
      if (stats?.isFile()) {
        closeSync(openSync(absolute, 'r')); // Throws now if copying it would.
        found.set(path, `local:${stats.size}:${stats.mtimeMs}`);
        bytes += stats.size;
      }
      return found.size <= LIMITS.ignoredFiles && bytes <= LIMITS.ignoredBytes;
    };
    try {
      if (collect(entry.replace(/\/$/, ''))) for (const [path, key] of found) all.set(path, key);
      else note(`${entry} is not in git and is too large to copy, so the tests ran without it.`);
    } catch (error) {
      // A container leaves such folders behind, as with a database's volume.
      if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
      note(`${entry} is not in git and cannot be read, so the tests ran without it.`);
    }
  }
  return all;
}
