import type { Node } from 'oxc-parser';
import type { Range, Splice } from '../../../measure/mutation/mutant.js';
import { literalOf } from '../../../requirements/expressions.js';
import { frameworkOf } from '../../../runners/frameworks.js';
import { type FunctionNode, textOf } from '../../../source/ast.js';
import { nameIn } from '../../../source/surface.js';
import { requoted } from '../../../test-code/modules.js';
import { braces, commentsAbove, commentsIn, indentAt, movedCode, ownComments, removal, unitOf } from './code-text.js';
import type { plainTests, TestSource } from './test-source.js';
import { type Cell, type Column, isFreeName, referenceTo } from './values.js';

const MOST_POSITIONAL_COLUMNS = 3;
const WIDEST_ROW = 120;

export type Row = ReturnType<typeof plainTests>[number];

/** Tests of one group that differ only in their values. */
export interface Table {
  source: TestSource;
  rows: Row[];
  columns: Column[];
  /** The names that a column cannot have. */
  taken: Set<string>;
}

/** A test with the comments above it. */
export function rangeOf(source: TestSource, { statement }: Row): Range {
  return { start: (commentsAbove(source, statement)[0] ?? statement).start, end: statement.end };
}

/** The statement `const input = …`, if a column's value is all that it holds. The column then takes its place. */
export function declarationOf(
  { source, rows }: Pick<Table, 'source' | 'rows'>,
  { places, cells }: Column,
): { statement: Node; name: string } | undefined {
  const declarator = cells[0]?.part ? undefined : source.parents.get(places[0] as Node);
  const statement = declarator && source.parents.get(declarator);
  if (declarator?.type !== 'VariableDeclarator' || declarator.id.type !== 'Identifier' || declarator.id.typeAnnotation)
    return undefined;
  const isAlone =
    statement?.type === 'VariableDeclaration' && statement.kind === 'const' && statement.declarations.length === 1;
  return isAlone && source.parents.get(statement) === rows[0]?.test.body?.body
    ? { statement, name: declarator.id.name }
    : undefined;
}

/** The column that every title spells out between the same words, with those words. */
function titleColumn({ rows, columns }: Table): { column: Column; before: string; after: string } | undefined {
  for (const column of columns) {
    const values = column.cells.map(({ node, part }) => (part ? undefined : literalOf(node)?.value));
    if (!values.every((value) => typeof value === 'string' || Number.isInteger(value))) continue;
    const [title = '', value = ''] = [rows[0]?.test.title, String(values[0])];
    for (let at = title.indexOf(value); at !== -1 && value !== ''; at = title.indexOf(value, at + 1)) {
      const [before, after] = [title.slice(0, at), title.slice(at + value.length)];
      const fits = rows.every(({ test }, index) => test.title === before + String(values[index]) + after);
      if (fits && !/[%$`'"\\\n]/.test(before + after)) return { column, before, after };
    }
  }
  return undefined;
}

export function tableText(table: Table, positional: boolean): string {
  const { source, rows } = table;
  const { layout } = source.conventions;
  const { statement, test } = rows[0] as Row;
  const [indent, unit] = [indentAt(source, statement.start), unitOf(layout)];
  const titled = titleColumn(table);
  const columns = titled
    ? [titled.column, ...table.columns.filter((column) => column !== titled.column)]
    : table.columns;
  const title =
    ['name', 'title', 'testName'].find((name) =>
      isFreeName(name, new Set([...table.taken, ...columns.map((column) => column.name)])),
    ) ?? 'testTitle';
  const names = [...(titled ? [] : [title]), ...columns.map(({ name }) => name)];
  const comments = ownComments(rows.map((row) => ({ source, range: row.statement })));
  const comma = layout.trailingComma === 'none' ? '' : ',';

  const lines = rows.map((row, index) => {
    const cells: Cell[] = [
      ...(titled ? [] : [{ source, node: row.test.call.arguments[0] as Node }]),
      ...columns.map((column) => column.cells[index] as Cell),
    ];
    const nodes = cells.map(({ node }) => node);
    const entries = cells.map(({ node, part }, at) => {
      const value = part
        ? requoted(layout.singleQuote ? "'" : '"', textOf(source, part))
        : movedCode(source, [node], indent + unit + unit);
      return positional ? value : `${names[at]}: ${value}`;
    });
    const short = positional ? `[${entries.join(', ')}]` : braces(entries.join(', '), layout);
    const [open, close] = positional ? '[]' : '{}';
    const long = `${open}\n${entries.map((entry) => indent + unit + unit + entry).join(',\n')}${comma}\n${indent}${unit}${close}`;
    const inValues = nodes.flatMap((node) => commentsIn(source, node));
    const notes = [
      ...commentsAbove(source, row.statement),
      ...(comments[index] ?? []).filter((comment) => !inValues.includes(comment)),
    ];
    const fits = !/[\n\0]/.test(short) && (indent + unit + short).length < WIDEST_ROW;
    return [...notes.map((note) => textOf(source, note)), fits ? short : long]
      .map((line) => indent + unit + line)
      .join('\n');
  });
  const list = `[\n${lines.join(',\n')}${comma}\n${indent}]`;

  const splices: Splice[] = [
    ...(comments[0] ?? []).map((comment) => removal(source, comment)),
    ...columns.flatMap((column) => {
      const declared = declarationOf(table, column)?.statement;
      return column.places.map((node, index) =>
        declared && index === 0 ? removal(source, declared) : referenceTo(column, { source, node }),
      );
    }),
  ];
  const { start, end } = test.call.arguments[0] as Node;
  if (!positional) {
    const text = titled ? `\`${titled.before}\${${titled.column.name}}${titled.after}\`` : title;
    const body = movedCode(source, [statement], indent + unit, [...splices, { start, end, text }]);
    return `for (const ${braces(names.join(', '), layout)} of ${list}) {\n${indent}${unit}${body}\n${indent}}`;
  }
  const mark = source.text.charAt(start);
  const at = source.text.indexOf('(', (test.body as FunctionNode).start) + 1;
  const code = movedCode(source, [statement], indent, [
    ...splices,
    { start: test.call.callee.end, end: test.call.callee.end, text: '\u0001' },
    { start, end, text: mark + (titled ? `${titled.before}%s${titled.after}` : '%s') + mark },
    { start: at, end: at, text: names.map((name) => (name === title ? `_${name}` : name)).join(', ') },
  ]);
  return code.replace('\u0001', () => `.each(${list})`);
}

/** Writes a file's tables, all in one manner: with `each` where the runner has it and the rows are short, else as loops. */
export function writeTables(tables: readonly Table[]): Splice[] {
  const suitsEach = (table: Table): boolean =>
    frameworkOf(table.source.conventions.runner).dialect.hasEach === true &&
    table.rows[0]?.test.body?.params.length === 0 &&
    nameIn(table.rows[0]?.test.call.callee) !== undefined &&
    table.columns.length <= MOST_POSITIONAL_COLUMNS &&
    !/^\s*\[$/m.test(tableText(table, true));
  const positional = tables.every(suitsEach);
  return tables.flatMap((table) =>
    table.rows.map((row, index) => {
      const range = rangeOf(table.source, row);
      if (index === 0) return { ...range, text: tableText(table, positional) };
      // A later row goes with the line breaks before it.
      return { start: table.source.text.slice(0, range.start).trimEnd().length, end: range.end, text: '' };
    }),
  );
}
