// Reads the harness's report on a component, and picks what its test asserts.

import { z } from 'zod';
import { aspectSchema, type UserAction, userActionSchema } from '../../../../domain/search/page.js';
import type { StepOutcome, Value } from '../../../../domain/search/program.js';
import { FILLER } from '../../../../measure/mutation/value-mutations.js';
import { Unwritable } from '../../../../search/writing/script.js';
import { type AppTest, entriesOf, type Facts, itemsOf, literalOf } from '../app-test.js';
import type { PageClaim } from './page-code.js';

/** How many facts a test asserts beyond those that catch its mutants. */
const SALIENT = { first: 4, afterActions: 3 };
/** What a reader wants to see first. */
const ORDER = [
  'emitted',
  'empty',
  'text',
  'texts',
  'presence',
  'count',
  'disabled',
  'checked',
  'value',
  'title',
  'attribute',
  'focus',
];

/** Ranks beyond that order, which only put a claim later. */
const LATER = { fixedText: 4, absent: 20, styling: 40 };

function parsed<Shape>(schema: z.ZodType<Shape>, json: unknown): Shape {
  try {
    return schema.parse(JSON.parse(String(json)));
  } catch {
    throw new Unwritable('shows something else each time that it runs');
  }
}

function factsOf({ value }: StepOutcome): Facts {
  return new Map(
    itemsOf(value)
      .slice(2)
      .flatMap((sheet) => [...entriesOf(sheet)])
      .filter(([, fact]) => fact.kind === 'literal'),
  );
}

export const notesOf = ({ outcome }: AppTest): Map<string, Value> => entriesOf(itemsOf(outcome.value)[1]);

const actionsOf = (test: AppTest): UserAction[] =>
  itemsOf(notesOf(test).get('actions')).map((action) => parsed(userActionSchema, literalOf(action)));

/** That a field takes what is typed needs no test of its own, where another test goes on to use it. */
function isOnlyTyping(test: AppTest, all: readonly AppTest[], claims: readonly PageClaim[]): boolean {
  const [action, ...more] = actionsOf(test);
  const typesThere = ({ event, query }: UserAction): boolean =>
    event === 'type' && JSON.stringify(query) === JSON.stringify(action?.query);
  const isBare =
    more.length === 0 &&
    claims.every(({ of }) => of === 'value') &&
    test.script.finding.observation.calls.every(({ count }) => count === 0);
  return action?.event === 'type' && isBare && all.some((other) => actionsOf(other).slice(0, -1).some(typesThere));
}

function claimOf(key: string, facts: Facts): PageClaim {
  const aspect = parsed(aspectSchema, key);
  const query = JSON.stringify(aspect.query);
  const value = literalOf(facts.get(key)) as PageClaim['value'];
  if (aspect.of === 'texts' && value !== undefined) parsed(z.array(z.string()), value);
  if (aspect.of === 'emitted' && typeof value === 'string') parsed(z.array(z.array(z.json())), value);
  if (aspect.of === 'count' && value !== undefined) parsed(z.int(), value);
  const isOptional = /^(disabled|focus|attribute)$/.test(aspect.of);
  return {
    ...aspect,
    value,
    exists: facts.has(key) || (isOptional && [...facts.keys()].some((other) => other.includes(query))),
  };
}

function chooseClaims(test: AppTest, all: readonly AppTest[], hasActions: boolean): PageClaim[] {
  const facts = factsOf(test.outcome);
  const others = all.filter((other) => other !== test).map(({ outcome }) => factsOf(outcome));
  const differsIn = (other: Facts, key: string): boolean => literalOf(other.get(key)) !== literalOf(facts.get(key));
  const isDetail = ({ attribute = '' }: PageClaim): boolean => /^(class|style|data-)/.test(attribute);
  const rank = (key: string): number | undefined => {
    // No reader knows why a mutant's own text should be absent.
    if (key.includes(FILLER)) return undefined;
    const claim = claimOf(key, facts);
    if (claim.value === undefined && (claim.of === 'empty' || (claim.query?.nth !== undefined && !claim.exists)))
      return undefined;
    // Styling is asserted only where it depends on something.
    const varies = others.some((other) => differsIn(other, key) && claimOf(key, other).exists);
    if (isDetail(claim) && !(claim.exists && varies)) return undefined;
    const said = claim.of === 'text' ? claim.value : (claim.query?.name ?? claim.query?.match);
    // What the component works out says more than what stands in its source.
    const isFixed = typeof said === 'string' && test.appFile.source.text.includes(said);
    return (
      ORDER.indexOf(claim.of) +
      (isFixed && test === all[0] ? LATER.fixedText : 0) +
      (claim.exists ? 0 : LATER.absent) +
      (isDetail(claim) ? LATER.styling : 0)
    );
  };
  const best = (keys: Iterable<string>, count: number): string[] =>
    [...keys]
      .filter((key) => rank(key) !== undefined)
      .sort((one, other) => (rank(one) ?? 0) - (rank(other) ?? 0))
      .slice(0, count);

  const plainest = factsOf(all[0]?.outcome ?? {});
  const changed = itemsOf(notesOf(test).get('changed')).flatMap((key) =>
    key.kind === 'literal' ? [String(key.value)] : [],
  );
  const unlikePlainest = [...new Set([...facts.keys(), ...plainest.keys()])].filter((key) => differsIn(plainest, key));
  const atFirstSight = test === all[0] ? best(facts.keys(), SALIENT.first) : [];
  const wanted = hasActions ? best(changed, SALIENT.afterActions) : atFirstSight;
  const keys = test.choose(factsOf, wanted, (key) =>
    rank(key) === undefined ? undefined : (rank(key) ?? 0) + (unlikePlainest.includes(key) ? 0 : 0.5),
  );
  const assertsCalls = test.script.finding.observation.calls.length > 0;
  if (keys.length === 0 && !assertsCalls)
    keys.push(...[...best(unlikePlainest, 1), ...best(facts.keys(), 1)].slice(0, 1));
  return keys.map((key) => claimOf(key, facts));
}

/** What a component's test does and asserts. Undefined if its page shows nonsense, or it only types. */
export function stepsOf(
  test: AppTest,
  all: readonly AppTest[],
): { actions: UserAction[]; claims: PageClaim[] } | undefined {
  const [nonsense] = itemsOf(test.outcome.value);
  if (literalOf(nonsense)) return undefined;
  const actions = actionsOf(test);
  const claims = chooseClaims(test, all, actions.length > 0);
  return isOnlyTyping(test, all, claims) ? undefined : { actions, claims };
}
