import kit = require('../../../probe/driver-kit.cjs');

/** Keeps the host's order, which has the likeliest failures first. */
class Sequencer {
  sort<Test extends { path: string }>(tests: Test[]): Test[] {
    const order = new Map(kit.recorder.control.files?.map((file, index) => [file, index]));
    return tests.toSorted((a, b) => (order.get(a.path) ?? 0) - (order.get(b.path) ?? 0));
  }

  /** Jest calls this. The host keeps the timings itself. */
  cacheResults(): void {}
}

export = Sequencer;
