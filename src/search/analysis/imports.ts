import type { Node } from 'oxc-parser';
import { isFunction, type ParsedSource, walk } from '../../source/ast.js';
import { constantOf, keyName, lastName } from './syntax.js';

/** A name that a file imports or requires. `path` starts with the export's name, and is empty for the whole module. */
export interface Binding {
  name: string | undefined;
  from: string;
  path: string[];
}

function required(node: Node): Omit<Binding, 'name'> | undefined {
  if (node.type === 'MemberExpression') {
    const [owner, name] = [required(node.object), keyName(node.property, node.computed)];
    return owner && name !== undefined ? { ...owner, path: [...owner.path, name] } : undefined;
  }
  if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier' || !node.arguments[0]) return undefined;
  if (/^_+(interopRequire|import)/.test(node.callee.name)) return required(node.arguments[0]);
  const from = node.callee.name === 'require' ? constantOf(node.arguments[0])?.value : undefined;
  return typeof from === 'string' ? { from, path: [] } : undefined;
}

export function importsOf(source: ParsedSource | undefined): Binding[] {
  const bindings: Binding[] = [];
  if (!source) return bindings;
  walk(source.program, (node) => {
    if (node.type === 'ImportDeclaration') {
      for (const each of node.importKind === 'type' ? [] : node.specifiers) {
        const exported =
          each.type === 'ImportSpecifier'
            ? keyName(each.imported, false)
            : each.type === 'ImportDefaultSpecifier'
              ? 'default'
              : undefined;
        bindings.push({ name: each.local.name, from: node.source.value, path: exported ? [exported] : [] });
      }
    } else if ((node.type === 'ExportAllDeclaration' || node.type === 'ExportNamedDeclaration') && node.source) {
      bindings.push({ name: undefined, from: node.source.value, path: [] });
    }
    const assigned =
      node.type === 'AssignmentExpression' && node.left.type === 'Identifier' ? required(node.right) : undefined;
    if (assigned)
      bindings.push({ ...assigned, name: lastName((node as Extract<Node, { type: 'AssignmentExpression' }>).left) });
    if (assigned) return false;
    const origin = required(node.type === 'VariableDeclarator' && node.init ? node.init : node);
    if (!origin) return !isFunction(node) || source.text.includes('require(');
    if (node.type !== 'VariableDeclarator' || node.id.type !== 'ObjectPattern') {
      bindings.push({
        ...origin,
        name: node.type === 'VariableDeclarator' && node.id.type === 'Identifier' ? node.id.name : undefined,
      });
      return false;
    }
    for (const each of node.id.properties) {
      const key = each.type === 'Property' ? keyName(each.key, each.computed) : undefined;
      const name = each.type === 'Property' && each.value.type === 'Identifier' ? each.value.name : undefined;
      if (key) bindings.push({ name, from: origin.from, path: [...origin.path, key] });
    }
    return false;
  });
  return bindings;
}
