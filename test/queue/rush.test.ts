import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Rush } from '../../src/queue/rush.js';

test('items are held back while webhooks rush in, and neither by a trickle nor afterwards', async () => {
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  const rush = new Rush();
  const arrive = (from: number, everyMs: number) => {
    for (let count = 0; count < 10; count++) {
      clock.mockReturnValue(from + count * everyMs);
      rush.noteArrival();
    }
  };
  const start = () => Promise.race([rush.waitForRoom().then(() => 'started'), setImmediate('held')]);
  arrive(0, 100);
  expect(await start()).toBe('started');
  arrive(2000, 10);
  expect(await start()).toBe('held');
  clock.mockReturnValue(3000);
  expect(await start()).toBe('started');
});
