import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import type { JobContext } from './job-context.js';

// Long, because a job's synchronous work can keep it from refreshing its lock for a while.
const STALE_MS = 10 * 60_000;

export interface Slot {
  folder: string;
  release(): Promise<void>;
}

/**
 * A folder that this job alone uses. It is kept for the next job with the same purpose, because unchanged files,
 * packages and the runners' own caches are most of a warm run's speed. A stranger's or an interrupted job's is not kept.
 */
export async function takeSlot(context: JobContext, purpose: string): Promise<Slot> {
  const { untrusted } = context.job.host;
  mkdirSync(join(context.cacheFolder, 'worktrees'), { recursive: true });
  const parent = realpathSync(join(context.cacheFolder, 'worktrees'));
  const name = untrusted ? `untrusted-${context.job.id}-${purpose}` : purpose;
  for (let index = 0; ; index++) {
    const folder = join(parent, `${name}-${index}`);
    const unlock = await lock(folder, {
      realpath: false,
      stale: STALE_MS,
      update: 5000,
      onCompromised: () => {},
    }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (!unlock) continue;
    mkdirSync(folder, { recursive: true });
    let released = false;
    const release = async (): Promise<void> => {
      if (released) return;
      released = true;
      if (untrusted || context.signal.aborted) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
      await unlock().catch(() => {});
    };
    context.defer(release);
    return { folder, release };
  }
}
