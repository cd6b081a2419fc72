import { copyFileSync, existsSync, lstatSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../domain/errors.js';
import { inMebibytes, LIMITS } from '../domain/limits.js';
import type { Repository } from './repository.js';
import type { Snapshot } from './snapshot.js';

/** The checkout as it stands, uncommitted and untracked files included. The user's index is left alone. */
export async function workingSnapshot(repository: Repository): Promise<Snapshot> {
  const [commit, touched] = await Promise.all([repository.commitOf('HEAD'), touchedFiles(repository)]);
  if (!commit) {
    throw new UserError('NO_COMMITS', {
      cause: 'This repository has no commit yet, so there is nothing to compare with.',
      remedy: 'Make a first commit.',
    });
  }
  const tree = await repository.withScratchIndex(async (env) => {
    const index = join(repository.gitFolder, 'index');
    if (existsSync(index)) {
      copyFileSync(index, env.GIT_INDEX_FILE);
      // Git tells a same-second edit from a clean file by the index's own time.
      const { atime, mtime } = statSync(index);
      utimesSync(env.GIT_INDEX_FILE, atime, mtime);
    }
    if (touched.length > 0) {
      const input = touched.map((path) => `${path}\0`).join('');
      await repository.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { env, input });
    }
    return repository.git(['write-tree'], { env });
  });
  return repository.snapshotOfTree(commit, tree);
}

async function touchedFiles(repository: Repository): Promise<string[]> {
  const listed = await repository.git(['ls-files', '-z', '-m', '-o', '--exclude-standard', '--exclude=node_modules']);
  // A name that ends in a slash is another repository inside this one.
  const paths = [...new Set(listed.split('\0'))].filter((path) => path !== '' && !path.endsWith('/'));
  for (const path of paths) {
    const size = existsSync(join(repository.root, path)) ? lstatSync(join(repository.root, path)).size : 0;
    if (size > LIMITS.fileBytes) {
      throw new UserError('FILE_TOO_LARGE', {
        cause: `The uncommitted file ${path} has ${inMebibytes(size)}, and the limit is ${inMebibytes(LIMITS.fileBytes)}.`,
        remedy: 'Add it to .gitignore, or move it out of the checkout.',
      });
    }
  }
  return paths;
}
