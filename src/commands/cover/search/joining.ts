// Joins tests that show one rule, and gives each its final name.
import type { Script } from '../../../search/writing/script.js';
import type { Title } from './titles.js';
import { sentence } from './value-words.js';

const MOST_JOINED = 4;

export interface Written {
  script: Script;
  title: Title;
}

const isSibling = (one: Written, other: Written): boolean =>
  one.script.finding.subject === other.script.finding.subject &&
  one.title.group === other.title.group &&
  one.title.method === other.title.method;

/** It arranges nothing, so it can stand beside another in one body. */
const standsAlone = ({ script }: Written): boolean =>
  script.finding.program.steps.length === 1 && script.lines.every((line) => /^(await )?(expect\(|assert\.)/.test(line));

/** "units is exactly 100" belongs with "units is at least 100". */
function sharesThreshold(rule: Title, edge: Title): boolean {
  const [, left, right] = /^when (.+) (?:is exactly|equals) (.+)$/.exec(edge.when ?? '') ?? [];
  return ['at least', 'at most'].some((relation) => rule.when === `when ${left} is ${relation} ${right}`);
}

function showSameRule({ title: one }: Written, { title: other }: Written): boolean {
  if ((one.scenario === 'error') !== (other.scenario === 'error')) return false;
  if (one.when === undefined || other.when === undefined)
    return one.does === other.does && /^returns (?!an? |\d+ items)/.test(one.does) && !one.when === !other.when;
  return (one.when === other.when && one.does === other.does) || sharesThreshold(one, other);
}

/** Each set becomes one test, named after its first member. */
export function joined(tests: readonly Written[]): Written[][] {
  const sets: Written[][] = [];
  const isEdge = ({ title }: Written): number => Number(/ (exactly|equals) /.test(title.when ?? ''));
  for (const test of tests.toSorted((one, other) => isEdge(one) - isEdge(other))) {
    const takes = ([first, ...others]: Written[]): boolean =>
      !!first &&
      others.length < MOST_JOINED - 1 &&
      isSibling(first, test) &&
      standsAlone(first) &&
      showSameRule(first, test);
    const set = standsAlone(test) ? sets.findLast(takes) : undefined;
    if (set) set.push(test);
    else sets.push([test]);
  }
  return sets;
}

function plainName(set: readonly Written[], sets: readonly Written[][]): string {
  const [test] = set as [Written];
  const { method, does, when, given, isComplete } = test.title;
  if (when !== undefined) return sentence(method, does, isComplete ? undefined : when);
  const siblings = sets.flatMap(([other]) => (other && other !== test && isSibling(test, other) ? [other.title] : []));
  const isLastResort =
    siblings.length > 0 &&
    siblings.every((other) => other.when !== undefined) &&
    siblings.some(({ scenario }) => scenario !== 'error');
  const isFixed = test.script.subject.functions[test.script.finding.callee ?? -1]?.constants.some((constant) =>
    does.replace(/'/g, '').endsWith(` ${constant}`),
  );
  return sentence(
    method,
    does,
    isLastResort && isFixed && test.title.scenario !== 'error'
      ? 'otherwise'
      : given && set.length > 1
        ? `${given}, among others`
        : given,
  );
}

/** Where two tests would have one name, each also says what it is given. */
export function nameOf(set: readonly Written[], sets: readonly Written[][]): string {
  const [test] = set as [Written];
  const name = plainName(set, sets);
  const isShared = sets.some(
    (other) => other !== set && isSibling(test, other[0] as Written) && plainName(other, sets) === name,
  );
  const { method, does, doesHere, when, given, after, isComplete } = test.title;
  if (!isShared) return name;
  if (when === undefined) return sentence(method, doesHere, given, after === given ? undefined : after);
  return sentence(
    method,
    isComplete ? does : doesHere,
    given,
    isComplete || when === given ? undefined : when.replace(/^when/, given?.startsWith('when') ? 'and' : 'when'),
  );
}
