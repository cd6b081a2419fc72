// How hard a program is to read and to believe. Of the programs that do one job, the cheapest becomes the test.
import type { Program, Value } from '../../domain/search/program.js';
import type { Field } from '../../domain/search/shape.js';
import type { Run } from './execute.js';
import { isOfShape, shapeOf } from './fields.js';
import { isCallback, isCount, isFiller, typicalNumbers, typicalTexts } from './typical.js';
import { childrenOf, isAscending, usedSteps, visitProgram } from './values.js';

const STEP = 3;
const MISFIT = 6;
const MISSING = 3;
const NONSENSE = 8;
const THROWS = 12;
const UNUSED = 24;

function numberCost(value: number, field: Field | undefined): number {
  if (typicalNumbers(field).includes(value)) return 1;
  if (!Number.isFinite(value)) return STEP * 4;
  const digits = String(Math.abs(value)).replace(/\.|0+$/g, '').length;
  // Zero and one hide faults in arithmetic. Zero and below cost more than a step that would make them needless.
  const plain = value <= 0 ? STEP * 2 : value === 1 ? 0.4 : 0;
  return (
    1.1 +
    plain +
    digits * 0.2 +
    (value < 0 ? 0.6 : 0) +
    (Number.isInteger(value) ? 0 : isCount(field) ? MISFIT - 1 : 0.3) +
    (Math.abs(value) > 99 ? 0.2 : 0)
  );
}

function textCost(text: string, field: Field | undefined): number {
  const rank = typicalTexts(field).indexOf(text);
  if (rank !== -1) return 1 + rank * 0.01;
  if (text === '') return STEP + 1.5;
  if (isFiller(text)) return 2 + text.length * 0.01;
  const unusual = text.replace(/[\w ]/g, '').length;
  // Text that is cut down to its punctuation is short, but like nothing that a user would pass.
  const isStump = /^[^\w/#<{[$.-]|[=:,;&@]$/.test(text) || !/[a-z\d]/i.test(text);
  return field?.samples?.includes(text) && !isStump
    ? 1.3
    : 1.6 + text.length * 0.06 + unusual * 0.1 + (isStump ? 1 : 0);
}

function ownCost(value: Value): number {
  switch (value.kind) {
    case 'literal':
      if (typeof value.value === 'number') return numberCost(value.value, value.field);
      if (typeof value.value === 'string') return textCost(value.value, value.field);
      return typeof value.value === 'boolean' ? 1.4 : value.field?.shape.kind === 'void' ? 0 : 2;
    case 'array':
      // With fewer than two items, a loop's faults do not show.
      return value.items.length < 2 ? 3 * (2 - value.items.length) + 0.5 : 0.5;
    case 'fake':
      return value.replies.reduce((sum, { how }) => sum + (how === 'throws' || how === 'rejects' ? 3 : 1), 1);
    case 'result':
      return value.field?.shape.kind === 'unknown' || isCallback(value.field) ? STEP : 1.2;
    case 'lambda':
      return value.name === 'always' || value.name === 'never' || value.name === 'identity' ? 2.2 : 1.8;
    default:
      return 1.2;
  }
}

function isMisfit(value: Value): boolean {
  const { field } = value;
  if (field?.sorted && !isAscending(value)) return true;
  const isExpected =
    value.kind === 'literal' && (value.value === undefined ? field?.optional : field?.samples?.includes(value.value));
  return !!field && !isExpected && !isOfShape(value, field.shape);
}

function valueCost(value: Value, numbers: Set<unknown>): number {
  let cost = ownCost(value) + (isMisfit(value) ? MISFIT : 0);
  if (value.kind === 'literal' && typeof value.value !== 'boolean') {
    // Equal values hide a mix-up between them.
    if (numbers.has(value.value)) cost += 0.25;
    numbers.add(value.value);
  }
  const shape = value.kind === 'object' ? shapeOf(value) : undefined;
  for (const { name, optional } of shape?.kind === 'object' && 'entries' in value ? shape.fields : []) {
    if (!optional && 'entries' in value && !value.entries.some(([key]) => key === name)) cost += MISSING;
  }
  for (const [key, { kind, field }] of 'entries' in value ? value.entries : []) {
    // A function that the code made is short to write, but no stand-in for a collaborator's method.
    if (kind === 'result' && field?.shape.kind === 'function' && !field.optional) cost += UNUSED;
    if (kind === 'lambda' && !/compar|cmp|sort|filter|map|predicate|transform/i.test(key)) cost += MISSING;
  }
  const children = childrenOf(value);
  for (const child of children) cost += valueCost(child, numbers);
  if (value.kind === 'array' && children.some((child) => sortOf(child) !== sortOf(children[0]))) cost += 3;
  return cost;
}

const sortOf = (value: Value | undefined): unknown => (value?.kind === 'literal' ? typeof value.value : value?.kind);

function isNonsense(result: unknown, depth: number): boolean {
  if (typeof result === 'string') return /undefined|null\b|NaN|\[object |=>|function ?\w*\(/.test(result);
  if (typeof result !== 'object' || result === null || depth === 0) return Number.isNaN(result);
  if (Array.isArray(result) && result.length > 0 && result[0] === undefined) return true;
  const keys = Array.isArray(result)
    ? ['0', '1', '2']
    : ArrayBuffer.isView(result)
      ? []
      : Object.keys(result).slice(0, 8);
  return keys.some((key) => isNonsense(Object.getOwnPropertyDescriptor(result, key)?.value, depth - 1));
}

/** An empty list, alone or as a part of a plain object, shows little of how lists are filled. */
function isEmptyAnswer(result: unknown): boolean {
  const isPlain = typeof result === 'object' && result !== null && Object.getPrototypeOf(result) === Object.prototype;
  const parts = isPlain ? Object.values(Object.getOwnPropertyDescriptors(result)).map(({ value }) => value) : [result];
  const lists = parts.filter(Array.isArray);
  return lists.length > 0 && lists.every((list) => list.length === 0);
}

/** Whether a user would never make these calls, going by the inputs' shapes and by what came of them. */
export function isOdd(program: Program, { results, stumbled }: Pick<Run, 'results' | 'stumbled'>): boolean {
  let misfits = program.steps.some(({ arity = 0, args }) => args.length < arity);
  visitProgram(program, (value) => {
    misfits ||= isMisfit(value);
  });
  return misfits || stumbled || results.some((result) => isNonsense(result, 2));
}

/** Whether an input is empty, so that most of the code has nothing to work on. */
export function isDegenerate(program: Program): boolean {
  let isEmpty = false;
  visitProgram(program, (value) => {
    isEmpty ||= value.kind === 'array' ? value.items.length === 0 : value.kind === 'literal' && value.value === '';
  });
  return isEmpty;
}

/** An answer such as NaN, or an accident that the code caught, shows that the input made no sense. */
export function costOf(
  program: Program,
  { results = [], told = [], stumbled, threw }: Partial<Pick<Run, 'results' | 'told' | 'stumbled' | 'threw'>> = {},
): number {
  const numbers = new Set<unknown>();
  let cost = program.steps.length * STEP;
  for (const step of program.steps) for (const argument of step.args) cost += valueCost(argument, numbers);
  for (const { arity = 0, args } of program.steps) cost += Math.max(arity - args.length, 0) * (MISFIT + 4);
  // Nothing can be asserted of a function, and little of an object that is never used.
  const isUnused =
    typeof results[program.steps.length - 1] === 'function' ||
    (program.steps.at(-1)?.action === 'new' && results.length === program.steps.length);
  if (isUnused) cost += program.steps.at(-1)?.action === 'new' ? UNUSED / 3 : UNUSED;
  const used = new Set(program.steps.flatMap(usedSteps));
  for (const [position, { id, on }] of program.steps.slice(0, -1).entries())
    if (on.kind === 'export' && !used.has(id) && typeof results[position] === 'function') cost += UNUSED;
  for (const [, value] of program.world) cost += valueCost(value, numbers);
  // What a call that ends well can show should not be left to one that throws.
  if (threw) cost += THROWS;
  const isUnanswered =
    program.steps.at(-1)?.observes && results.length === program.steps.length && results.at(-1) === undefined;
  if (isUnanswered) cost += NONSENSE;
  if (!threw && isEmptyAnswer(results.at(-1))) cost += STEP;
  return cost + (stumbled ? UNUSED : 0) + ([...results, ...told].some((each) => isNonsense(each, 2)) ? NONSENSE : 0);
}
