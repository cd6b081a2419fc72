import { z } from 'zod';
import { messageOf } from '../domain/errors.js';
import { hasStatus, rateLimitWait, refusalOf } from '../github/failures.js';
import { appIdentity, type Identity } from '../github/remote.js';
import type { ItemHandler } from '../queue/queue.js';
import { RetryLater, stopReasonOf } from '../queue/stop.js';
import { onPressed } from './events/buttons.js';
import { onBranchDeleted, onOverdue, onPullClosed, onRemoval } from './events/clean-up.js';
import { onCommented } from './events/comments.js';
import { onMergeDropped, onMergeQueued, onPullChanged, onPushed } from './events/pushes.js';
import { holdBack } from './pace.js';
import { performRun } from './runs/perform.js';
import { endStoppedRun } from './runs/stopped.js';
import { openScope, type Scope } from './scope.js';
import type { Services } from './server/services.js';
import { type Event, workSchema } from './work.js';

/** What went wrong with an item so far. */
const troubleSchema = z.object({ limits: z.number(), message: z.string() });
const MOST_RATE_LIMITS = 6;

/** `cause` is the same each time that one event is handled, so the ids made from it are too. */
function actOn(scope: Scope, event: Event, cause: string): Promise<void> {
  switch (event.kind) {
    case 'pull-changed':
      return onPullChanged(scope, event, cause);
    case 'pull-closed':
      return onPullClosed(scope, event);
    case 'pushed':
      return onPushed(scope, event, cause);
    case 'branch-deleted':
      return onBranchDeleted(scope, event);
    case 'merge-queued':
      return onMergeQueued(scope, event, cause);
    case 'merge-dropped':
      return onMergeDropped(scope, event);
    case 'commented':
      return onCommented(scope, event);
    case 'pressed':
      return onPressed(scope, event, cause);
    case 'overdue':
      return onOverdue(scope, event);
  }
}

export function createItemHandler(services: Services, identity: Identity = appIdentity(services.probot)): ItemHandler {
  return async (item, { signal }) => {
    const work = workSchema.parse(item.payload);
    if ('removal' in work) return onRemoval(services, work.removal);
    const { installation } = work.repository;
    const scope = await openScope(services, identity, work.repository);

    const troubleSoFar = (): Promise<z.infer<typeof troubleSchema> | undefined> =>
      scope.recall(`trouble/${item.id}`, troubleSchema);
    try {
      if ('run' in work) {
        const stop = stopReasonOf(signal) ?? (await performRun(scope, work.run, signal));
        if (stop === 'shutdown') throw signal.reason;
        if (stop) await endStoppedRun(scope, work.run, stop, (await troubleSoFar())?.message);
      } else if (stopReasonOf(signal) === 'shutdown') {
        throw signal.reason;
      } else if (!signal.aborted) {
        await actOn(scope, work.event, item.id);
      }
    } catch (error) {
      if (error === signal.reason || error instanceof RetryLater) throw error;
      // After an uninstall GitHub refuses every call, and nothing may be stored again.
      if (signal.aborted && (hasStatus(error, 401) || refusalOf(error) !== undefined)) return;
      const limits = (await troubleSoFar())?.limits ?? 0;
      const wait = rateLimitWait(error, limits);
      const isPostponed = wait !== undefined && limits < MOST_RATE_LIMITS;
      await scope.remember(
        `trouble/${item.id}`,
        { limits: limits + Number(isPostponed), message: messageOf(error) },
        1,
      );
      if (wait && installation !== undefined) await holdBack(services.store.state, installation, wait);
      throw isPostponed ? new RetryLater(wait) : error;
    }
  };
}
