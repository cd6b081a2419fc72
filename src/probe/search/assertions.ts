// Of all that a run showed, what its test should assert.
import type { FakeReply, Observation, Program, Value } from '../../domain/search/program.js';
import { says } from './compare.js';
import { isCaught } from './judge.js';
import { copy, isOnlyMethods, isUndefined, usedSteps, visit, visitProgram } from './values.js';

type Calls = Observation['calls'][number];

/** With more collaborators than this, only the calls that catch a mutant are asserted. */
const MOST_SPIES = 4;

export interface Emphasis {
  /** The position of the step that the test is about. */
  focus: number;
  /** The function can return a value, so that `undefined` is an answer too. */
  answers: boolean;
  /** No earlier test of the function checks what its collaborators are asked. */
  isFirst: boolean;
}

/** Any string passes a check of type, so none is written, and no mutant counts as caught by one. */
export function withoutTypeChecks(observation: Observation): Observation {
  const untyped = (value: Value): Value => {
    const result = copy(value);
    visit(result, (part) => {
      if (part.kind === 'opaque') part.type = undefined;
    });
    return result;
  };
  const { outcomes, calls, changed } = observation;
  return {
    ...observation,
    outcomes: outcomes.map((outcome) => ({ ...outcome, value: outcome.value && untyped(outcome.value) })),
    calls: calls.map((each) => ({ ...each, args: each.args.map((call) => call.map(untyped)) })),
    changed: changed.map((change) => ({ ...change, value: untyped(change.value) })),
  };
}

function isInformative({ value }: FakeReply): boolean {
  return !isOnlyMethods(value) && (!isUndefined(value) || value.field?.shape.kind !== 'void');
}

/** The fakes that are asked for something, as against told to do something. */
function askedFakesIn(program: Program): Set<number> {
  const asked = new Set<number>();
  visitProgram(program, (value) => {
    if (value.kind === 'fake' && value.replies.some(isInformative)) asked.add(value.id);
  });
  return asked;
}

/** Leaves out the assertions that neither are the test's point nor catch one of its mutants. */
export class Trimmer {
  #kept: Observation;
  readonly #caught: (Observation | string)[];
  readonly #asked: Set<number>;

  constructor(
    private readonly program: Program,
    private readonly full: Observation,
    mutated: readonly (Observation | string)[],
    private readonly emphasis: Emphasis,
  ) {
    this.#kept = full;
    this.#caught = mutated.filter((each) => isCaught(full, each));
    this.#asked = askedFakesIn(program);
  }

  trim(): Observation {
    const { focus } = this.emphasis;
    for (let position = 0; position < focus; position++) this.#dropResult(position);
    for (const change of this.full.changed.filter(({ step }) => step !== this.program.steps[focus]?.id)) {
      this.#tryWith({ changed: this.#kept.changed.filter((other) => other !== change) });
    }
    for (const calls of this.full.calls) this.#trimCalls(calls);
    this.#trimObservers();
    if (this.#isResultIdle()) this.#dropResult(focus);
    return this.#kept;
  }

  #tryWith(parts: Partial<Observation>): void {
    const smaller = { ...this.#kept, ...parts };
    if (this.#caught.every((each) => isCaught(smaller, each))) this.#kept = smaller;
  }

  #dropResult(position: number): void {
    const outcomes = this.#kept.outcomes.map((outcome, at) =>
      at === position ? { ...outcome, value: undefined } : outcome,
    );
    this.#tryWith({ outcomes });
  }

  /** After an answer, a look at the state needs a mutant to earn its place. Without an answer, the first two stay. */
  #trimObservers(): void {
    const { focus, answers } = this.emphasis;
    const { value } = this.full.outcomes[focus] ?? {};
    const { steps } = this.program;
    const isUsed = steps.some((step) => usedSteps(step).includes(steps[focus]?.id ?? -1));
    const hasAnswer = answers && says(value) && value?.kind !== 'result' && !isUsed;
    const first = focus + (hasAnswer ? 1 : 3);
    for (let position = steps.length - 1; position >= first; position--) {
      if (steps[position]?.action === 'get' || steps[position]?.observes) this.#dropResult(position);
    }
  }

  #trimCalls(calls: Calls): void {
    const { answers, isFirst } = this.emphasis;
    const { outcomes, calls: asserted } = this.#kept;
    const isAnswer = (value: Value | undefined): boolean => !!value && says(value) && (answers || !isUndefined(value));
    const hasOtherCheck = asserted.length > 1 || outcomes.some(({ error, value }) => error || isAnswer(value));
    const isOnlyCheck = !hasOtherCheck && (calls.count > 0 || this.full.calls.every(({ count }) => count === 0));
    const isTelling = calls.count > 0 && calls.count <= 2 && calls.args.flat().some(says);
    const hasRoom = asserted.filter(({ count }) => count > 0).length <= MOST_SPIES;
    // What a collaborator is told to do is behavior. What it is asked needs checking only once for each function.
    const isNews = isFirst || !this.#asked.has(calls.fake);
    const isWorthKeeping = isOnlyCheck || (isTelling && hasRoom && isNews);
    if (!isWorthKeeping) this.#tryWith({ calls: asserted.filter((other) => other !== calls) });
    if (!isTelling || calls.count > 1) return;
    this.#tryWith({
      calls: this.#kept.calls.map((other) => (other === calls ? { ...calls, uncounted: true } : other)),
    });
  }

  /** Whether the result of the test's own step adds nothing to its other assertions. */
  #isResultIdle(): boolean {
    const { focus, answers } = this.emphasis;
    const { outcomes, calls, changed } = this.#kept;
    const looksLater = outcomes.slice(focus + 1).some(({ value, error }) => says(value) || error);
    const step = this.program.steps[focus];
    const value = outcomes[focus]?.value;
    if (!step || (calls.length + changed.length === 0 && !looksLater)) return false;
    if (!value || !says(value) || value.kind === 'result') return true;
    if (this.program.steps.some((other) => usedSteps(other).includes(step.id))) return true;
    const isCalledBack = (argument: Value): boolean =>
      argument.kind === 'fake' &&
      !this.#asked.has(argument.id) &&
      calls.some(({ fake, count }) => fake === argument.id && count > 0);
    return isUndefined(value) && (!answers || step.args.some(isCalledBack));
  }
}
