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
