import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { digest } from '../../domain/digest.js';

const KEPT_SESSIONS = 20;

const sessionSchema = z.object({
  id: z.string(),
  /** The files as they were at the last stop that was checked. */
  tree: z.string().default(''),
  /** The keys of the reasons that the agent has been given. */
  told: z.array(z.string()).default([]),
  blocksInARow: z.number().default(0),
});
export type SessionMemory = z.infer<typeof sessionSchema>;

/** What the hook has told each session in one checkout. */
export class HookMemory {
  readonly #file: string;

  constructor(home: string, checkout: string) {
    this.#file = join(home, 'hooks', `${digest(checkout)}.json`);
  }

  of(id: string): SessionMemory {
    return this.#sessions().find((session) => session.id === id) ?? sessionSchema.parse({ id });
  }

  save(session: SessionMemory): void {
    const others = this.#sessions().filter(({ id }) => id !== session.id);
    mkdirSync(dirname(this.#file), { recursive: true });
    writeFileSync(this.#file, JSON.stringify([session, ...others].slice(0, KEPT_SESSIONS)));
  }

  #sessions(): SessionMemory[] {
    try {
      return z.array(sessionSchema).parse(JSON.parse(readFileSync(this.#file, 'utf8')));
    } catch {
      // It is a cache. Without it, the agent hears a reason once more.
      return [];
    }
  }
}
