// Turns observed values into assertions.

import type { Entry, Observation, Value } from '../../domain/search/program.js';
import { decimalsFor, says } from '../../probe/search/compare.js';
import { READER } from '../../probe/search/platform.js';
import { isExact } from '../../probe/search/values.js';
import { objectOf, operand } from '../../test-code/style/code.js';
import { printMember, printPrimitive } from '../print.js';
import type { Script } from './script.js';

/** Accessors and indexes, which a match on own properties would miss. */
const READ_ALONE = new RegExp(`^(length|size|message|href|status|url|method|aborted|value|\\d+)$|^${READER}`);

const isInexactNumber = (value: Value): boolean => value.kind === 'literal' && decimalsFor(value.value) !== undefined;

function partsOf(value: Value): Entry[] {
  if (value.kind !== 'array')
    return 'entries' in value ? value.entries.filter(([, part]) => says(part) || isTyped(part)) : [];
  const items = value.items.map((item, index): Entry => [String(index), item]);
  return [['length', { kind: 'literal', value: items.length }], ...items.filter(([, item]) => says(item))];
}

const isTyped = (value: Value): boolean =>
  value.kind === 'opaque' && (value.type === 'string' || value.type === 'number');

/** How many times the assertions for a value name it. */
export function mentionsOf(value: Value): number {
  return isExact(value) || value.kind === 'opaque' ? 1 : partsOf(value).length;
}

/** With `mayBeMissing`, the types allow for no value, so its members are read with `?.`. */
export function expectValue(script: Script, actual: string, value: Value, mayBeMissing: boolean): string[] {
  const { assert, typescript } = script.style;
  if (value.kind === 'literal') {
    const decimals = decimalsFor(value.value);
    if (decimals === undefined) return [assert.same(actual, script.print(value))];
    const rounded = Number(Number(value.value).toFixed(decimals + 1));
    return [assert.closeTo(actual, printPrimitive(rounded), decimals)];
  }
  if (value.kind === 'result') return [assert.same(actual, script.print(value))];
  if (value.kind === 'opaque')
    return value.type ? [assert.same(`typeof ${operand(actual)}`, printPrimitive(value.type))] : [];
  if (isExact(value)) return [assert.equal(actual, script.print(value))];
  const parts = partsOf(value);
  // A body can be read only once.
  if (parts.length > 1 && /^await .*\.json\(\)$/.test(actual))
    return expectValue(script, script.declare('body', actual), value, false);
  const simple = parts.filter(([key, part]) => isExact(part) && !isInexactNumber(part) && !READ_ALONE.test(key));
  const together = script.style.conventions.assertions === 'expect' && (simple.length > 1 || typescript) ? simple : [];
  const alone = parts.filter((part) => !together.includes(part));
  const matched = together.map(([key, part]) => [key, script.print(part)] as const);
  return [
    ...(matched.length > 0 ? [`expect(${actual}).toMatchObject(${objectOf(matched)});`] : []),
    ...alone.flatMap(([key, part]) =>
      expectValue(script, printMember(actual, key, typescript && mayBeMissing), part, true),
    ),
  ];
}

export function expectCalls(script: Script, { fake, count, args, uncounted }: Observation['calls'][number]): string[] {
  const { doubles } = script.style;
  const spy = script.spies.get(fake);
  if (spy === undefined) return [];
  if (script.sharedSpies.has(fake)) {
    const known = args.filter((call) => call.every(isExact)).map((call) => call.map((value) => script.print(value)));
    return [...new Set(known.map((call) => doubles.calledWith(spy, call)))];
  }
  const checks = args.flatMap((call, index) => {
    if (call.length === 0) return [];
    if (call.every(isExact))
      return [
        doubles.calledWith(
          spy,
          call.map((value) => script.print(value)),
          count === 1 ? undefined : index,
        ),
      ];
    return call.flatMap((value, at) =>
      says(value) ? expectValue(script, doubles.argument(spy, index, at), value, true) : [],
    );
  });
  return uncounted && checks.length > 0 ? checks : [doubles.calledTimes(spy, count), ...checks];
}
