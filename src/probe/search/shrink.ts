import type { Program, Value } from '../../domain/search/program.js';
import { costOf } from './cost.js';
import { Draft } from './draft.js';
import { isFree, shapeOf } from './fields.js';
import type { Generator } from './generate.js';
import { withinRange } from './scalars.js';
import { SHORTEST_FILLER, typicalNumbers, typicalTexts } from './typical.js';
import { copy, copyProgram, literal, slotsOf, withoutSteps } from './values.js';

const MOST_ATTEMPTS = 250;

function simplerNumbers(number: number, value: Value): number[] {
  const rounded = [Number(number.toPrecision(1)), Number(number.toPrecision(2)), Math.round(number), Math.abs(number)];
  const all = [
    ...typicalNumbers(value.field),
    ...rounded,
    10,
    20,
    100,
    1000,
    1,
    0,
    -2,
    -1,
    0.5,
    Math.trunc(number / 2),
  ];
  return all.map((each) => withinRange(each, value.field));
}

function simplerTexts(text: string, value: Value): string[] {
  const half = Math.ceil(text.length / 2);
  const cuts = [text.slice(0, half), text.slice(half), text.trim(), `a${text}`, `${text}b`, `a${text}b`];
  for (let at = 0; at < Math.min(text.length, 24); at++) cuts.push(text.slice(0, at) + text.slice(at + 1));
  const samples = (value.field?.samples ?? []).filter((sample) => typeof sample === 'string').slice(0, 4);
  // Where only its length matters, a reader should see that.
  const filler = text.length >= SHORTEST_FILLER ? ['a'.repeat(text.length)] : [];
  return [...typicalTexts(value.field), ...samples, ...filler, ...cuts];
}

const without = <Item>(items: readonly Item[]): Item[][] => items.map((_, index) => items.toSpliced(index, 1));

/** Halves, quarters and so on down to single items, so that many can go in few tries. */
function partsOf<Item>(items: readonly Item[]): Item[][] {
  if (items.length < 4) return items.map((item) => [item]);
  const halves = [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
  return [...halves, ...halves.flatMap(partsOf)];
}

function simplerValues(value: Value, generator: Generator): Value[] {
  const { field } = value;
  const options: Value[] = [];
  if (field && field.shape.kind !== 'function') {
    const draft = new Draft();
    generator.plain = true;
    const plain = generator.value(field, draft, 1);
    generator.plain = false;
    if (draft.program.steps.length === 0) options.push(plain);
  }
  if (value.kind === 'literal' && isFree(value)) {
    if (typeof value.value === 'number') options.push(...simplerNumbers(value.value, value).map(literal));
    if (typeof value.value === 'string') options.push(...simplerTexts(value.value, value).map(literal));
  } else if (value.kind === 'array' && shapeOf(value)?.kind !== 'tuple' && value.items.length > 1) {
    const halves = [value.items.slice(0, value.items.length >> 1), value.items.slice(value.items.length >> 1)];
    options.push(...[...halves, ...without(value.items)].map((items) => ({ ...value, items })));
  } else if (value.kind === 'object') {
    const isRecord = shapeOf(value)?.kind === 'record' || !field || field.loose;
    const spare = value.entries.filter(
      ([, item]) => isRecord || item.field?.optional || item.field?.loose || value.partOf,
    );
    for (const gone of partsOf(spare))
      options.push({ ...value, entries: value.entries.filter((entry) => !gone.includes(entry)) });
  } else if (value.kind === 'made' && value.action === 'merge') {
    options.push(...value.items.slice(0, 1));
  } else if (value.kind === 'built-in' && value.type === 'Error') {
    options.push({ ...value, items: value.items.slice(0, 1) });
  } else if (value.kind === 'fake' && (value.replies.length > 1 || field?.loose || field?.optional)) {
    options.push(...without(value.replies).map((replies) => ({ ...value, replies })));
  }
  return options.map((option) => ({ ...option, field }));
}

/** For each place in a program, the simpler programs that differ there. Steps come first, since they save most. */
function simplerAt(program: Program, place: number, generator: Generator): Program[] | undefined {
  const { steps } = program;
  const step = steps[steps.length - 1 - place];
  if (step) {
    const last = step.args.at(-1)?.field;
    const shorter = steps.map((each) => (each === step ? { ...step, args: step.args.slice(0, -1) } : each));
    const options = [
      withoutSteps(steps, (each) => each === step),
      ...(last?.optional || last?.rest || last?.loose ? [shorter] : []),
    ];
    if (step.on.kind === 'result' && steps.length > 2) {
      // A link of a chain goes, and the calls after it move to its receiver.
      const relink = (on: Value): Value => (on.kind === 'result' && on.step === step.id ? step.on : on);
      options.push(
        withoutSteps(
          steps.map((each) => ({ ...each, on: relink(each.on) })),
          (each) => each.id === step.id,
        ),
      );
    }
    return options.filter((each) => each.length > 0).map((each) => copyProgram({ ...program, steps: each }));
  }
  const index = place - steps.length;
  const slot = slotsOf(program)[index];
  if (!slot) return undefined;
  const options = simplerValues(slot.value, generator).map((value) => {
    const variant = copyProgram(program);
    slotsOf(variant)[index]?.set(copy(value));
    return variant;
  });
  const { value: old } = slot;
  if (old.kind !== 'literal' || Object(old.value) === old.value) return options;
  // A key that is stored and then looked up must change in both places at once.
  const isTwin = ({ value }: { value: Value }): boolean =>
    value.kind === 'literal' && value.value === old.value && isFree(value) && !value.field?.range;
  const together = slotsOf(program).filter(isTwin).length < 2 ? [] : simplerValues(old, generator).slice(0, 4);
  for (const value of together) {
    const variant = copyProgram(program);
    for (const each of slotsOf(variant).filter(isTwin)) each.set({ ...copy(value), field: each.value.field });
    if (value.kind === 'literal') options.push(variant);
  }
  return options;
}

/** The simplest program near `start` that `check` accepts. `check` gives its own view of a program that it accepts. */
export async function shrink<Checked extends { program: Program; cost: number }>(
  start: Checked,
  generator: Generator,
  check: (program: Program) => Promise<Checked | undefined>,
  effort = 1,
): Promise<Checked> {
  let [best, left, improved] = [start, MOST_ATTEMPTS * effort, true];
  for (let pass = 0; pass < 3 && improved; pass++) {
    improved = false;
    for (let place = 0; left > 0; place++) {
      const options = simplerAt(best.program, place, generator);
      if (!options) break;
      const priced = options
        .map((program) => ({ program, cost: costOf(program) }))
        .filter(({ cost }) => cost < best.cost - 0.005);
      for (const { program } of priced.sort((one, other) => one.cost - other.cost)) {
        if (left-- <= 0) break;
        const checked = await check(program);
        if (!checked || checked.cost >= best.cost) continue;
        [best, improved] = [checked, true];
        place--;
        break;
      }
    }
  }
  return best;
}
