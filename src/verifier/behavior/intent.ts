// Tells the differences that a change means from those that it may not. The first rule that applies decides.
import type { Primitive } from '../../domain/search/shape.js';
import { ODD, type Symptom } from '../../domain/search/versions.js';
import { visitProgram } from '../../probe/search/values.js';
import { severityOf } from '../../probe/search/versions/symptom.js';
import type { BehaviorChange } from '../../search/versions/compare-versions.js';
import { isCrash, thrownIn } from '../finding.js';
import type { Statement } from './statement.js';

/** An input with more doubts than this is not plainly one that callers pass. */
const ORDINARY = 0.5;
/** A change to more than this share of a function's calls cannot have gone unnoticed. */
const MOST_CALLS = 0.5;
const WIDENING: readonly Symptom[] = ['accepts', 'adds', 'stops-throwing'];
const SLIGHT: readonly Symptom[] = ['acts', 'reorders', 'throws-another', 'adds', 'stops-throwing'];
const FIX_OR_FEATURE = /\b(?:feat|fix|add|allow|accept|support|handle|new)/i;

/** `unclear`: nothing explains it, but it is too slight, or its input too unusual, to post without a model's word. */
export type Intent = { kind: 'explained'; reason: string } | { kind: 'suspect' | 'unclear' | 'contrived' };

interface IntentEvidence {
  change: BehaviorChange;
  statement: Statement;
  /** All that the comparison found. */
  all: readonly BehaviorChange[];
  /** The doc comment of the called function has a `@throws` that the change wrote. */
  documentsThrow: boolean;
}
type IntentRule = (evidence: IntentEvidence) => Intent | undefined;

const explained = (reason: string): Intent => ({ kind: 'explained', reason });

function inputsOf({ found }: BehaviorChange): Primitive[] {
  const inputs: Primitive[] = [];
  visitProgram({ ...found.program, world: [] }, (value) => {
    if (value.kind === 'literal') inputs.push(value.value);
    if (value.kind === 'array' && value.items.length === 0) inputs.push('');
  });
  return inputs;
}

/** The signs in its texts. Once a text is cut down, they are what sets the difference off. */
function signsOf(change: BehaviorChange): string[] {
  const texts = inputsOf(change).filter((input) => typeof input === 'string');
  return [...new Set(texts.join('').replace(/[\p{L}\p{N}]/gu, ''))];
}

const isSameLine = ({ cause: one }: BehaviorChange, { cause: other }: BehaviorChange): boolean =>
  one.file === other.file && one.line === other.line;

/** The class and the first words of its error. The rest of a message may quote the input. */
export function errorOf({ text }: BehaviorChange): string {
  const { type = '', message = '' } = thrownIn(text.after) ?? {};
  return [type, ...(message.match(/[a-z]+/gi) ?? []).slice(0, 2)].join(' ');
}

/** Whether `change` is one more case of `model`: the same error, or the same symptom from the same line or signs. */
export function isCaseOf(change: BehaviorChange, model: BehaviorChange): boolean {
  if (change.found.symptom !== model.found.symptom) return false;
  if (change.found.symptom === 'throws') {
    // A message that holds a path of the machine is left out, so one error may be only the start of the other.
    const [shorter = '', longer = ''] = [errorOf(change), errorOf(model)].sort();
    return longer.startsWith(shorter) && change.cause.file === model.cause.file;
  }
  if (isSameLine(change, model)) return true;
  const signs = signsOf(model);
  const isSameFunction = change.cause.file === model.cause.file && change.cause.name === model.cause.name;
  const isNearby = isSameFunction || (signs.length > 0 && change.found.name === model.found.name);
  return isNearby && signs.every((sign) => signsOf(change).includes(sign));
}

const isShown = ({ found }: BehaviorChange): boolean => found.origin === 'shown' && found.newWord === undefined;

/** It lacks a sign that `model` needs, and takes a changed branch that `model` does not. */
function goesOwnWay(change: BehaviorChange, model: BehaviorChange): boolean {
  const known = new Set(model.found.marks.map(({ mark }) => mark));
  const hasSameSigns = signsOf(model).every((sign) => signsOf(change).includes(sign));
  return !hasSameSigns && change.found.marks.some(({ mark }) => !known.has(mark));
}

function hasWord(text: string, word: string): boolean {
  return text.split(/[^\w$.-]+/).some((each) => each.replace(/\.$/, '') === word || each.split('.').includes(word));
}

/** Whether test code expects a throw from this function, or with this message or a telling part of it. */
export function expectsThrow(testCode: string, name: string, message: string): boolean {
  const quoted = [...testCode.matchAll(/(?:throw|reject)\w*\(\s*(['"`/])(.{8,}?)\1/gi)].map(([, , text = '']) => text);
  const isNamed = [name.split('.').at(-1), message].some((word) => word && testCode.includes(word));
  return /throw|reject/i.test(testCode) && (isNamed || quoted.some((text) => message.includes(text)));
}

const shownByChange: IntentRule = ({ change, all }) => {
  if (isShown(change)) return explained("The change's tests or docs show it.");
  if (change.found.oddness >= ODD) return { kind: 'contrived' };
  const isLikeShown = all.some((other) => isShown(other) && isCaseOf(change, other) && !goesOwnWay(change, other));
  return isLikeShown ? explained("The change's tests or docs show a case like it.") : undefined;
};

const usesSomethingNew: IntentRule = ({ change: { found, hasOtherParameters, cause }, statement }) => {
  if (found.newWord !== undefined) return explained(`It uses "${found.newWord}", which the change adds or removes.`);
  return hasOtherParameters && !statement.claims.has(cause.file) ? explained('Its parameters changed.') : undefined;
};

const mendsFault: IntentRule = ({ change: { found } }) => {
  if (found.symptom === 'mends') return explained('It used to crash, or to give no sound value.');
  if (found.roundTrip?.holdsIn === 'head') return explained(`${found.roundTrip.inverse} now gives the input back.`);
  return undefined;
};

const breaksClaim: IntentRule = ({ change, statement }) =>
  statement.claims.has(change.cause.file) ? { kind: 'suspect' } : undefined;

const isOutOfReach: IntentRule = ({ change }) => (change.found.isInner ? { kind: 'unclear' } : undefined);

/** No author means an error of the engine's. An input of doubtful type may have passed by luck, though. */
const crashes: IntentRule = ({ change: { text, found, branch } }) => {
  if (!isCrash(text.after) || found.symptom !== 'throws') return undefined;
  const lacksValue = /of (?:undefined|null)/.test(text.after);
  return { kind: found.oddness < ORDINARY || branch === 'removed' || lacksValue ? 'suspect' : 'unclear' };
};

const announcesThrow: IntentRule = ({ change: { text, found }, statement, documentsThrow, all }) => {
  const { message } = thrownIn(text.after) ?? {};
  if (message === undefined) return undefined;
  if (documentsThrow || (message.length > 8 && statement.prose.includes(message)))
    return explained('Its docs name the error.');
  // Where the new tests' own calls could be repeated, they have shown which inputs are meant to throw.
  const wasRepeated = all.some((other) => isShown(other) && other.found.name === found.name);
  return !wasRepeated && expectsThrow(statement.newTestCode, found.name, message)
    ? explained('A new test expects the error.')
    : undefined;
};

const isAnnounced: IntentRule = ({ change, statement }) => {
  if (statement.isBreaking) return explained('The change says that it is a breaking one.');
  const isNamed = (input: Primitive): boolean => {
    if (input === '') return /\bempty\b/i.test(statement.words);
    if (typeof input === 'number' && input < 0) return /\bnegative\b/i.test(statement.words);
    if (input === 0) return /(?<![\w.])0(?![\w.])|\bzero\b/i.test(statement.words);
    return (input === null || input === undefined) && hasWord(statement.words, String(input));
  };
  return inputsOf(change).some(isNamed) ? explained('The title or the changelog names this input.') : undefined;
};

/** The tests changed with the code, in ways that the search could not repeat. */
const isRetested: IntentRule = ({ change, statement, all }) => {
  const wasRepeated = all.some((other) => isShown(other) && other.cause.file === change.cause.file);
  const isGrave = change.found.symptom === 'throws' || change.found.roundTrip?.holdsIn === 'base';
  return statement.retested.has(change.cause.file) && !wasRepeated && !isGrave
    ? explained('Its tests changed with it.')
    : undefined;
};

const isPlainToSee: IntentRule = ({ change: { found, branch } }) => {
  if (found.origin === 'documented') return undefined;
  if (found.share > MOST_CALLS) return explained('Most calls of the function change with it.');
  const isOtherValue = found.symptom === 'changes' || WIDENING.includes(found.symptom);
  return branch === 'added' && isOtherValue ? explained('A new branch does just this.') : undefined;
};

const dropsGuard: IntentRule = ({ change }) => {
  const isEmpty = inputsOf(change).some((input) => !input && input !== false);
  return change.branch === 'removed' && isEmpty ? { kind: 'suspect' } : undefined;
};

/** A fix must change something. Where it plainly mends other calls, this one is a side effect. */
const isTheFix: IntentRule = ({ change, statement: { words }, all }) => {
  const { symptom, name, roundTrip } = change.found;
  if (WIDENING.includes(symptom) && FIX_OR_FEATURE.test(words)) return explained('It takes more input than before.');
  if (symptom === 'throws' || symptom === 'rejects' || roundTrip) return undefined;
  const named = [name, change.cause.name].find((each) => each.length > 2 && hasWord(words, each));
  const isSideEffect = all.some((other) => other.found.symptom === 'mends' && isSameLine(change, other));
  return named && !isSideEffect ? explained(`The title or the changelog names ${named}.`) : undefined;
};

const RULES: readonly IntentRule[] = [
  shownByChange,
  usesSomethingNew,
  mendsFault,
  breaksClaim,
  isOutOfReach,
  crashes,
  announcesThrow,
  isAnnounced,
  isRetested,
  dropsGuard,
  isPlainToSee,
  isTheFix,
];

export function intentOf(evidence: IntentEvidence): Intent {
  for (const rule of RULES) {
    const intent = rule(evidence);
    if (intent) return intent;
  }
  const { symptom, oddness } = evidence.change.found;
  return { kind: oddness < ORDINARY && !SLIGHT.includes(symptom) ? 'suspect' : 'unclear' };
}

/** Orders the suspects: by how grave the symptom is, and by how likely it is that someone makes the call. */
export function suspicionOf({ found, text }: BehaviorChange): number {
  const bonus = (found.origin === 'documented' ? 4 : 0) + (found.roundTrip ? 2 : 0);
  return severityOf(found.symptom) / 2 + bonus - found.oddness * 6 - text.call.length / 20;
}
