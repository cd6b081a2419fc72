// Arguments that people have written for a function: in comments, the README, tests and other code.
import type { Node } from 'oxc-parser';
import type { Entry, Value } from '../../domain/search/program.js';
import { parseSource } from '../../source/ast.js';
import { constantOf, keyName, lastName, unwrapped } from '../../source/syntax.js';

const MOST_EXAMPLES = 6;
const LONGEST_CALL = 400;

function allOf(nodes: readonly (Node | null)[]): Value[] | undefined {
  const values = nodes.flatMap((node) => (node && writtenValue(node)) ?? []);
  return values.length === nodes.length ? values : undefined;
}

function writtenValue(wrapped: Node): Value | undefined {
  const node = unwrapped(wrapped);
  const constant = constantOf(node);
  if (constant) return { kind: 'literal', value: constant.value };
  const literal = (value: string | number): Value => ({ kind: 'literal', value });
  if (node.type === 'Literal' && 'regex' in node) {
    return { kind: 'built-in', type: 'RegExp', items: [literal(node.regex.pattern), literal(node.regex.flags)] };
  }
  if (node.type === 'ArrayExpression') {
    const items = allOf(node.elements);
    return items && { kind: 'array', items };
  }
  if (node.type === 'NewExpression' && lastName(node.callee) === 'Date' && node.arguments.length === 1) {
    const time = new Date(constantOf(node.arguments[0] as Node)?.value as string).getTime();
    return Number.isNaN(time) ? undefined : { kind: 'built-in', type: 'Date', items: [literal(time)] };
  }
  if (node.type !== 'ObjectExpression') return undefined;
  const entries = node.properties.flatMap((property): Entry[] => {
    const key = property.type === 'Property' ? keyName(property.key, property.computed) : undefined;
    const value = property.type === 'Property' ? writtenValue(property.value) : undefined;
    return key !== undefined && value ? [[key, value]] : [];
  });
  return entries.length === node.properties.length ? { kind: 'object', entries } : undefined;
}

/** The text from an opening bracket to its partner. */
function bracketed(text: string, start: number): string | undefined {
  let depth = 0;
  const rest = text.slice(start, start + LONGEST_CALL);
  for (const { 0: token, index } of rest.matchAll(/(['"`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    depth += token === '(' ? 1 : token === ')' ? -1 : 0;
    if (depth === 0) return rest.slice(0, index + 1);
  }
  return undefined;
}

/** For each of the names, the calls in these texts whose arguments are all written out. Texts need not be code. */
export function examplesIn(texts: readonly string[], names: ReadonlySet<string>): Map<string, Value[][]> {
  const found = new Map<string, Map<string, Value[]>>();
  for (const text of texts) {
    for (const { 1: name = '', index } of text.matchAll(/(?<![\w$])([\w$]+)\((?=\s*[-\d'"`[{/ntf])/g)) {
      const calls = found.get(name) ?? new Map<string, Value[]>();
      const written = names.has(name) && calls.size < MOST_EXAMPLES && bracketed(text, index + name.length);
      if (!written || calls.has(written)) continue;
      const { program, error } = parseSource('example.ts', `call${written.replace(/^\s*\* /gm, '')}`);
      const [statement] = program.body;
      const call = !error && statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
      const args = call?.type === 'CallExpression' ? allOf(call.arguments) : undefined;
      if (args) found.set(name, calls.set(written, args));
    }
  }
  return new Map([...found].map(([name, calls]) => [name, [...calls.values()]]));
}
