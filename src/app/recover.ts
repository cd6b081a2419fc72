import { z } from 'zod';
import { missedDeliveries, redeliver } from '../github/deliveries.js';
import { rateLimitWait } from '../github/failures.js';
import { heldUntil, holdBack } from './pace.js';
import { OPEN_CHECKS, openCheckSchema } from './runs/check-run.js';
import type { Services } from './server/services.js';
import { OWN_STATE, type Work } from './work.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
/** How far back Enterprise Server redelivers. github.com lists only its own three days. */
const REDELIVERY_WINDOW = 7 * DAY;
/** A delivery can be listed late. */
const OVERLAP = 15 * MINUTE;
/** A check is made just before its run is queued, and a failure in between is retried for a few minutes. */
const QUEUEING_TIME = 5 * MINUTE;
/** One that can never arrive, such as an oversized one, must not be asked for without end. */
const MOST_REDELIVERIES = 12;

async function endOverdueChecks({ store, queue }: Services, now: number): Promise<void> {
  for (const { repository: key, value } of await store.state.listEverywhere(OPEN_CHECKS, openCheckSchema)) {
    const { repository, runId, openedAt, deadline } = value;
    const isOrphan = now > openedAt + QUEUEING_TIME && !(await queue.isPending(runId));
    if (now < deadline && !isOrphan) continue;
    const payload: Work = {
      version: 1,
      repository,
      event: { kind: 'overdue', runId, isPastDeadline: now >= deadline },
    };
    const id = `overdue-${runId}-${Math.floor(now / OVERLAP)}`;
    await queue.add({ id, repository: key, priority: 'instant', payload });
  }
}

async function redeliverMissed({ probot, store }: Services, now: number): Promise<void> {
  const app = await probot.auth();
  const lastLook = (await store.state.get(OWN_STATE, 'deliveries-listed', z.number())) ?? 0;
  for (const delivery of await missedDeliveries(app, Math.max(lastLook - OVERLAP, now - REDELIVERY_WINDOW))) {
    // GitHub also counts as failed a delivery that was stored and answered too late.
    if (await store.deliveries.has(delivery.guid)) continue;
    const key = `redelivered/${delivery.guid}`;
    const times = (await store.state.get(OWN_STATE, key, z.number())) ?? 0;
    if (times >= MOST_REDELIVERIES) continue;
    await redeliver(app, delivery);
    await store.state.set(OWN_STATE, key, times + 1, { days: 8 });
  }
  await store.state.set(OWN_STATE, 'deliveries-listed', now);
}

/** For the start and a timer: ends checks that are orphaned or past their deadline, and asks for missed deliveries. */
export async function recover(services: Services, now = Date.now()): Promise<void> {
  await endOverdueChecks(services, now);
  const { state } = services.store;
  if (now < (await heldUntil(state, 'app'))) return;
  await redeliverMissed(services, now).catch((error: unknown) => {
    const wait = rateLimitWait(error);
    if (wait === undefined) throw error;
    return holdBack(state, 'app', wait);
  });
}
