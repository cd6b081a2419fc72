import type { FoundTest } from '../../domain/search/program.js';
import { send } from './channel.js';
import { findingOf } from './finish.js';
import type { Hunter } from './hunt.js';
import type { Judge } from './judge.js';
import { withItsVariables } from './needed-variables.js';
import { interfere } from './order.js';
import type { Search } from './search.js';
import { Selection } from './select.js';
import { Suspicions } from './suspicions.js';

/** Sends the tests that are worth keeping, and why a function has none. */
export async function writeTests(search: Search, judge: Judge, hunter: Hunter): Promise<void> {
  const { lab, catalog } = search;
  const findings: FoundTest[] = [];
  const suspicions = new Suspicions(search, judge);
  await suspicions.look();
  const selection = new Selection(search, judge, hunter, suspicions.distrusted);
  for (const chosen of await selection.run()) {
    const finding = await findingOf(chosen, search, judge, findings);
    if (!finding) continue;
    send({ kind: 'finding', finding: await withItsVariables(finding, lab) });
    findings.push(finding);
  }
  send({ kind: 'junk', goals: selection.junkGoals });
  lab.stateful ||= await interfere(lab, findings);
  const routes = [...catalog.routes.values(), ...catalog.retired];
  for (const { callee, flaw } of routes) {
    const file = lab.setup.functions[callee ?? -1]?.file;
    const works = routes.some((route) => route.callee === callee && route.works);
    if (file && flaw && !works) send({ kind: 'obstacle', file, callee, reason: flaw });
  }
}
