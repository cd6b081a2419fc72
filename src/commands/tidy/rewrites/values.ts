import type { Node } from 'oxc-parser';
import type { Range, Splice } from '../../../measure/mutation/mutant.js';
import { literalOf } from '../../../requirements/expressions.js';
import { textOf } from '../../../source/ast.js';
import { isIdentifier, isVariableName } from '../../../source/identifiers.js';
import { nameIn } from '../../../source/surface.js';
import { chainOf } from '../../../source/test-calls.js';
import { shapeOf } from './code-text.js';
import type { TestSource } from './test-source.js';

const ORDINALS = ['first', 'second', 'third', 'fourth'];

/** The name of a production function's parameter, where that is known. */
export type ParameterNames = (callee: string, index: number) => string | undefined;

/** A value in one piece of code. */
export interface Cell {
  source: TestSource;
  node: Node;
  /** Of a long text, the words that the other pieces have otherwise. */
  part?: Range;
}

/** What differs between like pieces of code: one value in each, which the first has at all of `places`. */
export interface Column {
  name: string;
  cells: Cell[];
  places: Node[];
}

export const pascal = (word: string): string =>
  word.replace(/(?:^|[^A-Za-z\d]+)([A-Za-z\d]?)/g, (_, letter: string) => letter.toUpperCase());
export const isFreeName = (name: string, taken: ReadonlySet<string>): boolean =>
  isVariableName(name) && !taken.has(name);

/** Plain data that a variable could stand in for. */
export function isValue(node: Node, parent: Node | undefined): boolean {
  if (!parent || literalOf(node) === undefined) return false;
  const isKey = 'key' in parent && parent.key === node;
  const isProperty = parent.type === 'MemberExpression' && parent.property === node && !parent.computed;
  const isFixed =
    /^(TS|Import|Tagged|ExpressionStatement)/.test(parent.type) ||
    (parent.type === 'CallExpression' && /^(require|plan|assertions)$/.test(chainOf(parent.callee).at(-1) ?? ''));
  // A JSX attribute has entities and no escapes, so as a string such a text would be another.
  const isMarkup = parent.type === 'JSXAttribute' && node.type === 'Literal' && /[\\&\n]/.test(node.raw ?? '');
  return !isKey && !isProperty && !isFixed && !isMarkup;
}

export const isPrimitive = (node: Node, parent: Node | undefined): boolean =>
  !/^(Object|Array)Expression$/.test(node.type) && isValue(node, parent);

/** A value, or a document whose tag only joins its pieces. */
export const isValueOrDocument = (node: Node, parent: Node | undefined): boolean =>
  parent?.type === 'TaggedTemplateExpression'
    ? node === parent.quasi && literalOf(node) !== undefined && /^(gql|graphql)$/.test(nameIn(parent.tag) ?? '')
    : isValue(node, parent);

/** For texts of several lines that differ within one, each with its own words of that line. */
function partsOf(cells: readonly Cell[]): Cell[] | undefined {
  const texts = cells.map(({ source, node }) =>
    node.type === 'TemplateLiteral' ? textOf(source, node).split(/(?<=[ \n])|(?=\n)/) : [],
  );
  const [first = []] = texts;
  const most = Math.min(...texts.map(({ length }) => length));
  let [head, tail] = [0, 0];
  while (head < most && texts.every((words) => words[head] === first[head])) head++;
  while (head + tail < most && texts.every((words) => words.at(-1 - tail) === first.at(-1 - tail))) tail++;
  const [before, after] = [first.slice(0, head).join(''), first.slice(first.length - tail).join('')];
  const parts = cells.map((cell) => ({
    ...cell,
    part: { start: cell.node.start + before.length, end: cell.node.end - after.length },
  }));
  const isPlain = parts.every(({ source, part }) => !/[\n\\`]/.test(textOf(source, part)));
  return isPlain && (before + after).includes('\n') ? parts : undefined;
}

/** The holes whose values differ. Where objects differ in one field only, that field is the column. */
export function columnsOf(rows: readonly (readonly Cell[])[]): Column[] {
  const textsOf = (cells: readonly Cell[]): string[] => cells.map(({ source, node }) => shapeOf(source, node).key);
  const differing = (table: readonly (readonly Cell[])[]): Cell[][] =>
    (table[0] ?? [])
      .map((_, index) => table.map((row) => row[index] as Cell))
      .filter((cells) => new Set(textsOf(cells)).size > 1);
  const columns = new Map<string, Column>();
  for (const whole of differing(rows)) {
    const shapes = whole.map(({ source, node }) => shapeOf(source, node, { isHole: isPrimitive }));
    const fields = shapes.every(({ key }) => key === shapes[0]?.key)
      ? differing(shapes.map(({ holes }, row) => holes.map((node) => ({ source: (whole[row] as Cell).source, node }))))
      : [];
    const cells = (fields.length === 1 && fields[0]) || partsOf(whole) || whole;
    const { node } = cells[0] as Cell;
    // Two equal objects are still two, and a test may change one of them.
    const key = cells.some((cell) => cell.part || /^(Object|Array)Expression$/.test(cell.node.type))
      ? String(node.start)
      : textsOf(cells).join('\n');
    if (!columns.get(key)?.places.push(node)) columns.set(key, { name: '', cells, places: [node] });
  }
  return [...columns.values()];
}

/** A name for a value, from what the code does with it. */
function roleOf({ source, node }: Cell, parameters: ParameterNames): string | undefined {
  const parent = source.parents.get(node);
  if (parent?.type === 'VariableDeclarator') return nameIn(parent.id);
  if (parent?.type === 'AssignmentExpression') return chainOf(parent.left).at(-1);
  if (parent?.type === 'JSXAttribute' && parent.name.type === 'JSXIdentifier') return parent.name.name;
  if (parent?.type === 'ArrayExpression' || parent?.type === 'TaggedTemplateExpression')
    return roleOf({ source, node: parent }, parameters);
  if (parent?.type === 'Property') {
    const outer = roleOf({ source, node: source.parents.get(parent) ?? parent }, parameters);
    return outer?.startsWith('expected') ? `expected${pascal(nameIn(parent.key) ?? '')}` : nameIn(parent.key);
  }
  if (parent?.type !== 'CallExpression' && parent?.type !== 'NewExpression') return undefined;
  const chain = chainOf(parent.callee);
  const index = parent.arguments.indexOf(node as (typeof parent.arguments)[number]);
  const isMatcher = (chain[0] === 'expect' && chain.length > 1) || chain.includes('should');
  const isAssert = index > 0 && (chain.includes('assert') || /^(same|is|\w*[eE]qual)$/.test(chain.at(-1) ?? ''));
  if (isAssert && (index > 1 || chain.at(-1) === 'ok')) return 'message';
  return isMatcher || isAssert ? 'expected' : parameters(chain.at(-1) ?? '', index);
}

/** Names the columns. `taken` are the names that the code around them uses. */
export function nameColumns(columns: readonly Column[], taken: ReadonlySet<string>, parameters: ParameterNames): void {
  const roles = columns.map(({ cells, places }) => {
    const own = places.flatMap((node) => roleOf({ source: (cells[0] as Cell).source, node }, parameters) ?? []);
    const role = (own.find((each) => !each.startsWith('expected')) ?? own[0] ?? '').replace(/^_+/, '');
    return (role.length > 1 && isIdentifier(role) ? role : 'input') + (cells[0]?.part ? 'Part' : '');
  });
  const callees = columns.map(({ cells: [cell] }) => {
    const parent = cell?.source.parents.get(cell.node);
    return parent?.type === 'CallExpression' && chainOf(parent)[0] !== 'expect' ? (chainOf(parent).at(-1) ?? '') : '';
  });
  const used = new Set(taken);
  for (const [index, column] of columns.entries()) {
    const role = roles[index] ?? '';
    const alike = roles.flatMap((each, at) => (each === role ? at : []));
    const isToldByCallee =
      !role.startsWith('expected') && new Set(alike.map((at) => callees[at]).filter(Boolean)).size === alike.length;
    const wanted =
      alike.length > 1 ? `${isToldByCallee ? callees[index] : ORDINALS[alike.indexOf(index)]}${pascal(role)}` : role;
    const choices = [wanted, wanted.startsWith('expected') ? `${wanted}Value` : `given${pascal(wanted)}`];
    column.name = choices.find((name) => isFreeName(name, used)) ?? `${wanted}${index + 1}`;
    used.add(column.name);
  }
}

/** The text that stands for a column at one of its places. */
export function referenceTo({ name, cells }: Column, { source, node }: Cell): Splice {
  if (cells[0]?.part) return { ...cells[0].part, text: `\${${name}}` };
  const parent = source.parents.get(node);
  const isShorthand = parent?.type === 'Property' && nameIn(parent.key) === name && !parent.computed;
  const { start, end } = isShorthand ? parent : node;
  return { start, end, text: parent?.type === 'JSXAttribute' ? `{${name}}` : name };
}
