import { beforeAll, describe, vi } from 'vitest';
import { commands } from './scenarios/commands.js';
import { faults, recovery } from './scenarios/faults.js';
import { findings } from './scenarios/findings.js';
import { githubRules } from './scenarios/github-rules.js';
import { pushes } from './scenarios/pushes.js';
import { teams, turns } from './scenarios/teams.js';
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
});
describe('recovery', () => recovery(world));
describe('with one slot', () => {
  beforeAll(async () => {
    await world.app.server.close();
    await world.app.start({ ASSAYER_JOBS: '1' });
  });
  turns(world);
});
