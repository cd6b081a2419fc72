// The body of the search's test file. It is bundled, so that no runner's transform touches it.
import type { Setup } from '../../domain/search/protocol.js';
import { ask, now, openChannel, send } from './channel.js';
import { holds } from './compare.js';
import { loadEntries } from './entries.js';
import { installGuards } from './guards.js';
import { Hunter } from './hunt.js';
import { importerFor, type TestFileTools } from './importer.js';
import { Judge } from './judge.js';
import { Lab } from './lab.js';
import { connectMockServer } from './mock-server.js';
import { separate } from './order.js';
import { restoreAll, setProperty } from './patches.js';
import { evaluateExamples, tellMutants } from './questions.js';
import { Search } from './search.js';
import { connectProbes, trace } from './trace.js';
import { installVariables } from './variables.js';
import { Comparison } from './versions/comparison.js';
import { serveBatches } from './versions/earlier.js';
import { installWorld, stubbed } from './world.js';
import { writeTests } from './write-tests.js';

/** The search gets this long even where reading types and loading the code have used up the budget. */
const LEAST_MILLISECONDS = 6000;

/** A module has state if a program's answers depend on what ran before it. */
async function noteState({ lab, archive }: Search): Promise<void> {
  for (const { program } of lab.stateful ? [] : archive.specimens().slice(0, 150)) {
    if (lab.reloadWork > 4000 + lab.work / 2) return;
    const used = await lab.run(program, { observe: true });
    const [fresh, again] = [
      await lab.run(program, { observe: true, fresh: 'all' }),
      await lab.run(program, { observe: true }),
    ];
    if (!fresh || [used, again].every((run) => run && holds(fresh.observation, run.observation))) continue;
    const other = await lab.run(program, { observe: true, fresh: 'all' });
    lab.stateful = !!other && holds(fresh.observation, other.observation);
    if (lab.stateful) return;
  }
}

async function doTask(lab: Lab): Promise<void> {
  const { task } = lab.setup;
  if (task.kind === 'evaluate') return evaluateExamples(lab, task.examples);
  if (task.kind === 'order-tests') {
    for (const finding of await separate(lab, task.findings)) send({ kind: 'finding', finding });
    return;
  }
  const search = new Search(lab);
  const judge = new Judge(lab);
  const hunter = new Hunter(search, judge);
  lab.pinsAccidents = task.kind === 'compare-versions' || task.kind === 'run-programs';
  await loadEntries(search);
  if (task.kind === 'run-programs') return serveBatches(lab);
  lab.setup.deadline = Math.max(lab.setup.deadline, now() + LEAST_MILLISECONDS);
  if (task.kind === 'compare-versions') return new Comparison(search, task).run();
  await search.explore(0.5);
  await noteState(search);
  if (task.kind === 'tell-mutants') return tellMutants(search, judge, hunter);
  return writeTests(search, judge, hunter);
}

/** Asks the host for a task, does it, and leaves the process as it found it. */
export async function search(tools: TestFileTools): Promise<void> {
  tools.mocker?.useRealTimers();
  openChannel(tools.channel);
  try {
    const setup = ask<Setup>({ kind: 'ready' });
    connectProbes(stubbed);
    const importer = importerFor(tools, setup);
    const lab = new Lab(setup, importer);
    const serverStub = setup.stubs.findIndex(({ standsOn }) => standsOn === 'mock-server');
    const server = setup.stubs[serverStub];
    if (server) await connectMockServer(importer, serverStub, server.from, server.path);
    installGuards({ loopback: setup.loopback, hasMockServer: server !== undefined });
    installWorld(setup);
    installVariables(new Set(setup.env.map(({ name }) => name)));
    // Most of the cost of an error is its stack, which no test asserts.
    setProperty(Error, 'stackTraceLimit', 1);
    setProperty(Error, 'prepareStackTrace', undefined);
    await doTask(lab);
    await lab.close();
    send({ kind: 'done', stateful: lab.stateful, runs: Math.round(lab.work) });
  } finally {
    // The runner's hooks may yet call the code.
    trace.fuel = Infinity;
    restoreAll();
  }
}
