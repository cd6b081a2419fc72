import { beforeAll, describe, test, vi } from 'vitest';
import { checkHistories } from './histories.js';
import { backfill, backfillYields } from './scenarios/backfill.js';
import { commands } from './scenarios/commands.js';
import { evidence } from './scenarios/evidence.js';
import { faults, recovery } from './scenarios/faults.js';
import { findings } from './scenarios/findings.js';
import { githubRules } from './scenarios/github-rules.js';
import { operator } from './scenarios/operator.js';
import { order } from './scenarios/order.js';
import { pushes } from './scenarios/pushes.js';
import { runPages } from './scenarios/run-pages.js';
import { teams, turns } from './scenarios/teams.js';
import { upgrade } from './scenarios/upgrade.js';
import { useScriptedApp } from './scripted.js';

// Starting the server costs more than most scenarios, so they share one, each in a repository of its own.
const world = useScriptedApp();
vi.setConfig({ maxConcurrency: 8 });

describe.concurrent('the App', () => {
  describe('when GitHub falters', () => faults(world));
  describe('on a push', () => pushes(world));
  describe('on a command', () => commands(world));
  describe("with the Verifier's findings", () => findings(world));
  describe("under GitHub's rules", () => githubRules(world));
  describe('for a team', () => teams(world));
  describe('on what evidence it passes', () => evidence(world));
  describe('with backfill', () => backfill(world));
  describe('with events out of order', () => order(world));
  test('a random history ends as it would in order', () => checkHistories(world, { seed: 1, count: 1 }));
});
describe('run pages', () => runPages(world));
describe('for the operator', () => operator(world));
describe('recovery', () => recovery(world));
describe('with one slot', () => {
  beforeAll(async () => {
    await world.app.server.close();
    await world.app.start({ ASSAYER_JOBS: '1' });
  });
  backfillYields(world);
  turns(world);
});
describe('after an upgrade', () => upgrade(world));
