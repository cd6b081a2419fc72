import type { Node } from 'oxc-parser';
import { type ParsedSource, walk } from './ast.js';

/** Stands among a file's imports for those whose names are only known when it runs. */
export const COMPUTED_IMPORT = '*';

const LOADER =
  /^(require(\.resolve|\.context)?|import\.meta\.glob|(vi|jest)\.(importActual|requireActual|mock|doMock))$/;

/** Every module that a file names, for its types too. */
export function importsOf({ program, text }: ParsedSource): string[] {
  const found = new Set<string>();
  const add = (node: Node | undefined, computed = false): void => {
    const plain =
      node?.type === 'TemplateLiteral' && node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
    const name = node?.type === 'Literal' ? node.value : plain;
    found.add(typeof name === 'string' && !computed ? name : COMPUTED_IMPORT);
  };
  walk(program, (node) => {
    if ('source' in node && node.source) add(node.source as Node);
    else if (node.type === 'TSExternalModuleReference') add(node.expression);
    else if (node.type === 'CallExpression' && node.callee.end - node.callee.start < 20) {
      const callee = text.slice(node.callee.start, node.callee.end);
      if (LOADER.test(callee)) add(node.arguments[0], /glob|context/.test(callee));
    }
  });
  return [...found];
}

const NAMES_A_MODULE =
  /^(require(\.resolve)?|(vi|jest)\.((import|require)(Actual|Mock)|(do)?([mM]ock|[uU]nmock)|unstable_mockModule)|(\w+\.)?mock\.module|proxyquire|esmock|rewire)$/;

/** The string that names a module, if this node imports, loads or mocks one. */
export function specifierIn(node: Node, text: string): (Node & { value: string }) | undefined {
  const isLoader =
    node.type === 'CallExpression' &&
    node.callee.end - node.callee.start < 30 &&
    NAMES_A_MODULE.test(text.slice(node.callee.start, node.callee.end));
  const named = isLoader
    ? node.arguments[0]
    : node.type === 'TSExternalModuleReference'
      ? node.expression
      : 'source' in node && (node.source as Node | null);
  return named && named.type === 'Literal' && typeof named.value === 'string' ? named : undefined;
}
