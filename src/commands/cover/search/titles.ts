// Names a test for what the code does, and when.
import type { Candidate } from '../../../domain/candidate.js';
import type { FoundTest, Step, Value } from '../../../domain/search/program.js';
import { says } from '../../../probe/search/compare.js';
import { FAKE_FAILURE } from '../../../probe/search/typical.js';
import { childrenOf, isOnlyMethods, isUndefined, originOf, visitProgram } from '../../../probe/search/values.js';
import { assignedBy, conditionOf, formulaOf, lastCheckOf } from '../../../search/conditions.js';
import { bindingName } from '../../../search/writing/names.js';
import type { Script } from '../../../search/writing/script.js';
import { effectOf, handlesRequest } from './effects.js';
import { article, brief, errorInWords, kindOf } from './value-words.js';

const PASSES_ON = 'passes on the error';

export interface Title {
  group: string;
  /** The method, where the group is a class or an object. */
  method: string | undefined;
  does: string;
  /** The same with this example's own values, for when two tests would have one name. */
  doesHere: string;
  /** `does` already says when. */
  isComplete: boolean;
  /** "when …", if a branch decides the outcome. */
  when: string | undefined;
  /** "for …", from the arguments. */
  given: string | undefined;
  /** "after …", from the calls that set it up. */
  after: string | undefined;
  scenario: Candidate['scenario'];
}

function doesOf(script: Script, step: Step): string {
  const { error, value, awaited, iterated, className } =
    script.finding.observation.outcomes[script.finding.focus] ?? {};
  if (error) {
    if (error.message === FAKE_FAILURE) return PASSES_ON;
    const what = errorInWords(error);
    return `${awaited ? `rejects${what && ' with'}` : 'throws'} ${what}`.trim();
  }
  const { answers } = script.subject.functions[script.finding.callee ?? -1] ?? {};
  if (step.action === 'new') return effectOf(script)?.replace(/^leaves/, 'starts with') ?? 'is created';
  // A search that finds nothing has answered, whatever it asked on the way.
  const isAnswer =
    value &&
    !handlesRequest(script) &&
    ((says(value) && !isUndefined(value)) ||
      !effectOf(script) ||
      (says(value) && answers && script.finding.observation.calls.length > 0));
  if (!isAnswer) return effectOf(script) ?? 'runs';
  if (value.kind === 'result')
    return step.on.kind === 'result' && step.on.step === value.step ? 'returns itself' : 'returns the same object';
  const verb = iterated ? 'yields' : awaited ? 'resolves to' : step.action === 'get' ? 'is' : 'returns';
  return `${verb} ${brief(value) ?? kindOf(value, className)}`;
}

/** What a collaborator answered, where that and not the arguments decides the outcome. */
function answerOf({ finding, labels }: Script): string | undefined {
  let phrase: string | undefined;
  visitProgram(finding.program, (value) => {
    const reply = value.kind === 'fake' && finding.called.includes(value.id) ? value.replies[0] : undefined;
    const label = value.kind === 'fake' && labels.get(value.id);
    if (!reply || !label || reply.how === 'calls') return;
    if (reply.how === 'throws' || reply.how === 'rejects') phrase = `when ${label} fails`;
    else if (!isUndefined(reply.value) && reply.value.kind !== 'built-in' && !isOnlyMethods(reply.value))
      phrase ??= `when ${label} gives ${brief(reply.value) ?? kindOf(reply.value, undefined)}`;
  });
  return phrase;
}

function afterOf({ program, focus }: FoundTest): string | undefined {
  const receiverOf = (step: Step | undefined): number | undefined =>
    step?.on.kind === 'result' ? step.on.step : undefined;
  const own = receiverOf(program.steps[focus]);
  const earlier = program.steps
    .slice(0, focus)
    .filter((step) => step.action === 'wait' || (own && receiverOf(step) === own));
  const names = earlier.map(({ action, member }) => (action === 'wait' ? 'a wait' : (member ?? 'a call')));
  const counted = [...new Set(names)].slice(-3).map((name) => {
    const times = names.filter((each) => each === name).length;
    return times === 1
      ? name
      : name.startsWith('a ')
        ? `${times} ${name.slice(2)}s`
        : `${name} ${times === 2 ? 'twice' : `${times} times`}`;
  });
  return counted.length > 0 ? `after ${counted.join(', ').replace(/, (?=[^,]*$)/, ' and ')}` : undefined;
}

function givenOf(finding: FoundTest, step: Step): string | undefined {
  const parts = step.args.map(
    (argument) => brief(argument) ?? (argument.kind === 'array' ? kindOf(argument, undefined) : undefined),
  );
  const text = parts.join(parts.length === 2 ? ' and ' : ', ');
  return parts.length > 0 && parts.every(Boolean) && text.length <= 48 ? `for ${text}` : afterOf(finding);
}

function isUnusual(value: Value): boolean {
  if (value.kind === 'literal')
    return !value.value && value.value !== false ? true : typeof value.value === 'number' && value.value < 0;
  return (value.kind === 'array' || value.kind === 'object') && childrenOf(value).length === 0;
}

function groupOf({ finding, subject }: Script, step: Step): string {
  const { program, observation } = finding;
  const maker =
    step.on.kind === 'result'
      ? program.steps.findIndex(({ id }) => step.on.kind === 'result' && id === step.on.step)
      : -1;
  const className = observation.outcomes[maker]?.className;
  const { file = finding.subject, path: [name = '*', ...members] = [] } = originOf(program, step) ?? {};
  return className && className.length > 2 && !className.endsWith('Function')
    ? className
    : [bindingName(subject, file, name), ...members.filter((member) => !/^[A-Z_]+$/.test(member))].join('.');
}

/** Where a condition names the test, the outcome is told as a rule, and not by the figures of one example. */
function ruleOf(script: Script, condition: string): Pick<Title, 'does' | 'isComplete'> | undefined {
  const { finding, subject } = script;
  const { error, awaited } = finding.observation.outcomes[finding.focus] ?? {};
  const signature = subject.functions[finding.callee ?? -1];
  if (error) {
    const [, name = '', quality] = /^(\w+) is (negative|empty|missing)$/.exec(condition) ?? [];
    if (!quality || !signature?.parameters.some((each) => each.name === name))
      return { does: awaited ? 'rejects' : 'throws', isComplete: false };
    return {
      does: `rejects ${name.endsWith('s') ? `${quality} ${name}` : article(`${quality} ${name}`)}`,
      isComplete: true,
    };
  }
  return decidedPartOf(script) ?? computedOf(script);
}

/** Of a result too large to name, the property that the condition decides. */
function decidedPartOf({ finding, subject }: Script): Pick<Title, 'does' | 'isComplete'> | undefined {
  const { value, awaited } = finding.observation.outcomes[finding.focus] ?? {};
  if (value?.kind !== 'object' || brief(value)) return undefined;
  const parts = new Map(value.entries.map(([key, part]) => [key, brief(part)]));
  const key = assignedBy(finding, subject).find((name) => parts.get(name));
  return key
    ? { does: `${awaited ? 'resolves to' : 'returns'} ${key}: ${parts.get(key)}`, isComplete: false }
    : undefined;
}

/** A figure that the code worked out says nothing without its inputs, so its formula is named. */
function computedOf({ finding, subject }: Script): Pick<Title, 'does' | 'isComplete'> | undefined {
  const { value, awaited } = finding.observation.outcomes[finding.focus] ?? {};
  const isFigure = value?.kind === 'literal' && typeof value.value === 'number' && Number.isFinite(value.value);
  const isFixed = value?.kind === 'literal' && typeof value.value === 'boolean';
  const formula = value && !isFixed && (isFigure || !brief(value)) ? formulaOf(finding, subject) : undefined;
  const isSuited = formula !== undefined && (isFigure || formula.startsWith('the '));
  return isSuited ? { does: `${awaited ? 'resolves to' : 'returns'} ${formula}`, isComplete: false } : undefined;
}

/** Where the arguments can be shown, they say more than a loop's condition, or what a local variable is not. */
function tellingCondition(script: Script, step: Step): string | undefined {
  const { finding, subject } = script;
  if (!givenOf(finding, step)?.startsWith('for')) return conditionOf(finding, subject);
  const condition = conditionOf(finding, subject, false);
  const [, local] = /^(\w+) is (?:not|missing)\b/.exec(condition ?? '') ?? [];
  const isParameter = subject.functions[finding.callee ?? -1]?.parameters.some(({ name }) => name === local);
  return local && !isParameter && !answerOf(script) ? undefined : condition;
}

/** A parameter that the call leaves out is "set" only by its default, which the reader of the test does not see. */
function speaksOfOmitted({ finding, subject }: Script, step: Step, condition: string | undefined): boolean {
  const omitted = subject.functions[finding.callee ?? -1]?.parameters.slice(step.args.length) ?? [];
  return omitted.some(({ name }) => condition === `${name} is set`);
}

/** Call it after the body is written, which gives the fakes their names. */
export function titleOf(script: Script): Title {
  const { finding, subject } = script;
  const step = finding.program.steps[finding.focus] as Step;
  const threw = finding.observation.outcomes.some(({ error }) => error);
  const taken = threw ? conditionOf(finding, subject) : tellingCondition(script, step);
  const condition = speaksOfOmitted(script, step, taken) ? undefined : taken;
  const does = doesOf(script, step);
  const isEdge = step.args.some(isUnusual) || / (exactly|equals) | is (missing|empty)/.test(condition ?? '');
  const inner =
    step.on.kind === 'result' && step.member === undefined
      ? subject.functions[finding.callee ?? -1]?.name || 'the returned function'
      : undefined;
  const given = answerOf(script) ?? givenOf(finding, step);
  const lastCheck = condition === undefined && !threw ? lastCheckOf(finding, subject) : undefined;
  const unexplained = given === undefined && step.args.length > 0 ? computedOf(script) : undefined;
  const worded = does === PASSES_ON ? undefined : condition === undefined ? unexplained : ruleOf(script, condition);
  // `Money.of(3)` is listed with the rest of `Money`.
  const isMember =
    step.action === 'call' && step.member === undefined && step.on.kind === 'export' && step.on.path.length > 1;
  const group = groupOf(script, step);
  const cut = isMember ? group.lastIndexOf('.') : -1;
  return {
    group: cut === -1 ? group : group.slice(0, cut),
    method:
      step.member === '@@iterator'
        ? 'iteration'
        : step.action === 'set'
          ? `setting ${step.member}`
          : (step.member ?? inner ?? (cut === -1 ? undefined : group.slice(cut + 1))),
    does: worded?.does ?? does,
    doesHere: does,
    isComplete: worded?.isComplete ?? false,
    when: does === PASSES_ON ? answerOf(script) : condition && `when ${condition}`,
    given: given ?? (lastCheck && `when ${lastCheck}`),
    after: afterOf(finding),
    scenario: threw ? 'error' : isEdge ? 'edge' : 'happy',
  };
}
