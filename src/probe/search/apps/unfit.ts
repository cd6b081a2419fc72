/** Tells the search that no test may do what this run did, and why. */
export function unfit(reason: string): Error {
  return Object.assign(new Error(reason), { unfit: reason });
}
