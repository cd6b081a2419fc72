// Titles a test with its rule where the code gives one, and else with its example.
import type { Candidate } from '../../../domain/candidate.js';
import type { FoundTest, ProgramStep, Value } from '../../../domain/search/program.js';
import { wordsOf } from '../../../probe/search/typical.js';
import { childrenOf, originOf } from '../../../probe/search/values.js';
import {
  commentedRuleOf,
  conditionOf,
  lastCheckOf,
  reasonForAnswer,
  sideOfBoundary,
} from '../../../search/conditions.js';
import { article } from '../../../search/wording.js';
import { bindingName } from '../../../search/writing/names.js';
import type { Script } from '../../../search/writing/script.js';
import { thirdPerson } from '../../../test-code/titles/verbs.js';
import { commandOf } from './effects.js';
import { answerOf, differenceOf, focusOf, type Inputs, inputsOf, setUpOf } from './input-words.js';
import { type OutcomeWords, outcomeInWords, PASSES_ON } from './outcome-words.js';
import { sentence } from './value-words.js';

/** It leaves room for "should". */
const LONGEST_TITLE = 82;
const isShort = (title: string): boolean => title.length <= LONGEST_TITLE;

export interface Title {
  group: string;
  /** The method, where the group is a class or an object. */
  method: string | undefined;
  scenario: Candidate['scenario'];
  outcome: OutcomeWords;
  inputs: Inputs | undefined;
  /** The condition that decides the outcome, if the code has one that reads well. */
  condition: string | undefined;
  /** A title that holds for any input on this test's path, so that more examples can go under it. */
  rule: string | undefined;
  /** The best first. A later one is for when another test has the same. */
  choices: string[];
}

/** The goals that most of a function's ordinary tests reach. Taking them is no reason for anything. */
function usualGoalsOf(siblings: readonly FoundTest[]): Set<number> {
  const ordinary = siblings.filter(({ observation, boundary }) => !observation.outcomes.at(-1)?.error && !boundary);
  const countOf = (goal: number): number => ordinary.filter(({ path }) => path.includes(goal)).length;
  const isUsual = (goal: number): boolean => countOf(goal) > 1 && countOf(goal) * 3 > ordinary.length * 2;
  return new Set(ordinary.flatMap(({ path }) => path).filter(isUsual));
}

/** The test that gets furthest through the function, against which the others differ. */
function mainOf(siblings: readonly FoundTest[]): FoundTest | undefined {
  const ordinary = siblings.filter(({ observation }) => !observation.outcomes.at(-1)?.error);
  return ordinary.toSorted((one, other) => other.kills.length - one.kills.length)[0];
}

function answerGivenBy({ finding }: Script): boolean | undefined {
  const { value } = finding.observation.outcomes[finding.focus] ?? {};
  return value?.kind === 'literal' && typeof value.value === 'boolean' ? value.value : undefined;
}

/** A `catch` is named after the first call of its `try`. Where stubs are at work, the test shows which one failed, if any. */
function guessesFailure(script: Script, condition: string): boolean {
  const [, call] = /^(.+) fails$/.exec(condition) ?? [];
  if (call === undefined) return false;
  const { failure } = answerOf(script);
  if (failure) return failure !== `when ${condition}`;
  return [...script.labels.values()].some((label) => label === call || wordsOf(label) === call);
}

/** `isWhole` says that the condition alone brings about the result. */
function reasonOf(script: Script, usual: ReadonlySet<number>): { condition?: string; isWhole?: boolean } {
  const { finding, subject } = script;
  const answer = answerGivenBy(script);
  // In `user?.role === 'ADMIN'`, a missing user has no role to speak of.
  const isGivenNothing = focusOf(finding).args.some((each) => each.kind === 'literal' && (each.value ?? null) === null);
  const ofAnswer = answer === undefined || isGivenNothing ? undefined : reasonForAnswer(finding, subject, answer);
  const side = sideOfBoundary(finding, subject);
  const branch = conditionOf(finding, subject, usual);
  // The whole condition of a branch says more than the one comparison in it.
  if (side && !branch?.includes(side.replace(/^.+? is /, ''))) {
    const whole = ofAnswer?.includes(side) ? ofAnswer : undefined;
    return { condition: whole ?? side, isWhole: answer !== undefined };
  }
  if (ofAnswer) return { condition: ofAnswer, isWhole: true };
  if (branch && guessesFailure(script, branch)) return {};
  // A parameter that the call leaves out is set only by its default, which the reader of the test does not see.
  const omitted = subject.functions[finding.callee ?? -1]?.parameters.slice(focusOf(finding).args.length) ?? [];
  return omitted.some(({ name }) => branch === `${name} is set`) ? {} : { condition: branch };
}

/** That an input is there, or of some type, explains a fixed result. It does not explain one that is worked out. */
function isIncidental(condition: string, outcome: OutcomeWords, inputs: Inputs | undefined): boolean {
  const isAboutPresence = / is (set|given|true|an? \w+)$|\btype is '(string|number|object)'/.test(condition);
  const isWorkedOut = outcome.source === 'name' || outcome.source === undefined;
  return isAboutPresence && isWorkedOut && (inputs !== undefined || outcome.always === undefined);
}

/** "rejects a negative amount", where a parameter has one plain fault. */
function refusalOf({ finding, subject }: Script, condition: string): string | undefined {
  const [, name = '', fault] = /^(\w+) is (negative|empty|missing)$/.exec(condition) ?? [];
  const position = subject.functions[finding.callee ?? -1]?.parameters.findIndex((each) => each.name === name) ?? -1;
  if (!fault || position === -1) return undefined;
  // To `if (!name)`, an empty text and 0 are missing too.
  const argument = focusOf(finding).args[position];
  const given = argument?.kind === 'literal' ? argument.value : undefined;
  if (given === 0 && fault === 'missing') return `rejects ${article(wordsOf(name))} of 0`;
  const phrase = `${given === '' ? 'empty' : fault} ${wordsOf(name)}`;
  return `rejects ${/[^s]s$/.test(name) ? phrase : article(phrase)}`;
}

function ruleOf(script: Script, outcome: OutcomeWords, condition: string | undefined): string | undefined {
  const { error, awaited } = script.finding.observation.outcomes[script.finding.focus] ?? {};
  if (outcome.here === PASSES_ON) return sentence(PASSES_ON, answerOf(script).failure);
  if (condition === undefined) return undefined;
  if (error) return refusalOf(script, condition) ?? `${awaited ? 'rejects' : 'throws'} when ${condition}`;
  return outcome.always && `${outcome.always} when ${condition}`;
}

/** The example, with the condition only where the example does not show it already. */
function exampleUnder({ example, here }: OutcomeWords, inputs: Inputs | undefined, condition: string): string[] {
  const [, name = '', state = ''] = /^(.+?) (?:is|equals) (.+)$/.exec(condition) ?? [];
  const shown = sentence(inputs?.main, inputs?.options);
  const isShown = shown.includes(state.replace(/^exactly /, '')) || (state === 'set' && shown.includes(name));
  const withInputs = example && (name && isShown ? example : `${example} when ${condition}`);
  return [...(withInputs ? [withInputs] : []), `${here} when ${condition}`];
}

/** For a test that no condition explains. */
function withoutCondition(script: Script, outcome: OutcomeWords, siblings: readonly FoundTest[]): string[] {
  const { finding, subject } = script;
  const { here, always, example, source } = outcome;
  const { failure, answer } = answerOf(script);
  const difference = differenceOf(script, mainOf(siblings));
  const setUp = setUpOf(finding);
  const command = source === 'effect' ? undefined : commandOf(script);
  if (failure) return [sentence(always ?? here, failure)];
  if (command) return [sentence(`${command} and ${here}`, difference), sentence(here, difference)];
  if (source === 'effect') return [sentence(here, setUp ?? answer ?? difference), sentence(example, setUp), here];
  if (setUp) return [sentence(example ?? here, setUp), sentence(here, setUp)];

  const lastCheck = lastCheckOf(finding, subject);
  const reason = answer ?? (lastCheck && `when ${lastCheck}`);
  if (source !== 'constant')
    return [example ?? '', sentence(always ?? here, difference ?? reason), sentence(here, difference), always ?? here];
  const isSuccess = /^responds 2/.test(here);
  const fallback = isSuccess
    ? 'to a valid request'
    : (difference ?? (siblings.length > 1 && !lastCheck && focusOf(finding).args.length < 2 && 'by default'));
  return [reason ? `${here} ${reason}` : '', example ?? '', sentence(here, fallback)];
}

/** "format formats 3" says its verb twice. */
export function withMethod(method: string | undefined, title: string): string {
  return method && title.startsWith(`${thirdPerson(method)} `) ? title : sentence(method, title);
}

function isUnusual(value: Value): boolean {
  if (value.kind === 'array' || value.kind === 'object') return childrenOf(value).length === 0;
  if (value.kind !== 'literal' || value.value === false) return false;
  return !value.value || (typeof value.value === 'number' && value.value < 0);
}

function scenarioOf({ finding }: Script, condition: string | undefined): Title['scenario'] {
  if (finding.observation.outcomes.some(({ error }) => error)) return 'error';
  const isEdge = focusOf(finding).args.some(isUnusual) || / exactly | is (missing|empty)/.test(condition ?? '');
  return isEdge ? 'edge' : 'happy';
}

function groupOf({ finding, subject }: Script, step: ProgramStep): string {
  const { program, observation } = finding;
  const made = step.on.kind === 'result' ? step.on.step : undefined;
  const className = observation.outcomes[program.steps.findIndex(({ id }) => id === made)]?.className;
  if (className && className.length > 2 && !className.endsWith('Function')) return className;
  const { file = finding.subject, path: [name = '*', ...members] = [] } = originOf(program, step) ?? {};
  return [bindingName(subject, file, name), ...members.filter((member) => !/^[A-Z_]+$/.test(member))].join('.');
}

function placeOf(script: Script): Pick<Title, 'group' | 'method'> {
  const { finding, subject } = script;
  const step = focusOf(finding);
  const group = groupOf(script, step);
  if (step.member === '@@iterator') return { group, method: 'iteration' };
  if (step.action === 'set') return { group, method: `setting ${step.member}` };
  if (step.member !== undefined) return { group, method: step.member };
  if (step.on.kind === 'result')
    return { group, method: subject.functions[finding.callee ?? -1]?.name || 'the returned function' };
  // `Money.of(3)` is listed with the rest of `Money`.
  const dot = step.action === 'call' ? group.lastIndexOf('.') : -1;
  return dot === -1 ? { group, method: undefined } : { group: group.slice(0, dot), method: group.slice(dot + 1) };
}

/** Call it after the body is written. `siblings` are all the tests of the same function, this one among them. */
export function titleOf(script: Script, siblings: readonly FoundTest[]): Title {
  const { finding, subject } = script;
  const { group, method } = placeOf(script);
  const usual = usualGoalsOf(siblings);
  const inputs = inputsOf(script);
  const worded = outcomeInWords(script, { inputs, siblings });
  const reason = reasonOf(script, usual);
  const outcome: OutcomeWords = reason.isWhole ? { ...worded, always: worded.here, source: 'constant' } : worded;
  const scenario = scenarioOf(script, reason.condition);
  const isSpare = scenario !== 'error' && reason.condition && isIncidental(reason.condition, outcome, inputs);
  const condition = isSpare ? undefined : reason.condition;
  const commented = scenario === 'error' ? undefined : commentedRuleOf(finding, subject, usual);
  const rule = commented ?? ruleOf(script, outcome, condition);

  const examples = condition ? exampleUnder(outcome, inputs, condition) : withoutCondition(script, outcome, siblings);
  // A rule that only restates the function's name says less than a short example does.
  const isExampleBetter = !commented && outcome.source === 'name';
  const ranked =
    isExampleBetter && (outcome.example || outcome.here !== outcome.always)
      ? [examples[0], rule, ...examples]
      : [rule, ...examples];
  const fitting = (titles: readonly (string | undefined)[]): string[] =>
    titles.flatMap((title) => (title ? [withMethod(method, title)] : [])).filter(isShort);
  const [best = withMethod(method, outcome.here), ...others] = fitting(ranked);
  const details = [differenceOf(script, mainOf(siblings)), setUpOf(finding), answerOf(script).answer];
  const fuller = details.flatMap((detail) => (detail && !best.includes(detail) ? [`${best}, ${detail}`] : []));
  const choices = [best, ...fitting([outcome.example]), ...fuller.filter(isShort), ...others];
  return { group, method, scenario, outcome, inputs, condition, rule: fitting([rule])[0], choices };
}
