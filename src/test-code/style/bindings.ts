import type { Node } from 'oxc-parser';
import { type ParsedSource, walk } from '../../source/ast.js';

/** A name that a file imports or requires at its top level. `name` is as in `Import`. */
export interface Binding {
  specifier: string;
  name: string;
  as: string;
  typeOnly: boolean;
  /** The specifier or pattern property that declares it, and the statement around that. */
  node: Node;
  statement: Node;
}

export function bindingsOf({ program }: ParsedSource): Binding[] {
  return program.body.flatMap((statement): Binding[] => {
    if (statement.type === 'VariableDeclaration') {
      return statement.declarations.flatMap(({ id, init }) => requiredBy(id, init, statement));
    }
    if (statement.type !== 'ImportDeclaration') return [];
    return statement.specifiers.map((node) => {
      const named = node.type === 'ImportSpecifier';
      return {
        specifier: statement.source.value,
        name: named ? nameOf(node.imported) : node.type === 'ImportDefaultSpecifier' ? 'default' : '*',
        as: node.local.name,
        typeOnly: statement.importKind === 'type' || (named && node.importKind === 'type'),
        node,
        statement,
      };
    });
  });
}

function nameOf(node: Node): string {
  return node.type === 'Identifier' ? node.name : node.type === 'Literal' ? String(node.value) : '';
}

/** The specifier, if this is a call of `require`. */
export function requireOf(node: Node | null | undefined): string | undefined {
  if (node?.type !== 'CallExpression' || nameOf(node.callee) !== 'require') return undefined;
  const [specifier] = node.arguments;
  return specifier?.type === 'Literal' ? String(specifier.value) : undefined;
}

function requiredBy(pattern: Node, value: Node | null, statement: Node): Binding[] {
  const picked = value?.type === 'MemberExpression' ? value : undefined;
  const specifier = requireOf(picked?.object ?? value);
  if (specifier === undefined) return [];
  const common = { specifier, typeOnly: false, statement };
  if (pattern.type === 'Identifier') {
    return [{ ...common, name: picked ? nameOf(picked.property) : '*', as: pattern.name, node: pattern }];
  }
  if (pattern.type !== 'ObjectPattern' || picked) return [];
  return pattern.properties.flatMap((node) =>
    node.type === 'Property' && node.value.type === 'Identifier'
      ? [{ ...common, name: nameOf(node.key), as: node.value.name, node }]
      : [],
  );
}

/** Every name that the file declares at its top level. */
export function topLevelNames(source: ParsedSource): Set<string> {
  const names = new Set(bindingsOf(source).map(({ as }) => as));
  for (const outer of source.program.body) {
    const statement = outer.type === 'ExportNamedDeclaration' && outer.declaration ? outer.declaration : outer;
    const declared = statement.type === 'VariableDeclaration' ? statement.declarations : [statement];
    for (const node of declared) {
      if ('id' in node && node.id) for (const { name } of variablesIn(node.id)) names.add(name);
    }
  }
  return names;
}

export interface VariableUse {
  name: string;
  start: number;
  end: number;
  /** It is the `a` of `{ a }`, which also names a property. */
  shorthand: boolean;
}

/** The identifiers under a node that name a variable or a type, and not a property. */
export function variablesIn(root: Node): VariableUse[] {
  const uses = new Map<number, VariableUse>();
  walk(root, (node, parent) => {
    if (node.type !== 'Identifier' && node.type !== 'JSXIdentifier') return;
    const shorthand = parent?.type === 'Property' && parent.shorthand;
    if (parent && !shorthand && namesProperty(node, parent)) return;
    uses.set(node.start, { name: node.name, start: node.start, end: node.start + node.name.length, shorthand });
  });
  return [...uses.values()];
}

function namesProperty(node: Node & { name: string }, parent: Node): boolean {
  if ('computed' in parent && parent.computed) return false;
  if (parent.type === 'JSXAttribute') return true;
  if (node.type === 'JSXIdentifier' && parent.type !== 'JSXMemberExpression') return /^[a-z]/.test(node.name);
  return (
    ('property' in parent && parent.property === node) ||
    ('key' in parent && parent.key === node) ||
    (parent.type === 'TSQualifiedName' && parent.right === node)
  );
}
