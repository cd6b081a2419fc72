import type { CallExpression, Node } from 'oxc-parser';
import { lastName } from '../../source/syntax.js';

/** Each runner's names for its hooks, and Jest's for the same. */
export const HOOKS: ReadonlyMap<string, string> = new Map([
  ['beforeAll', 'beforeAll'],
  ['before', 'beforeAll'],
  ['beforeEach', 'beforeEach'],
  ['afterEach', 'afterEach'],
  ['afterAll', 'afterAll'],
  ['after', 'afterAll'],
]);

export function hookIn(statement: Node): CallExpression | undefined {
  const call = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
  return call?.type === 'CallExpression' && HOOKS.has(lastName(call.callee) ?? '') ? call : undefined;
}
