import type { ModelSettings } from './settings.js';

/** A job's tokens and time. The clock runs only while a model is being waited for. */
export class TokenBudget {
  #tokens = 0;
  #milliseconds = 0;
  #waiting = 0;
  #since = 0;
  /** The part of each limit that may be used for now. */
  share = 1;

  constructor(private readonly limits: ModelSettings['limits']) {}

  get secondsLeft(): number {
    return (
      this.limits.seconds * this.share -
      (this.#milliseconds + (this.#waiting > 0 ? Date.now() - this.#since : 0)) / 1000
    );
  }

  get tokensLeft(): number {
    return this.limits.tokens * this.share - this.#tokens;
  }

  /** A negative count gives back what was set aside and not used. */
  spend(tokens: number): void {
    this.#tokens += tokens;
  }

  async timed<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#waiting++ === 0) this.#since = Date.now();
    try {
      return await work();
    } finally {
      if (--this.#waiting === 0) this.#milliseconds += Date.now() - this.#since;
    }
  }
}
