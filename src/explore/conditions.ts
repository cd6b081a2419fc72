// Says in words why a test takes the path that it does.
import type { Node } from 'oxc-parser';
import type { Finding } from '../domain/search/program.js';
import { walk } from '../source/ast.js';
import { chainOf, constantOf, lastName, unwrapped } from './analysis/syntax.js';
import type { Goal } from './instrument.js';
import type { Subject } from './subject.js';

const LONGEST = 72;
const STATEMENTS_BEFORE_THROW = 4;
const LONGEST_FORMULA = 32;
const VAGUE_NAME = /^(\w\w?|_.*|re[st]|results?|out(put)?|val(ue)?|tmp|temp|num|str|arr|obj|ans|acc|data|this)$/;
const RELATIONS: Readonly<Record<string, readonly [string, string]>> = {
  '<': ['is below', 'is at least'],
  '<=': ['is at most', 'is above'],
  '>': ['is above', 'is at most'],
  '>=': ['is at least', 'is below'],
  '==': ['is', 'is not'],
  '!=': ['is not', 'is'],
  instanceof: ['is a', 'is not a'],
  in: ['is in', 'is not in'],
};
const VERBS: Readonly<Record<string, readonly [string, string]>> = {
  startsWith: ['starts with', 'does not start with'],
  endsWith: ['ends with', 'does not end with'],
  includes: ['includes', 'does not include'],
  has: ['has', 'does not have'],
  match: ['matches', 'does not match'],
};
const FLAG =
  /^(is|has|can|should|was)(?=[A-Z])|([^e]ed|ctive|[ai]ble)$|^(ok|valid|pending|running|loading|urgent|empty|open|done|frozen|ready|strict|force)$/;

const spaced = (name: string): string => name.replace(/([a-z\d])([A-Z])/g, '$1 $2').toLowerCase();

class Wording {
  constructor(private readonly text: string) {}

  term(wrapped: Node): string {
    const node = unwrapped(wrapped);
    if (node.type === 'UnaryExpression' && node.operator === 'typeof') return this.term(node.argument);
    if (node.type === 'AwaitExpression') return this.term(node.argument);
    const code = this.text
      .slice(node.start, node.end)
      .replace(/\s+/g, ' ')
      .replace(/\bthis\.[#_]?|process\.env\.|\?(?=\.)/g, '');
    return code
      .replace(/^Date\.now\(\)$/, 'now')
      .replace(/^new Date\(\)\.get(\w+?)s?\(\)$/, (_, unit) => `the ${spaced(unit)}`);
  }

  condition(wrapped: Node, holds: boolean): string | undefined {
    const node = unwrapped(wrapped);
    const side = holds ? 0 : 1;
    if (node.type === 'UnaryExpression' && node.operator === '!') return this.condition(node.argument, !holds);
    if (node.type === 'AwaitExpression') return this.condition(node.argument, holds);
    if (node.type === 'LogicalExpression') {
      const parts = [this.condition(node.left, holds), this.condition(node.right, holds)];
      // In `options && options.debug`, the first part is only a guard.
      if (node.operator === '&&' && this.term(node.right).startsWith(`${this.term(node.left)}.`)) return parts[1];
      return parts.every(Boolean) ? parts.join((node.operator === '&&') === holds ? ' and ' : ' or ') : undefined;
    }
    if (node.type === 'BinaryExpression')
      return this.#comparison(node as Extract<Node, { type: 'BinaryExpression' }>, side);
    if (node.type === 'CallExpression') {
      const [name = '', callee, [argument]] = [lastName(node.callee), unwrapped(node.callee), node.arguments];
      const owner = callee.type === 'MemberExpression' ? this.term(callee.object) : '';
      if (name === 'test' && argument) return `${this.term(argument)} ${VERBS.match?.[side]} ${owner}`;
      if (Object.hasOwn(VERBS, name) && argument) return `${owner} ${VERBS[name]?.[side]} ${this.term(argument)}`;
      if (!/^is[A-Z]/.test(name)) return `${this.term(node)} is ${holds}`;
      const quality = spaced(name.slice(2))
        .replace(/^(array|integer|object)$/, 'an $1')
        .replace(/^(string|number|function|buffer|date|promise)$/, 'a $1')
        .replace('na n', 'NaN');
      return `${argument ? this.term(argument) : owner.replace(/^this$|^$/, 'it')} is ${holds ? '' : 'not '}${quality}`;
    }
    const chain = chainOf(node)?.filter((name) => name !== 'this');
    const name = chain?.at(-1)?.replace(/^[#_]/, '');
    if (!chain || !name) return undefined;
    const owner = chain.slice(0, -1).join('.');
    if (name === 'length' || name === 'size') return `${owner} is ${holds ? 'not ' : ''}empty`;
    if (!owner && /^match(es|ed)?$/.test(name)) return holds ? 'the input matches' : 'the input does not match';
    if (/^(success|enabled|exists)$/.test(name)) return `${this.term(node)} is ${holds}`;
    if (!FLAG.test(name)) return `${this.term(node)} is ${holds ? 'set' : 'missing'}`;
    if (/^(has|can|should|was)[A-Z]|^(opt|config|setting|props)/.test(`${owner}${owner ? '' : name}`))
      return `${name} is ${holds ? 'set' : 'not set'}`;
    return `${owner.replace(/^state$/, '') || 'it'} is ${holds ? '' : 'not '}${spaced(name.replace(/^is(?=[A-Z])/, ''))}`;
  }

  #comparison({ left, right, operator }: Extract<Node, { type: 'BinaryExpression' }>, side: 0 | 1): string | undefined {
    const relation = RELATIONS[operator.replace(/^([=!]=)=$/, '$1')]?.[side];
    if (!relation) return undefined;
    const [subject, other] = constantOf(left) && /^[=!]=/.test(operator) ? [right, left] : [left, right];
    const [term, constant] = [this.term(subject), constantOf(other)];
    if (subject.type === 'UnaryExpression' && subject.operator === 'typeof' && constant) {
      return `${term} ${relation} ${constant.value === 'undefined' ? '' : constant.value === 'object' ? 'an ' : 'a '}${constant.value}`;
    }
    if (constant?.value === 0 && /\.(length|size)$/.test(term)) {
      return `${term.replace(/\.\w+$/, '')} is ${/^is( at most)?$/.test(relation) ? '' : 'not '}empty`;
    }
    const sign =
      constant?.value === 0 &&
      {
        'is below': 'is negative',
        'is above': 'is positive',
        'is at most': 'is not positive',
        'is at least': 'is not negative',
      }[relation];
    return sign ? `${term} ${sign}` : `${term} ${relation} ${this.term(other)}`;
  }

  of(when: NonNullable<Goal['when']>): string | undefined {
    if ('missing' in when) return `${this.term(when.missing)} is missing`;
    if ('caught' in when) {
      let call: string | undefined;
      walk(when.caught, (node) => {
        if (node.type === 'CallExpression' && !/^(trim|toString|slice|push|log)$/.test(lastName(node.callee) ?? ''))
          call ??= lastName(node.callee);
      });
      return call && `${call} fails`;
    }
    if (when.equals === undefined) return this.condition(when.test, when.holds);
    if (constantOf(when.test) && when.equals) return this.condition(when.equals, true);
    return `${this.term(when.test)} is ${when.equals ? this.term(when.equals) : 'anything else'}`;
  }
}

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
function boundaryOf({ kills }: Finding, subject: Subject): string | undefined {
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
export function lastCheckOf({ path }: Finding, subject: Subject): string | undefined {
  const last = path.findLast((goal) => 'test' in (subject.probes.goals[goal]?.when ?? {}));
  const phrase = last === undefined ? undefined : branchInWords(last, subject);
  return isReadable(phrase) && !/ (is set|is not empty|is an? \w+|and|or)\b/.test(phrase) ? phrase : undefined;
}

/** The condition that sets a test apart, such as "amount is negative". */
export function conditionOf(finding: Finding, subject: Subject): string | undefined {
  const { goals } = subject.probes;
  const phraseOf = (index: number): string | undefined => branchInWords(index, subject);
  const branches = finding.path.filter((goal) => goals[goal]?.when).reverse();
  const isOwn = (goal: number): boolean => goals[goal]?.owner === finding.callee;
  const isTaken = (goal: number): boolean => Reflect.get(goals[goal]?.when ?? {}, 'holds') !== false;
  const isFallback = (goal: number): boolean => 'missing' in (goals[goal]?.when ?? {});
  const gained = branches.filter((goal) => finding.gains.includes(goal));
  const threw = finding.observation.outcomes[finding.focus]?.error;
  // An error that no branch led straight to, such as a failed `assert`, is best told by its message.
  if (threw && !finding.path.slice(-STATEMENTS_BEFORE_THROW).some((goal) => goals[goal]?.when)) return undefined;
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
export function assignedBy({ path, gains }: Finding, { probes, sources }: Subject): string[] {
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
export function formulaOf({ path, callee }: Finding, subject: Subject): string | undefined {
  const own = path.flatMap((goal) => subject.probes.goals[goal] ?? []).filter(({ owner }) => owner === callee);
  const [exit, ...others] = own.filter(({ returns }) => returns && returns.type !== 'ConditionalExpression');
  // A function that called itself has returned more than once.
  if (!exit?.returns || others.length > 0 || constantOf(exit.returns)) return undefined;
  const formula = new Wording(subject.sources.parsed(exit.file)?.text ?? '').term(exit.returns);
  const isTelling = formula.length <= LONGEST_FORMULA && !VAGUE_NAME.test(formula) && !/[`{]|^new /.test(formula);
  return isTelling && isReadable(formula) ? formula.replace(/^[a-z]\w+$/, (name) => `the ${spaced(name)}`) : undefined;
}
