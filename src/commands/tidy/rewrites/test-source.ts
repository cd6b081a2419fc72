import type { Node } from 'oxc-parser';
import { type ParsedSource, parentsIn, parseSource, walk } from '../../../source/ast.js';
import { type TestCall, testCallsOf } from '../../../source/test-calls.js';
import { type Binding, bindingsOf, variablesIn } from '../../../test-code/style/bindings.js';
import type { Conventions } from '../../../test-code/style/conventions.js';
import { localKey } from '../../../test-code/style/specifier.js';

/** A test file, with `\n` line ends, and what is known of it. */
export interface TestSource extends ParsedSource {
  conventions: Conventions;
  /** Files with the same one can share code. */
  dialect: string;
  calls: TestCall[];
  bindings: Binding[];
  parents: Map<Node, Node>;
}

export function readTestSource(file: Pick<TestSource, 'path' | 'conventions' | 'dialect'>, text: string): TestSource {
  const { path, conventions, dialect } = file;
  const source = parseSource(path, text);
  return {
    ...source,
    conventions,
    dialect,
    calls: testCallsOf(source),
    bindings: bindingsOf(source),
    parents: parentsIn(source.program),
  };
}

/** The names that a pattern such as `{ a, b: [c = d] }` declares. */
export function namesIn(pattern: Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'Property':
      return namesIn(pattern.value);
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'ObjectPattern':
      return pattern.properties.flatMap(namesIn);
    default:
      return [];
  }
}

/** The names that a node itself declares. */
export function declaredBy(node: Node): string[] {
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => namesIn(id));
  if (node.type === 'ExportNamedDeclaration' && node.declaration) return declaredBy(node.declaration);
  return /Declaration$/.test(node.type) && 'id' in node ? namesIn(node.id as Node | null) : [];
}

function parametersOf(node: Node): string[] {
  if (node.type === 'CatchClause') return namesIn(node.param);
  return 'params' in node && Array.isArray(node.params) ? (node.params as Node[]).flatMap(namesIn) : [];
}

/** The names that these nodes use and do not declare. */
export function freeIn(nodes: readonly Node[]): Set<string> {
  const free = new Set(nodes.flatMap((node) => variablesIn(node).map(({ name }) => name)));
  for (const root of nodes)
    walk(root, (node) => [...declaredBy(node), ...parametersOf(node)].map((name) => free.delete(name)));
  return free;
}

/**
 * What a name stands for at a node, in words that are equal wherever it is the same thing: an import, a global, or a
 * constant of this file. Undefined for a variable of a test or a group, and for one that can be assigned.
 */
export function meaningOf(source: TestSource, name: string, at: Node): string | undefined {
  for (let outer = source.parents.get(at); outer && outer.type !== 'Program'; outer = source.parents.get(outer)) {
    const inner: Node[] =
      outer.type === 'BlockStatement'
        ? outer.body
        : 'left' in outer
          ? [outer.left]
          : outer.type === 'ForStatement' && outer.init
            ? [outer.init]
            : [];
    if ([...inner.flatMap(declaredBy), ...parametersOf(outer)].includes(name)) return undefined;
  }
  const binding = source.bindings.find(({ as }) => as === name);
  if (binding) return `${name} = ${binding.name} of ${localKey(binding.specifier, source.path) ?? binding.specifier}`;
  const own = source.program.body.find((statement) => declaredBy(statement).includes(name));
  if (own?.type === 'VariableDeclaration' && own.kind !== 'const') return undefined;
  return own || /^(__dirname|__filename|require|module)$/.test(name) ? `${name} in ${source.path}` : name;
}

/** A test that is one plain statement with a fixed name, which is all that is safe to merge or remove. */
export function plainTests(source: TestSource): { test: TestCall; statement: Node }[] {
  return source.calls.flatMap((test) => {
    const statement = source.parents.get(test.call);
    const block = statement && source.parents.get(statement);
    const isPlain =
      test.kind === 'test' &&
      test.parent?.kind !== 'test' &&
      !test.isSkipped &&
      test.modifiers.every((modifier) => modifier === 'concurrent') &&
      test.call.arguments[0]?.type === 'Literal' &&
      test.body !== undefined &&
      block === (test.parent?.body?.body ?? source.program) &&
      // A snapshot is filed under its test's name, or written into it.
      !/snapshot/i.test(source.text.slice(test.body.start, test.call.end));
    return isPlain && statement?.type === 'ExpressionStatement' ? { test, statement } : [];
  });
}

export const wordsInTitle = ({ title }: TestCall): string[] => [...new Set(title.toLowerCase().match(/\p{L}{2,}/gu))];
