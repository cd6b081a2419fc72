import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { type Backlog, LANES } from '../../queue/backlog.js';
import type { AttemptEnd } from '../../queue/queue-worker.js';

const JOB_SECONDS = [0.1, 0.5, 2, 10, 30, 60, 180, 600, 1800, 3600];
const processMetrics = new Registry();

/** No label names a repository or a person. */
export class Metrics {
  readonly #own = new Registry();
  readonly #webhooks = new Histogram({
    ...this.#named('webhook_seconds', 'Time to answer a webhook, by HTTP status.', ['status']),
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
  });
  readonly #attempts = new Histogram({
    ...this.#named('attempt_seconds', 'Time spent on queue items, by how the attempt ended.', ['lane', 'result']),
    buckets: JOB_SECONDS,
  });
  readonly #waits = new Histogram({
    ...this.#named('wait_seconds', 'Time from storing an item to its first attempt.', ['lane']),
    buckets: JOB_SECONDS,
  });
  readonly #reports = new Counter(this.#named('reports_total', 'Finished jobs.', ['command', 'outcome']));
  readonly #items = new Gauge(this.#named('queue_items', 'Unfinished items, across all workers.', ['lane', 'state']));
  readonly #oldest = new Gauge(this.#named('queue_oldest_seconds', 'Age of the oldest waiting item.', ['lane']));
  readonly #databaseUp = new Gauge(this.#named('database_up', 'Whether the database answered this scrape.', []));
  readonly cacheBytes = new Gauge(this.#named('cache_bytes', "Repositories' folders at the last sweep.", []));

  constructor(private readonly backlog: Backlog) {
    if (processMetrics.getMetricsAsArray().length === 0) collectDefaultMetrics({ register: processMetrics });
  }

  webhook(status: number, seconds: number): void {
    this.#webhooks.observe({ status }, seconds);
  }

  attempt({ claim, result, seconds }: AttemptEnd): void {
    this.#attempts.observe({ lane: claim.lane, result }, seconds);
    if (claim.attempt === 1) this.#waits.observe({ lane: claim.lane }, claim.waitedSeconds);
  }

  report(command: string, outcome: string): void {
    this.#reports.inc({ command, outcome });
  }

  async text(): Promise<string> {
    const counts = await this.backlog.counts().catch(() => undefined);
    this.#databaseUp.set(counts ? 1 : 0);
    this.#items.reset();
    this.#oldest.reset();
    for (const lane of counts ? LANES : [])
      for (const state of ['waiting', 'running', 'delayed']) {
        const found = counts?.find((count) => count.lane === lane && count.state === state);
        this.#items.set({ lane, state }, found?.count ?? 0);
        if (state === 'waiting') this.#oldest.set({ lane }, found?.oldestSeconds ?? 0);
      }
    return `${await this.#own.metrics()}\n${await processMetrics.metrics()}`;
  }

  #named(
    name: string,
    help: string,
    labelNames: string[],
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } {
    return { name: `assayer_${name}`, help, labelNames, registers: [this.#own] };
  }
}
