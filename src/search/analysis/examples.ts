// Arguments that people have written for a function: in comments, the README and other code.
import type { Value } from '../../domain/search/program.js';
import { parseSource } from '../../source/ast.js';
import { NO_NAMES, ValueReader } from '../existing/values.js';

const MOST_EXAMPLES = 6;
const LONGEST_CALL = 400;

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
export function examplesIn(
  texts: readonly string[],
  names: ReadonlySet<string>,
  most = MOST_EXAMPLES,
): Map<string, Value[][]> {
  const found = new Map<string, Map<string, Value[]>>();
  for (const text of texts) {
    for (const { 1: name = '', index } of text.matchAll(/(?<![\w$])([\w$]+)\((?=\s*[-\d'"`[{/ntf])/g)) {
      const calls = found.get(name) ?? new Map<string, Value[]>();
      const written = names.has(name) && calls.size < most && bracketed(text, index + name.length);
      if (!written || calls.has(written)) continue;
      const { program, error } = parseSource('example.ts', `call${written.replace(/^\s*\* /gm, '')}`);
      const [statement] = program.body;
      const call = !error && statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
      const args = call?.type === 'CallExpression' ? new ValueReader(NO_NAMES).readAll(call.arguments) : undefined;
      if (args) found.set(name, calls.set(written, args));
    }
  }
  return new Map([...found].map(([name, calls]) => [name, [...calls.values()]]));
}
