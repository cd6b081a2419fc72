// What a module declares and exports at its top level, in ESM and in CommonJS.
import type { Node } from 'oxc-parser';
import { type FunctionNode, isFunction, type ParsedSource } from '../../source/ast.js';
import { chainOf, keyName, lastName, unwrapped } from './syntax.js';

export interface Exported {
  /** As in `Import`: a name, `default`, or `*` for `module.exports`. */
  name: string;
  /** What the module calls it, if anything. */
  local: string | undefined;
  value: Node;
}

function declaredBy(statement: Node | null | undefined): [name: string, value: Node][] {
  if (statement?.type === 'VariableDeclaration') {
    return statement.declarations.flatMap(({ id, init }) =>
      id.type === 'Identifier' && init ? [[id.name, init]] : [],
    );
  }
  const isNamed = statement?.type === 'FunctionDeclaration' || statement?.type === 'ClassDeclaration';
  return isNamed && statement.id ? [[statement.id.name, statement]] : [];
}

export function declarationsOf({ program }: ParsedSource): Map<string, Node> {
  return new Map(
    program.body.flatMap((statement) => declaredBy('declaration' in statement ? statement.declaration : statement)),
  );
}

/** The value behind a name that the module declares. Any other node is its own value. */
export function resolved(source: ParsedSource, node: Node): Node {
  const declarations = declarationsOf(source);
  let value = unwrapped(node);
  for (let hops = 0; hops < 4 && value.type === 'Identifier'; hops++) {
    value = unwrapped(declarations.get(value.name) ?? value);
    if (value.type === 'AssignmentExpression') value = unwrapped(value.right);
  }
  return value;
}

/** Babel and TypeScript lower `class extends Component` to a function that is called at once with the base class. */
export function loweredComponentIn(node: Node): FunctionNode | undefined {
  if (node.type !== 'CallExpression') return undefined;
  const [callee, [base]] = [unwrapped(node.callee), node.arguments];
  return base && isFunction(callee) && /^(Pure)?Component$/.test(lastName(base) ?? '') ? callee : undefined;
}

/** The function or class in a value, looking through wrappers such as `memo(…)` and `asyncHandler(…)`. */
export function coreOf(
  source: ParsedSource,
  node: Node,
  depth = 0,
): FunctionNode | Extract<Node, { superClass: unknown }> | undefined {
  const value = resolved(source, node);
  if (isFunction(value) || value.type === 'ClassDeclaration' || value.type === 'ClassExpression') return value;
  const inner = value.type === 'CallExpression' && depth < 3 ? value.arguments[0] : undefined;
  return loweredComponentIn(value) ?? (inner && coreOf(source, inner, depth + 1));
}

function localNameOf(node: Node): string | undefined {
  const value = unwrapped(node);
  if (value.type === 'Identifier') return value.name === '_default' ? undefined : value.name;
  if (value.type === 'CallExpression') return value.arguments[0] && localNameOf(value.arguments[0]);
  return 'id' in value && value.id?.type === 'Identifier' ? value.id.name : undefined;
}

const exported = (name: string, value: Node): Exported => ({ name, local: localNameOf(value), value });

function assignedExports(target: Node, value: Node): Exported[] {
  const chain = chainOf(target)?.join('.') ?? '';
  const member = /^(?:module\.)?exports\.([\w$]+)$/.exec(chain)?.[1];
  if (member) return /^(Unary|Assignment)Expression$/.test(value.type) ? [] : [exported(member, value)];
  if (chain !== 'module.exports') return [];
  return value.type === 'ObjectExpression'
    ? [...propertiesOf(value)].map((entry) => exported(...entry))
    : [exported('*', value)];
}

export function exportsOf({ program }: ParsedSource): Exported[] {
  return program.body.flatMap((statement): Exported[] => {
    if (statement.type === 'ExportDefaultDeclaration') return [exported('default', statement.declaration)];
    if (statement.type === 'ExportNamedDeclaration' && !statement.source) {
      return [
        ...declaredBy(statement.declaration).map(([name, value]) => ({ name, local: name, value })),
        ...statement.specifiers.map((specifier) => exported(keyName(specifier.exported, false) ?? '', specifier.local)),
      ];
    }
    // Babel writes `var _default = exports.default = Card`.
    const values =
      statement.type === 'ExpressionStatement'
        ? [statement.expression]
        : declaredBy(statement).map(([, value]) => value);
    return values
      .map(unwrapped)
      .flatMap((value) => (value.type === 'AssignmentExpression' ? assignedExports(value.left, value.right) : []));
  });
}

/** An object literal's values by key. */
export function propertiesOf(node: Node | undefined): Map<string, Node> {
  const object = node && unwrapped(node);
  const properties = object?.type === 'ObjectExpression' ? object.properties : [];
  return new Map(
    properties.flatMap((property) => {
      const key = property.type === 'Property' ? keyName(property.key, property.computed) : undefined;
      return key !== undefined && property.type === 'Property' ? [[key, property.value] as const] : [];
    }),
  );
}
