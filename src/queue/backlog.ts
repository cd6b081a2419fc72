import { randomUUID } from 'node:crypto';
import type { Database } from '../store/database.js';
import { type Cancellation, type QueueItem, queueItemSchema } from './queue.js';
import type { StopReason } from './stop.js';

/** `instant` holds what runs no repository code, and has slots of its own. */
export const LANES = ['instant', 'jobs'] as const;
export type Lane = (typeof LANES)[number];

/** One worker's hold on an item. It is void once another worker has taken the item over. */
export interface Claim {
  token: string;
  item: QueueItem;
  lane: Lane;
  attempt: number;
  stop: StopReason | undefined;
  waitedSeconds: number;
}

const RANKS: Record<QueueItem['priority'], number> = { instant: 0, high: 1, normal: 2, low: 3 };

/** A held item keeps these from starting: any of its repository in the instant lane, else those with its key. */
const BLOCKS = `held.lane = next.lane AND held.repository = next.repository
  AND (held.lane = 'instant' OR held.newest_key = next.newest_key)`;

/** The repository with the fewest running items goes first, then the one that has waited longest for its turn. */
const NEXT = `
  SELECT first.id FROM assayer.turns CROSS JOIN LATERAL (
    SELECT id, position FROM assayer.items next
    WHERE state = 'waiting' AND lane = turns.lane AND repository = turns.repository
      AND NOT EXISTS (SELECT FROM assayer.items held WHERE held.state IN ('running', 'delayed') AND ${BLOCKS})
    ORDER BY rank, position LIMIT 1) first
  WHERE turns.lane = $2
  ORDER BY (SELECT count(*) FROM assayer.items WHERE state = 'running' AND lane = $2 AND repository = turns.repository),
    last_turn, first.position
  LIMIT 1`;

/**
 * The items, and which goes next. BullMQ fixes a job's place when it is added, while a fair order depends on what is
 * running when a slot frees. So BullMQ carries tickets, and the worker that gets one claims the best item then.
 */
export class Backlog {
  constructor(
    private readonly database: Database,
    private readonly addTicket: (lane: Lane) => Promise<unknown>,
  ) {}

  add(item: QueueItem): Promise<boolean> {
    return this.#locked(async () => {
      const lane: Lane = item.priority === 'instant' ? 'instant' : 'jobs';
      const added = await this.database.row(
        `WITH turn AS (INSERT INTO assayer.turns SELECT unnest($9::text[]), $2 ON CONFLICT DO NOTHING)
         INSERT INTO assayer.items (id, repository, lane, rank, newest_key, happened_at, tags, body)
         VALUES ($1, $2, $3, $4, $5, coalesce(to_timestamp($6::float8 / 1000), clock_timestamp()), $7, $8)
         ON CONFLICT DO NOTHING RETURNING id`,
        [
          item.id,
          item.repository,
          lane,
          RANKS[item.priority],
          item.newestKey ?? null,
          item.happenedAt ?? null,
          item.tags ?? [],
          JSON.stringify(item),
          LANES,
        ],
      );
      if (!added) return false;
      if (item.newestKey !== undefined)
        await this.#stop(
          'superseded',
          `repository = $2 AND newest_key = $3 AND id <> (
             SELECT id FROM assayer.items WHERE repository = $2 AND newest_key = $3
             ORDER BY happened_at DESC, position DESC LIMIT 1)`,
          [item.repository, item.newestKey],
        );
      await this.addTicket(lane);
      return true;
    });
  }

  cancel({ repository, tag, except, reason = 'cancelled' }: Cancellation): Promise<number> {
    const condition = 'repository = $2 AND ($3::text IS NULL OR $3 = ANY (tags)) AND id IS DISTINCT FROM $4';
    return this.#locked(() => this.#stop(reason, condition, [repository, tag ?? null, except ?? null]));
  }

  /** The item that this ticket was working on before a crash or a delay, else the next one. */
  claim(ticket: string, lane: Lane): Promise<Claim | undefined> {
    return this.#locked(async () => {
      const token = randomUUID();
      const row = await this.database.row<{ body: string; attempts: number; stop: StopReason | null; waited: number }>(
        `WITH claimed AS (
           UPDATE assayer.items SET state = 'running', ticket = $1, claim = $3, attempts = attempts + 1
           WHERE id = coalesce((SELECT id FROM assayer.items WHERE ticket = $1), (${NEXT})) RETURNING *),
         turn AS (
           UPDATE assayer.turns SET last_turn = nextval('assayer.turn') FROM claimed
           WHERE turns.lane = claimed.lane AND turns.repository = claimed.repository)
         SELECT body, attempts, stop, extract(epoch FROM now() - added_at)::float8 AS waited FROM claimed`,
        [`${lane}/${ticket}`, lane, token],
      );
      if (!row) return undefined;
      const item = queueItemSchema.parse(JSON.parse(row.body));
      return { token, item, lane, attempt: row.attempts, stop: row.stop ?? undefined, waitedSeconds: row.waited };
    });
  }

  /** Only the id and key are kept, to know a repeated or late delivery by. */
  finish(claim: Claim): Promise<void> {
    return this.#locked(async () => {
      const unblocked = await this.database.row(
        `WITH held AS (
           UPDATE assayer.items SET state = 'done', body = NULL, ticket = NULL, claim = NULL
           WHERE id = $1 AND claim = $2 RETURNING *)
         SELECT 1 FROM held JOIN assayer.items next ON next.state = 'waiting' AND ${BLOCKS} LIMIT 1`,
        [claim.item.id, claim.token],
      );
      // That item's own ticket may have come up while it was blocked.
      if (unblocked) await this.addTicket(claim.lane);
    });
  }

  /** Keeps the item for its ticket, which comes back later. */
  async postpone(claim: Claim, options: { countAttempt: boolean }): Promise<void> {
    await this.database.rows(
      `UPDATE assayer.items SET state = 'delayed', claim = NULL, attempts = attempts - $3 WHERE id = $1 AND claim = $2`,
      [claim.item.id, claim.token, options.countAttempt ? 0 : 1],
    );
  }

  /** Which of these claims still hold, each with the reason to stop if there is one. */
  async standing(claims: readonly Claim[]): Promise<Map<string, StopReason | null>> {
    const rows = await this.database.rows<{ claim: string; stop: StopReason | null }>(
      'SELECT claim, stop FROM assayer.items WHERE id = ANY ($1)',
      [claims.map((claim) => claim.item.id)],
    );
    return new Map(rows.map((row) => [row.claim, row.stop]));
  }

  /** Frees every running item without waiting for its lease. Only for a process that knows it is alone. */
  releaseAll(): Promise<void> {
    return this.#locked(async () => {
      const rows = await this.database.rows<{ lane: Lane }>(
        `UPDATE assayer.items SET state = 'waiting', ticket = NULL, claim = NULL WHERE state = 'running' RETURNING lane`,
      );
      for (const { lane } of rows) await this.addTicket(lane);
    });
  }

  /** Does `work`, which must be brief, only if none of the repository's items runs, and keeps any from starting. */
  ifIdle(repository: string, work: () => Promise<void>): Promise<boolean> {
    return this.#locked(async () => {
      const text = `SELECT 1 FROM assayer.items WHERE state = 'running' AND repository = $1 LIMIT 1`;
      if (await this.database.row(text, [repository])) return false;
      await work();
      return true;
    });
  }

  async isPending(id: string): Promise<boolean> {
    return (
      (await this.database.row(`SELECT 1 FROM assayer.items WHERE id = $1 AND state <> 'done'`, [id])) !== undefined
    );
  }

  counts(): Promise<{ lane: Lane; state: string; count: number; oldestSeconds: number }[]> {
    return this.database.rows(
      `SELECT lane, state, count(*)::int, extract(epoch FROM now() - min(added_at))::float8 AS "oldestSeconds"
       FROM assayer.items WHERE state = 'waiting' OR state IN ('running', 'delayed') GROUP BY lane, state`,
    );
  }

  /** An item that is not running has only its check left to close, and so moves to the instant lane. */
  async #stop(reason: StopReason, condition: string, values: unknown[]): Promise<number> {
    const stopped = await this.database.rows<{ id: string; state: string }>(
      `UPDATE assayer.items SET stop = $1 WHERE state <> 'done' AND stop IS NULL AND ${condition} RETURNING id, state`,
      [reason, ...values],
    );
    const idle = stopped.filter((row) => row.state !== 'running').map((row) => row.id);
    if (idle.length > 0)
      await this.database.rows(
        `UPDATE assayer.items SET lane = 'instant', rank = 0, state = 'waiting', ticket = NULL WHERE id = ANY ($1)`,
        [idle],
      );
    for (const _ of idle) await this.addTicket('instant');
    return stopped.length;
  }

  #locked<T>(work: () => Promise<T>): Promise<T> {
    return this.database.serially('backlog', work);
  }
}
