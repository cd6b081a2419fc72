import type { FoundTest, Observation, Program, Reply, Value } from '../../domain/search/program.js';
import { says } from './compare.js';
import { Draft } from './draft.js';
import { type Chosen, type Examined, isCaught, type Judge } from './judge.js';
import type { Route } from './route.js';
import type { Search } from './search.js';
import { isOnlyMethods, isUndefined, originOf, usedSteps, visitProgram } from './values.js';

/** The step that calls the function which the test was chosen for, or else the last one that does something. */
function focusOf(
  { program, run }: Examined,
  routes: readonly (Route | undefined)[],
  chosen: Chosen,
  outer?: number,
): number {
  const { steps } = program;
  const gainsAt = (position: number): boolean =>
    run.goals.slice(run.marks[position], run.marks[position + 1]).some((goal) => chosen.gains.includes(goal));
  const callOf = (owner: number | undefined): number =>
    routes.findLastIndex((route) => !!route && route.callee === owner);
  // A callback inside a function belongs to that function's test.
  const direct = callOf(chosen.owner) === -1 && outer !== undefined ? callOf(outer) : callOf(chosen.owner);
  let focus = steps.findLastIndex(({ action }) => action !== 'wait');
  if (run.threw) return focus;
  while (focus > 0 && focus !== direct && (steps[focus]?.action === 'wait' || routes[focus]?.observes)) {
    if (direct === -1 && gainsAt(focus) && routes[focus]?.parameters.length) break;
    focus--;
  }
  return routes[focus] && (focus === direct || steps[focus]?.action !== 'new')
    ? focus
    : steps.findLastIndex(({ action }) => action !== 'wait');
}

const isInformative = ({ value }: Reply): boolean =>
  !isOnlyMethods(value) && (!isUndefined(value) || value.field?.shape.kind !== 'void');

/** Leaves out assertions that neither are the test's point nor catch a mutant. */
function trimmed(
  program: Program,
  full: Observation,
  focus: number,
  mutated: readonly (Observation | string)[],
  { answers, isFirst }: { answers: boolean; isFirst: boolean },
): Observation {
  const caught = mutated.filter((each) => isCaught(full, each));
  let kept = full;
  const drop = (smaller: Observation): void => {
    if (caught.every((each) => isCaught(smaller, each))) kept = smaller;
  };
  const blank = (position: number): void =>
    drop({
      ...kept,
      outcomes: kept.outcomes.map((outcome, at) => (at === position ? { ...outcome, value: undefined } : outcome)),
    });
  for (let position = 0; position < focus; position++) blank(position);
  const focusId = program.steps[focus]?.id;
  for (const change of full.changed) {
    if (change.step !== focusId) drop({ ...kept, changed: kept.changed.filter((other) => other !== change) });
  }
  // What a collaborator is told to do is behavior. What it is asked needs checking only once for each function.
  const asked = new Set<number>();
  visitProgram(program, (value) => {
    if (value.kind === 'fake' && value.replies.some(isInformative)) asked.add(value.id);
  });
  const isAnswer = (value: Value | undefined): boolean => !!value && says(value) && (answers || !isUndefined(value));
  for (const calls of full.calls) {
    const isTelling = calls.count > 0 && calls.count <= 2 && calls.args.flat().some(says);
    const isOnlyCheck =
      kept.calls.length === 1 &&
      calls.count > 0 &&
      !kept.outcomes.some((outcome) => outcome.error || isAnswer(outcome.value));
    const isWorthKeeping =
      isOnlyCheck ||
      (isTelling && kept.calls.filter(({ count }) => count > 0).length <= 4 && (isFirst || !asked.has(calls.fake)));
    if (!isWorthKeeping) drop({ ...kept, calls: kept.calls.filter((other) => other !== calls) });
    if (isTelling && calls.count === 1)
      drop({ ...kept, calls: kept.calls.map((other) => (other === calls ? { ...calls, uncounted: true } : other)) });
  }
  const { value } = kept.outcomes[focus] ?? {};
  const saysMore =
    kept.calls.length + kept.changed.length > 0 ||
    kept.outcomes.slice(focus + 1).some((later) => says(later.value) || later.error);
  const isUsed = program.steps.some((step) => focusId !== undefined && usedSteps(step).includes(focusId));
  const callsBack = program.steps[focus]?.args.some(
    (each) =>
      each.kind === 'fake' &&
      !asked.has(each.id) &&
      kept.calls.some(({ fake, count }) => fake === each.id && count > 0),
  );
  const isVoid = value?.kind === 'literal' && value.value === undefined && (!answers || callsBack);
  if (saysMore && (isVoid || isUsed || !says(value) || value?.kind === 'result')) blank(focus);
  return kept;
}

/** Whether an earlier call of the same function is still at work while this one is awaited, so that their branches mix. */
async function overlaps(
  { program, observation }: Examined,
  callees: FoundTest['callees'],
  focus: number,
  { scout }: Search,
): Promise<boolean> {
  if (!observation.outcomes[focus]?.awaited || !callees.slice(0, focus).includes(callees[focus])) return false;
  const earlier = new Draft({ program: { ...program, steps: program.steps.slice(0, focus) }, tags: new Map() });
  return (await scout.run(earlier))?.run.unfinished ?? false;
}

/** A chosen test as the host gets it. Undefined if it does not hold in every time zone. */
export async function findingOf(
  chosen: Chosen,
  search: Search,
  judge: Judge,
  earlier: readonly FoundTest[],
): Promise<FoundTest | undefined> {
  const { functions, goals, harness } = search.lab.setup;
  const test = await judge.inEveryZone(chosen.test);
  if (!test) return undefined;
  const { program, run } = test;
  const tags = (await search.scout.run(new Draft({ program, tags: new Map() })))?.specimen.tags ?? new Map();
  const routes = program.steps.map((step) => search.catalog.routeOf(step, tags));
  const focus = focusOf(test, routes, chosen, functions[chosen.owner]?.parent);
  const origin = originOf(program, program.steps[focus])?.file;
  const subject = origin === search.lab.setup.setUpFile ? search.lab.setup.entries[0] : origin;
  if (subject === undefined) return undefined;
  const mutated: (Observation | string)[] = [];
  for (const id of chosen.kills) mutated.push(await judge.underMutant(test, id));
  const callees = routes.map((route) => route?.callee);
  const callee = callees[focus];
  const entered = run.goals.flatMap((goal) => (goals[goal]?.entry ? [goals[goal].owner] : []));
  return {
    ...{ program, focus, callee, subject, gains: chosen.gains, kills: chosen.kills },
    observation: harness
      ? test.observation
      : trimmed(program, test.observation, focus, mutated, {
          answers: functions[callee ?? -1]?.answers ?? true,
          isFirst: !earlier.some(
            (other) =>
              other.callee === callee &&
              other.observation.calls.length >= test.observation.calls.filter(({ count }) => count > 0).length,
          ),
        }),
    mutated: harness ? mutated : undefined,
    callees,
    called: test.observation.calls.flatMap(({ fake, count }) => (count > 0 ? [fake] : [])),
    path: (await overlaps(test, callees, focus, search)) ? [] : run.goals.slice(run.marks[focus], run.marks[focus + 1]),
    functions: [...new Set(entered)],
  };
}
