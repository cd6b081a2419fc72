import { hasStatus, refusalOf } from '../github/failures.js';
import { appIdentity, type Identity } from '../github/remote.js';
import type { ItemHandler } from '../queue/queue.js';
import { RetryLater, stopReasonOf } from '../queue/stop.js';
import { onPressed } from './events/buttons.js';
import { onBranchDeleted, onOverdue, onPullClosed, onRemoval } from './events/clean-up.js';
import { onCommented } from './events/comments.js';
import { onMergeDropped, onMergeQueued, onPullChanged, onPushed } from './events/pushes.js';
import { performRun } from './runs/perform.js';
import { endStoppedRun } from './runs/stopped.js';
import { openScope, type Scope } from './scope.js';
import type { Services } from './server/services.js';
import { lastTrouble, noteSetback } from './setbacks.js';
import { type Event, workSchema } from './work.js';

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
    const scope = await openScope(services, identity, work.repository);
    try {
      if ('run' in work) {
        const stop = stopReasonOf(signal) ?? (await performRun(scope, work.run, signal));
        if (stop === 'shutdown') throw signal.reason;
        if (stop) await endStoppedRun(scope, work.run, stop, await lastTrouble(scope, item.id));
      } else if (stopReasonOf(signal) === 'shutdown') {
        throw signal.reason;
      } else if (!signal.aborted) {
        await actOn(scope, work.event, item.id);
      }
    } catch (error) {
      if (error === signal.reason || error instanceof RetryLater) throw error;
      // After an uninstall GitHub refuses every call, and nothing may be stored again.
      if (signal.aborted && (hasStatus(error, 401) || refusalOf(error) !== undefined)) return;
      const wait = await noteSetback(scope, item.id, error);
      throw wait === undefined ? error : new RetryLater(wait);
    }
  };
}
