/** Runs the work for each name one piece at a time, in order, within this process. */
export class KeyedMutex {
  readonly #tails = new Map<string, Promise<unknown>>();

  run<T>(name: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#tails.get(name) ?? Promise.resolve()).then(work);
    const forget = (): void => {
      if (this.#tails.get(name) === tail) this.#tails.delete(name);
    };
    const tail = result.then(forget, forget);
    this.#tails.set(name, tail);
    return result;
  }
}
