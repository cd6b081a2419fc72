/** An answer of "no" that a correct client can get too. */
export class Refusal extends Error {
  constructor(status, message, headers = {}) {
    super(message);
    Object.assign(this, { status, headers });
  }
}

/** A request that no correct client sends. It is refused, and also fails the test. */
export class Violation extends Refusal {
  constructor(message, status = 422) {
    super(status, message);
  }
}

export function insist(condition, message) {
  if (!condition) throw new Violation(message);
}

export function found(thing) {
  if (thing === undefined) throw new Refusal(404, 'Not Found');
  return thing;
}
