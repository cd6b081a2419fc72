import { test } from 'vitest';
import { checkHistories } from '../app/histories.js';
import { useScriptedApp } from '../app/scripted.js';

const world = useScriptedApp();
const FIRST_SEED = Number(process.env.SEED ?? 1);

test.concurrent.for([FIRST_SEED, FIRST_SEED + 1, FIRST_SEED + 2])(
  'events that come late, twice and out of order give what delivery in order gives (seed %s)',
  (seed) => checkHistories(world, { seed, count: 3 }),
);
