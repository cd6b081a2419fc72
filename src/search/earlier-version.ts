// The earlier version of the code, in a process of its own, which runs the programs that a search asks about.
import { EventEmitter, once } from 'node:events';
import type { Observation, Program } from '../domain/search/program.js';
import type { Setup } from '../domain/search/protocol.js';
import { runTask, type TaskResult, type VersionMessage } from './run-task.js';
import type { SearchSite } from './site.js';

export class EarlierVersion {
  readonly #events = new EventEmitter();
  readonly #task: Promise<TaskResult>;
  /** Set while the process waits for a program. Null ends it. */
  #hand: ((program: Program | null) => void) | undefined;
  #hasEnded = false;

  constructor(site: SearchSite, setup: Setup) {
    this.#task = runTask(site, setup, { answer: (message) => this.#onIdle(message) });
    const end = (): void => {
      this.#hasEnded = true;
      this.#events.emit('idle');
    };
    this.#task.then(end, end);
  }

  /** Undefined if the program is unfit to be a test there, or kills the process. One at a time. */
  async run(program: Program): Promise<Observation | undefined> {
    await this.#send(program);
    if (this.#hasEnded) return undefined;
    const [observation] = await once(this.#events, 'idle');
    return observation;
  }

  async close(): Promise<TaskResult> {
    await this.#send(null);
    return this.#task;
  }

  async #send(program: Program | null): Promise<void> {
    if (!this.#hand && !this.#hasEnded) await once(this.#events, 'idle');
    this.#hand?.(program);
    this.#hand = undefined;
  }

  #onIdle(message: VersionMessage): Promise<Program | null> {
    return new Promise((resolve) => {
      this.#hand = resolve;
      this.#events.emit('idle', message.kind === 'ran' ? message.observation : undefined);
    });
  }
}
