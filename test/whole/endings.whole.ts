import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EndingTrial, endingsOf, sampleEndings, USUAL_PACKAGES } from '../support/run-endings.js';

const MIXTURES = Number(process.env.MIXTURES ?? 4);
const SEED = Number(process.env.SEED ?? 1);

describe.each(['vitest', 'jest', 'mocha', 'node'] as const)('under %s', (runner) => {
  let trial: EndingTrial;
  beforeAll(() => {
    trial = new EndingTrial(runner, process.env.PACKAGES ? JSON.parse(process.env.PACKAGES) : USUAL_PACKAGES[runner]);
  });
  afterAll(() => trial.project.remove());

  const alone = Object.keys(endingsOf(runner)).map((name) => [name]);
  const runs = [...alone, ...sampleEndings(runner, MIXTURES, SEED)];
  test.each(runs.map((names) => [names.join(' and '), names] as const))('%s', async (_, names) => {
    const { commandPasses, checkPasses, both } = await trial.verdicts(names);
    expect(checkPasses, both).toBe(commandPasses);
  });
});
