// The confined process: it reads its set-up from the host, does one errand and ends.
import type { FoundTest } from '../../domain/search/program.js';
import type { Setup } from '../../domain/search/protocol.js';
import { announce, now, quit, receive, send } from './channel.js';
import { real } from './clock.js';
import { holds } from './compare.js';
import { catchStrayErrors } from './execute.js';
import { findingOf } from './finish.js';
import { guard, installGuards } from './guards.js';
import { Hunter } from './hunt.js';
import { Judge } from './judge.js';
import { Lab } from './lab.js';
import { interfere, separate } from './order.js';
import { compareVersions, evaluateExamples, tellMutants } from './questions.js';
import { Search } from './search.js';
import { Selection } from './select.js';
import { OUT_OF_FUEL, trace } from './trace.js';
import { installWorld } from './world.js';

/** The search gets this long even where reading types and loading the code have used up the budget. */
const LEAST_MILLISECONDS = 6000;
const printError = process.stderr.write.bind(process.stderr);

async function loadEntries(search: Search): Promise<void> {
  const { lab, catalog, archive } = search;
  for (const file of lab.setup.entries) {
    if (lab.setup.banned.includes(`file:${file}`)) continue;
    announce(`file:${file}`, true);
    try {
      const modules = await lab.load([file]);
      if (guard.breach) throw new Error();
      for (const goal of trace.goals) archive.open.delete(goal);
      catalog.addExports(file, modules.file(file));
      if (lab.setup.mutants.length > 0) await lab.load([file], 'mutants');
    } catch (error) {
      const problem = error === OUT_OF_FUEL ? 'never finishes' : `throws ${String(error).split('\n')[0]}`;
      send({ kind: 'obstacle', file, reason: `${guard.breach ?? problem} while it loads` });
    }
  }
}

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

async function writeTests(search: Search, judge: Judge, hunter: Hunter): Promise<void> {
  const { lab, catalog } = search;
  const findings: FoundTest[] = [];
  for (const chosen of await new Selection(search, judge, hunter).run()) {
    const finding = await findingOf(chosen, search, judge, findings);
    if (finding) send({ kind: 'finding', finding });
    if (finding) findings.push(finding);
  }
  lab.stateful ||= await interfere(lab, findings);
  const routes = [...catalog.routes.values(), ...catalog.retired];
  for (const { callee, flaw } of routes) {
    const file = lab.setup.functions[callee ?? -1]?.file;
    const works = routes.some((route) => route.callee === callee && route.works);
    if (file && flaw && !works) send({ kind: 'obstacle', file, callee, reason: flaw });
  }
}

async function doErrand(lab: Lab): Promise<void> {
  const { errand, preload } = lab.setup;
  announce(undefined, true);
  await lab.load(preload);
  if (errand.kind === 'evaluate') return evaluateExamples(lab, errand.examples);
  if (errand.kind === 'order-tests') {
    for (const finding of await separate(lab, errand.findings)) send({ kind: 'finding', finding });
    return;
  }
  const [search, judge] = [new Search(lab), new Judge(lab)];
  const hunter = new Hunter(search, judge);
  lab.pinsAccidents = errand.kind === 'compare-versions';
  await loadEntries(search);
  lab.setup.deadline = Math.max(lab.setup.deadline, now() + LEAST_MILLISECONDS);
  await search.explore(0.5);
  await noteState(search);
  if (errand.kind === 'tell-mutants') return tellMutants(search, judge, hunter);
  return errand.kind === 'compare-versions'
    ? compareVersions(search, judge, hunter, errand.onlyNewThrows)
    : writeTests(search, judge, hunter);
}

const setup = receive<Setup>();
process.env.TZ = 'UTC';
// Most of the cost of an error is its stack, which no test asserts.
Error.stackTraceLimit = 1;
installGuards(setup.loopback);
installWorld(setup);
catchStrayErrors();
// Nothing else may hold the event loop open while a promise waits.
real.setTimeout(() => {}, 2 ** 30);
try {
  const lab = new Lab(setup);
  await doErrand(lab);
  send({ kind: 'done', stateful: lab.stateful, runs: Math.round(lab.work) });
  quit(0);
} catch (error) {
  printError(`${error instanceof Error ? error.stack : error}\n`);
  quit(1);
}
