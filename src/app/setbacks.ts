import { z } from 'zod';
import { messageOf } from '../domain/errors.js';
import { tipOf } from '../github/branches.js';
import { isServerFault, rateLimitWait } from '../github/failures.js';
import { RetryLater } from '../queue/stop.js';
import { holdBack } from './pace.js';
import type { Scope } from './scope.js';

/** What went wrong with an item so far: how often it waited for a rate limit or an outage, and the last error. */
const troubleSchema = z.object({ limits: z.number(), outages: z.number().default(0), message: z.string() });
const MOST_RATE_LIMITS = 6;
const LONGEST_OUTAGE_WAIT = 120;
/** About a day. */
const MOST_OUTAGE_WAITS = 720;

export async function lastTrouble(scope: Scope, item: string): Promise<string | undefined> {
  return (await scope.recall(`trouble/${item}`, troubleSchema))?.message;
}

/** One request can fail for ever, and waiting for it would hold up the repository's other events. So a plain read must fail too. */
async function isOutage(scope: Scope, error: unknown): Promise<boolean> {
  if (scope.inAction || !isServerFault(error)) return false;
  return tipOf(scope, scope.repository.defaultBranch).then(
    () => false,
    (second: unknown) => second instanceof RetryLater || isServerFault(second),
  );
}

/** Notes an item's failure. Gives the seconds to wait, if GitHub is limiting us or is down, so that no attempt is used up. */
export async function noteSetback(scope: Scope, item: string, error: unknown): Promise<number | undefined> {
  const { services, repository } = scope;
  const known = await scope.recall(`trouble/${item}`, troubleSchema);
  const trouble = { limits: 0, outages: 0, ...known, message: messageOf(error) };
  const limit = rateLimitWait(error, trouble.limits);
  let wait: number | undefined;
  if (limit !== undefined) {
    if (repository.installation !== undefined) await holdBack(services.store.state, repository.installation, limit);
    if (trouble.limits++ < MOST_RATE_LIMITS) wait = limit;
  } else if (trouble.outages < MOST_OUTAGE_WAITS && (await isOutage(scope, error))) {
    wait = Math.min(5 * 2 ** trouble.outages++, LONGEST_OUTAGE_WAIT);
    services.log.warn({ item, err: error, wait }, 'GitHub is not answering');
  }
  await scope.remember(`trouble/${item}`, trouble, 1);
  return wait;
}
