import type { Node } from 'oxc-parser';
import { type ParsedSource, walk } from '../source/ast.js';

const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

function linesOf(source: ParsedSource, node: Pick<Node, 'start' | 'end'>): number[] {
  return range(source.lineAt(node.start), source.lineAt(Math.max(node.start, node.end - 1)));
}

/** The lines that define an export, or one member of it. Empty if the file exports no such thing. */
export function exportedRange(source: ParsedSource, name: string, member?: string): number[] {
  const statements = source.program.body;
  const codeOf = (node: Node): string => source.text.slice(node.start, node.end);
  const exported = statements.some((statement) => {
    const exporting = statement.type.startsWith('Export') || /^(module\.)?exports\b/.test(codeOf(statement));
    return (
      exporting &&
      codeOf(statement)
        .split(/[^\w$]+/)
        .includes(name)
    );
  });
  if (!exported) return [];
  const local = statements.flatMap((statement) => localNamesOf(statement, name, codeOf))[0] ?? name;
  const definitions = statements.flatMap((statement) => definitionsIn(statement, local, codeOf));
  const parts = member === undefined ? definitions : definitions.flatMap((node) => membersIn(node, member, codeOf));
  return [...new Set(parts.flatMap((node) => linesOf(source, node)))];
}

/** The names in the file of what a statement exports as `name`, as in `export { inner as name }`. */
function localNamesOf(statement: Node, name: string, codeOf: (node: Node) => string): string[] {
  if (statement.type === 'ExportNamedDeclaration' && !statement.source)
    return statement.specifiers.filter(({ exported }) => codeOf(exported) === name).map(({ local }) => codeOf(local));
  if (statement.type !== 'ExpressionStatement' || statement.expression.type !== 'AssignmentExpression') return [];
  const { left, right } = statement.expression;
  const path = codeOf(left).replace(/^module\./, '');
  const values =
    path === 'exports' && right.type === 'ObjectExpression'
      ? right.properties.flatMap((entry) =>
          entry.type === 'Property' && codeOf(entry.key) === name ? entry.value : [],
        )
      : path === `exports.${name}`
        ? [right]
        : [];
  return values.filter(({ type }) => type === 'Identifier').map(codeOf);
}

function definitionsIn(outer: Node, name: string, codeOf: (node: Node) => string): Node[] {
  const statement = 'declaration' in outer && outer.declaration ? outer.declaration : outer;
  if (statement.type === 'VariableDeclaration') {
    return statement.declarations.filter(
      ({ id, init }) => codeOf(id) === name && init && !codeOf(init).startsWith('require('),
    );
  }
  if (statement.type === 'FunctionDeclaration' || statement.type === 'ClassDeclaration') {
    return statement.id?.name === name ? [statement] : [];
  }
  if (statement.type !== 'ExpressionStatement' || statement.expression.type !== 'AssignmentExpression') return [];
  const { left, right } = statement.expression;
  const path = codeOf(left).replace(/^(module\.)?exports\.?/, '');
  if (path.split('.')[0] === name) return right.type === 'Identifier' ? [] : [statement];
  if (path !== '') return [];
  if (right.type === 'ObjectExpression') return membersIn(right, name, codeOf).filter((node) => codeOf(node) !== name);
  return 'id' in right && right.id?.name === name ? [statement] : [];
}

function membersIn(definition: Node, member: string, codeOf: (node: Node) => string): Node[] {
  const found: Node[] = [];
  walk(definition, (node) => {
    const key =
      'key' in node
        ? codeOf(node.key)
        : node.type === 'AssignmentExpression'
          ? codeOf(node.left).split('.').at(-1)
          : undefined;
    if (key === member) found.push(node);
    return key === undefined;
  });
  return found;
}
