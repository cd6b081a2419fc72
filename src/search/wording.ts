// A condition of the source in plain words.
import type { Node } from 'oxc-parser';
import { walk } from '../source/ast.js';
import { chainOf, constantOf, lastName, unwrapped } from '../source/syntax.js';
import type { Goal } from './instrument.js';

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

export const spaced = (name: string): string => name.replace(/([a-z\d])([A-Z])/g, '$1 $2').toLowerCase();

export class Wording {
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
