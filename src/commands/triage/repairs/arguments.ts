import type { Node } from 'oxc-parser';
import { literalOf } from '../../../requirements/expressions.js';
import { nodesIn, type ParsedSource, textOf } from '../../../source/ast.js';
import { nameIn } from '../../../source/surface.js';
import { objectOf } from '../../../test-code/style/code.js';
import type { Succession, Version } from './changed-code.js';

/** One value that a function takes: a parameter, or with `key` a property of one. */
interface Slot {
  name: string;
  index: number;
  key?: string;
  fallback?: string;
  optional: boolean;
}

/** Gives a call's arguments for the new signature, from those for the old. Undefined if they cannot be told. */
export type Reshape = (args: readonly Node[], print: (node: Node) => string) => string[] | undefined;

function slotsOf({ callable, source }: Version, others: ReadonlySet<string>): Slot[] | undefined {
  const slots: Slot[] = [];
  for (const [index, written] of (callable?.params ?? []).filter((each) => nameIn(each) !== 'this').entries()) {
    const parameter = written.type === 'TSParameterProperty' ? written.parameter : written;
    const pattern = parameter.type === 'AssignmentPattern' ? parameter.left : parameter;
    const fallback = parameter.type === 'AssignmentPattern' ? textOf(source, parameter.right) : undefined;
    const properties = pattern.type === 'Identifier' ? undefined : keysOf(pattern, source);
    if (pattern.type !== 'Identifier' && !properties) return undefined;
    const name = nameIn(pattern) ?? '';
    const keys = properties ?? (others.has(name) ? [] : readFrom(name, callable as Node, source));
    if (properties || keys.some((key) => others.has(key.name))) slots.push(...keys.map((key) => ({ ...key, index })));
    else
      slots.push({
        name,
        index,
        fallback,
        optional: fallback !== undefined || ('optional' in pattern && Boolean(pattern.optional)),
      });
  }
  return slots;
}

function keysOf(pattern: Node, source: ParsedSource): Omit<Slot, 'index'>[] | undefined {
  if (pattern.type !== 'ObjectPattern') return undefined;
  return pattern.properties.flatMap((property) => {
    if (property.type !== 'Property') return [];
    const key = nameIn(property.key) ?? '';
    const fallback = property.value.type === 'AssignmentPattern' ? textOf(source, property.value.right) : undefined;
    return { name: key, key, fallback, optional: fallback !== undefined };
  });
}

/** The properties that a function reads from one of its parameters. */
function readFrom(parameter: string, callable: Node, source: ParsedSource): Omit<Slot, 'index'>[] {
  const taken = nodesIn(callable, 'VariableDeclarator').flatMap(
    ({ id, init }) => (nameIn(init) === parameter && keysOf(id, source)) || [],
  );
  const read = nodesIn(callable, 'MemberExpression').flatMap(({ object, property, computed }) =>
    nameIn(object) === parameter && !computed ? (nameIn(property) ?? []) : [],
  );
  const keys = [...read.map((key) => ({ name: key, key, optional: true })), ...taken];
  return [...new Map(keys.map((key) => [key.name, key])).values()];
}

const namesIn = ({ callable }: Version): Set<string> =>
  new Set(callable?.params.flatMap((parameter) => nodesIn(parameter, 'Identifier').map(({ name }) => name)));

/** The value that the base had built in where the head asks for a parameter. */
function formerValue({ name }: Slot, { before, after }: Succession): string | undefined {
  const plain = (word = ''): string => word.replaceAll('_', '').toLowerCase();
  const constant = nodesIn(before.source.program, 'VariableDeclarator').find(
    ({ id, init }) => plain(nameIn(id)).endsWith(plain(name)) && literalOf(init),
  );
  if (constant?.init) return textOf(before.source, constant.init);
  const [had = [], has = []] = [before, after].map(({ node, source }) =>
    nodesIn(node, 'Literal').map((literal) => textOf(source, literal)),
  );
  const lost = new Set(had.filter((literal) => !has.includes(literal)));
  return lost.size === 1 ? [...lost][0] : undefined;
}

function givenFor(
  { index, key }: Slot,
  args: readonly Node[],
  print: (node: Node) => string,
): string | undefined | null {
  const argument = args[index];
  if (!argument || key === undefined) return argument && print(argument);
  if (argument.type !== 'ObjectExpression' || argument.properties.some(({ type }) => type !== 'Property')) return null;
  for (const property of argument.properties)
    if (property.type === 'Property' && nameIn(property.key) === key)
      return property.method ? null : print(property.value);
  return undefined;
}

/** How calls must change to mean what they meant. Undefined if they need not, or if there is no telling how. */
export function reshapeOf(succession: Succession): Reshape | undefined {
  const { before, after } = succession;
  const [olds, news] = [slotsOf(before, namesIn(after)), slotsOf(after, namesIn(before))];
  if (!olds || !news) return undefined;
  const lacking = (slots: Slot[], others: Slot[]): Slot[] =>
    slots.filter(({ name }) => !others.some((other) => other.name === name));
  const [lost, fresh] = [lacking(olds, news), lacking(news, olds)];
  const sources = news.map((slot) => {
    const renamed =
      lost.length === fresh.length
        ? lost[fresh.indexOf(slot)]
        : lost.find(({ index, key }) => index === slot.index && !key && !slot.key);
    return { slot, old: olds.find(({ name }) => name === slot.name) ?? renamed };
  });
  const layoutOf = (slots: Slot[], index: number): string =>
    slots
      .flatMap((slot) => (slot.index === index ? (slot.key ?? '') : []))
      .sort()
      .join();

  return (args, print) => {
    if (args.some(({ type }) => type === 'SpreadElement')) return undefined;
    const result: (string | undefined)[] = [];
    for (const index of new Set(news.map((slot) => slot.index))) {
      const own = sources.filter(({ slot }) => slot.index === index);
      const from = own[0]?.old?.index ?? -1;
      const whole = args[from];
      // An object whose keys are as they were is passed on as it is written.
      const isIntact = own.every(({ slot, old }) => old?.index === from && old.key === slot.key);
      if (whole && isIntact && layoutOf(olds, from) === layoutOf(news, index)) {
        result[index] = print(whole);
        continue;
      }
      const entries: [string | undefined, string][] = [];
      for (const { slot, old } of own) {
        const given = old && givenFor(old, args, print);
        const value = given ?? (slot.optional ? undefined : old ? old.fallback : formerValue(slot, succession));
        if (given === null || (value === undefined && !old && !slot.optional)) return undefined;
        if (value !== undefined) entries.push([slot.key, value]);
      }
      const isObject = own[0]?.slot.key !== undefined && entries.length > 0;
      result[index] = isObject ? objectOf(entries.map(([key, value]) => [key ?? '', value])) : entries[0]?.[1];
    }
    return Array.from(
      result.slice(0, result.findLastIndex((value) => value !== undefined) + 1),
      (value) => value ?? 'undefined',
    );
  };
}
