import { hasStatus } from './failures.js';
import type { Remote } from './remote.js';

/** A file's bytes at a commit, read without a clone. A folder reads as empty. */
export async function readPath(
  { octokit, at }: Pick<Remote, 'octokit' | 'at'>,
  commit: string,
  path: string,
): Promise<Buffer | undefined> {
  try {
    const { data } = await octokit.rest.repos.getContent({ ...at, ref: commit, path });
    return Buffer.from('content' in data ? data.content : '', 'base64');
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}
