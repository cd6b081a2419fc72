import { describe, vi } from 'vitest';
import { commands } from './scenarios/commands.js';
import { faults, recovery } from './scenarios/faults.js';
import { findings } from './scenarios/findings.js';
import { pushes } from './scenarios/pushes.js';
import { useScriptedApp } from './scripted.js';

// Starting the server costs more than most scenarios, so they share one, each in a repository of its own.
const world = useScriptedApp();
vi.setConfig({ maxConcurrency: 8 });

describe.concurrent('the App', () => {
  describe('when GitHub falters', () => faults(world));
  describe('on a push', () => pushes(world));
  describe('on a command', () => commands(world));
  describe("with the Verifier's findings", () => findings(world));
});
describe('recovery', () => recovery(world));
