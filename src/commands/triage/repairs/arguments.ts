import type { Node } from 'oxc-parser';
import { literalOf } from '../../../requirements/expressions.js';
import { nodesIn, type ParsedSource, textOf } from '../../../source/ast.js';
import { nameIn } from '../../../source/surface.js';
import { objectOf } from '../../../test-code/style/code.js';
import type { DeclarationChange, Version } from './changed-code.js';

/** One value that a function takes: a parameter, or with `key` a property of one. */
interface ParameterSlot {
  name: string;
  index: number;
  key?: string;
  fallback?: string;
  optional: boolean;
}

/** Gives a call's arguments for the new signature, from those for the old. Undefined if they cannot be told. */
export type Reshape = (args: readonly Node[], print: (node: Node) => string) => string[] | undefined;

function slotsOf(version: Version, others: ReadonlySet<string>): ParameterSlot[] | undefined {
  const { callable, source } = version;
  if (!callable) return [];
  const slots: ParameterSlot[] = [];
  const parameters = callable.params.filter((each) => nameIn(each) !== 'this');
  for (const [index, written] of parameters.entries()) {
    const parameter = written.type === 'TSParameterProperty' ? written.parameter : written;
    const pattern = parameter.type === 'AssignmentPattern' ? parameter.left : parameter;
    if (pattern.type !== 'Identifier') {
      const keys = keysOf(pattern, source);
      if (!keys) return undefined;
      slots.push(...keys.map((key) => ({ ...key, index })));
      continue;
    }
    // It counts as an options object if the other version has parameters by the names that are read from it.
    const { name } = pattern;
    const keys = readFrom(name, callable, source);
    if (!others.has(name) && keys.some((key) => others.has(key.name))) {
      slots.push(...keys.map((key) => ({ ...key, index })));
      continue;
    }
    const fallback = defaultValueOf(parameter, source);
    slots.push({ name, index, fallback, optional: fallback !== undefined || Boolean(pattern.optional) });
  }
  return slots;
}

function defaultValueOf(node: Node, source: ParsedSource): string | undefined {
  return node.type === 'AssignmentPattern' ? textOf(source, node.right) : undefined;
}

function keysOf(pattern: Node, source: ParsedSource): Omit<ParameterSlot, 'index'>[] | undefined {
  if (pattern.type !== 'ObjectPattern') return undefined;
  return pattern.properties.flatMap((property) => {
    if (property.type !== 'Property') return [];
    const key = nameIn(property.key) ?? '';
    const fallback = defaultValueOf(property.value, source);
    return { name: key, key, fallback, optional: fallback !== undefined };
  });
}

/** A value that the head's function takes, and where the base's took it. */
interface SlotOrigin {
  slot: ParameterSlot;
  old: ParameterSlot | undefined;
}

function originsOf(olds: ParameterSlot[], news: ParameterSlot[]): SlotOrigin[] {
  const lacking = (slots: ParameterSlot[], others: ParameterSlot[]): ParameterSlot[] =>
    slots.filter(({ name }) => !others.some((other) => other.name === name));
  const lost = lacking(olds, news);
  const fresh = lacking(news, olds);
  const renamedFrom = (slot: ParameterSlot): ParameterSlot | undefined => {
    if (lost.length === fresh.length) return lost[fresh.indexOf(slot)];
    return lost.find(({ index, key }) => index === slot.index && !key && !slot.key);
  };
  return news.map((slot) => ({ slot, old: olds.find(({ name }) => name === slot.name) ?? renamedFrom(slot) }));
}

function keysAt(slots: ParameterSlot[], index: number): string {
  return slots
    .filter((slot) => slot.index === index)
    .map(({ key = '' }) => key)
    .sort()
    .join();
}

/** One argument of the new call. Undefined: it is left out. Null: there is no telling. */
function argumentFor(
  origins: SlotOrigin[],
  declaration: DeclarationChange,
  ...[args, print]: Parameters<Reshape>
): string | undefined | null {
  const entries: [string, string][] = [];
  for (const { slot, old } of origins) {
    let value = old && givenFor(old, args, print);
    if (value === null) return null;
    if (value === undefined && !slot.optional) {
      value = old ? old.fallback : formerValue(slot, declaration);
      if (value === undefined && !old) return null;
    }
    if (value !== undefined) entries.push([slot.key ?? '', value]);
  }
  const isObject = origins[0]?.slot.key !== undefined && entries.length > 0;
  return isObject ? objectOf(entries) : entries[0]?.[1];
}

/** The properties that a function reads from one of its parameters. */
function readFrom(parameter: string, callable: Node, source: ParsedSource): Omit<ParameterSlot, 'index'>[] {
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
function formerValue({ name }: ParameterSlot, { before, after }: DeclarationChange): string | undefined {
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
  { index, key }: ParameterSlot,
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
export function reshapeOf(declaration: DeclarationChange): Reshape | undefined {
  const { before, after } = declaration;
  const olds = slotsOf(before, namesIn(after));
  const news = slotsOf(after, namesIn(before));
  if (!olds || !news) return undefined;
  const allOrigins = originsOf(olds, news);

  return (args, print) => {
    if (args.some(({ type }) => type === 'SpreadElement')) return undefined;
    const result: (string | undefined)[] = [];
    for (const index of new Set(news.map((slot) => slot.index))) {
      const origins = allOrigins.filter(({ slot }) => slot.index === index);
      const oldIndex = origins[0]?.old?.index ?? -1;
      const oldArgument = args[oldIndex];
      // An object whose keys are as they were is passed on as it is written.
      const isIntact = origins.every(({ slot, old }) => old?.index === oldIndex && old.key === slot.key);
      if (oldArgument && isIntact && keysAt(olds, oldIndex) === keysAt(news, index)) {
        result[index] = print(oldArgument);
        continue;
      }
      const argument = argumentFor(origins, declaration, args, print);
      if (argument === null) return undefined;
      result[index] = argument;
    }
    const length = result.findLastIndex((value) => value !== undefined) + 1;
    return Array.from(result.slice(0, length), (value) => value ?? 'undefined');
  };
}
