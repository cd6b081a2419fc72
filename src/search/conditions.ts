// Says in words why a test takes the path that it does.
import type { FoundTest } from '../domain/search/program.js';
import { constantOf } from '../source/syntax.js';
import type { Subject } from './subject.js';
import { spaced, Wording } from './wording.js';

const LONGEST = 72;
const STATEMENTS_BEFORE_THROW = 4;
const LONGEST_FORMULA = 32;
const VAGUE_NAME = /^(\w\w?|_.*|re[st]|results?|out(put)?|val(ue)?|tmp|temp|num|str|arr|obj|ans|acc|data|this)$/;

/** One-letter names and long formulas tell a reader nothing. */
function isReadable(phrase: string | undefined): phrase is string {
  const words = phrase?.replace(/'[^']*'|"[^"]*"|\/.+\/|\b(is|not) a\b/g, '');
  return (
    !!phrase &&
    phrase.length <= LONGEST &&
    !/(^|[^\w])[b-mo-wA-Z](?!\w)|[[\]]|=>|arguments|hasOwnProperty|^err(or)? is (set|missing)$|\b_\w+ is missing/.test(
      words ?? '',
    )
  );
}

/** The comparison whose boundary a test sits on, as "units is exactly 100". */
function boundaryOf({ kills }: FoundTest, subject: Subject): string | undefined {
  for (const id of kills) {
    const mutant = subject.mutants[id - 1];
    const movesBoundary =
      mutant?.kind === 'EqualityOperator' &&
      /[<>]/.test(mutant.original) &&
      mutant.original.replaceAll('=', '') === mutant.replacement.replaceAll('=', '');
    const [left, right, more] = movesBoundary
      ? mutant.original.replace(/\bthis\.[#_]?/g, '').split(/\s*[<>]=?\s*/)
      : [];
    if (left && right && more === undefined)
      return `${left} ${/^[-\d]/.test(right) ? 'is exactly' : 'equals'} ${right.replace('Date.now()', 'now')}`;
  }
  return undefined;
}

function branchInWords(index: number, { probes, sources }: Subject): string | undefined {
  const goal = probes.goals[index];
  return goal?.when && new Wording(sources.parsed(goal.file)?.text ?? '').of(goal.when);
}

/** The last check that let a test through, for one that nothing else sets apart. Checks of bad input say little. */
export function lastCheckOf({ path }: FoundTest, subject: Subject): string | undefined {
  const last = path.findLast((goal) => 'test' in (subject.probes.goals[goal]?.when ?? {}));
  const phrase = last === undefined ? undefined : branchInWords(last, subject);
  return isReadable(phrase) && !/ (is set|is not empty|is an? \w+|and|or)\b/.test(phrase) ? phrase : undefined;
}

/** The condition that sets a test apart, such as "amount is negative". Those in loops mostly speak of counters. */
export function conditionOf(finding: FoundTest, subject: Subject, withLoops = true): string | undefined {
  const { goals } = subject.probes;
  const phraseOf = (index: number): string | undefined => branchInWords(index, subject);
  const branches = finding.path.filter((goal) => goals[goal]?.when && (withLoops || !goals[goal].inLoop)).reverse();
  const isOwn = (goal: number): boolean => goals[goal]?.owner === finding.callee;
  const isTaken = (goal: number): boolean => Reflect.get(goals[goal]?.when ?? {}, 'holds') !== false;
  const isFallback = (goal: number): boolean => 'missing' in (goals[goal]?.when ?? {});
  const gained = branches.filter((goal) => finding.gains.includes(goal));
  const threw = finding.observation.outcomes[finding.focus]?.error;
  // An error that no branch led straight to, such as a failed `assert`, is best told by its message.
  const followsBranch = finding.path.slice(-STATEMENTS_BEFORE_THROW).some((goal) => goals[goal]?.when);
  if (threw && (!followsBranch || threw.type === 'AssertionError')) return undefined;
  const phrases = [
    ...(threw ? branches.slice(0, 1) : []).map(phraseOf),
    ...gained.filter((goal) => isTaken(goal) && !isFallback(goal)).map(phraseOf),
    gained.length === 0 ? boundaryOf(finding, subject) : undefined,
    ...gained.filter(isOwn).slice(0, 1).map(phraseOf),
    ...branches
      .filter((goal) => isOwn(goal) && isTaken(goal) && !isFallback(goal))
      .slice(0, 1)
      .map(phraseOf),
  ];
  return phrases.find(isReadable);
}

/** The variables that the branches which a test was kept for assign, the latest first. */
export function assignedBy({ path, gains }: FoundTest, { probes, sources }: Subject): string[] {
  const decided = path.flatMap((goal, at) =>
    probes.goals[goal]?.when && gains.includes(goal) ? [path[at + 1], goal] : [],
  );
  return decided.reverse().flatMap((goal) => {
    const { file = '', line = 0 } = probes.goals[goal ?? -1] ?? {};
    const text = sources.parsed(file)?.text.split('\n', line).at(-1) ?? '';
    return /(\w+)\s*[-+*]?=(?![=>])/.exec(text)?.[1] ?? [];
  });
}

/** What the function under test returned, as its source puts it, such as "sum * 0.9". */
export function formulaOf({ path, callee }: FoundTest, subject: Subject): string | undefined {
  const own = path.flatMap((goal) => subject.probes.goals[goal] ?? []).filter(({ owner }) => owner === callee);
  const [exit, ...others] = own.filter(({ returns }) => returns && returns.type !== 'ConditionalExpression');
  // A function that called itself has returned more than once.
  if (!exit?.returns || others.length > 0 || constantOf(exit.returns)) return undefined;
  const formula = new Wording(subject.sources.parsed(exit.file)?.text ?? '').term(exit.returns);
  const isTelling = formula.length <= LONGEST_FORMULA && !VAGUE_NAME.test(formula) && !/[`{]|^new /.test(formula);
  return isTelling && isReadable(formula) ? formula.replace(/^[a-z]\w+$/, (name) => `the ${spaced(name)}`) : undefined;
}
