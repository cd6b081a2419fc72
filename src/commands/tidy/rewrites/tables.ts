import type { Node } from 'oxc-parser';
import { variablesIn } from '../../../source/scopes.js';
import { linesIn, settled, shapeOf } from './code-text.js';
import { plainTests, type TestSource, wordsInTitle } from './test-source.js';
import { columnsOf, isFreeName, isValueOrDocument, nameColumns, type ParameterNames } from './values.js';
import { declarationOf, rangeOf, type Table, type TableRow, tableText } from './write-tables.js';

const LEAST_ROWS = 3;
const MOST_COLUMNS = 4;
/** A row may move up past this many other tests. */
const WIDEST_GAP = 3;
/** A table must be this much shorter than its tests, or they read better as they are. */
const MOST_SHARE_OF_LINES = 0.75;

interface SimilarTests {
  rows: TableRow[];
  holes: Node[][];
  lastIndex: number;
}

/** Tests that are not neighbors may have one shape by chance, and belong together only if their names say so. */
function areRelated(one: TableRow, other: TableRow): boolean {
  const [words, others] = [wordsInTitle(one.test), wordsInTitle(other.test)];
  return words.filter((word) => others.includes(word)).length * 2 >= Math.max(1, words.length, others.length);
}

function runsIn(source: TestSource): SimilarTests[] {
  const runs: SimilarTests[] = [];
  const open = new Map<string, SimilarTests>();
  const rows = plainTests(source);
  for (const [index, row] of rows.entries()) {
    const previous = rows[index - 1];
    const gap = source.text.slice(previous?.statement.end, rangeOf(source, row).start);
    // Other code, or a comment that stands apart, begins another section.
    if (gap.trim() !== '' || source.lineAt(previous?.statement.end ?? 0) === source.lineAt(rangeOf(source, row).start))
      open.clear();
    const { call, body } = row.test;
    const shape = shapeOf(source, body as Node, { isHole: isValueOrDocument });
    const key = [call.callee, ...call.arguments.slice(1)]
      .map((node) => (node === body ? shape.key : shapeOf(source, node).key))
      .join();
    const known = open.get(key);
    const between = index - (known?.lastIndex ?? 0) - 1;
    const joins =
      known && (between === 0 || (between <= WIDEST_GAP && known.rows.some((other) => areRelated(row, other))));
    const run = joins ? known : { rows: [], holes: [], lastIndex: index };
    if (!joins) runs.push(run);
    run.rows.push(row);
    run.holes.push(shape.holes);
    run.lastIndex = index;
    open.set(key, run);
  }
  return runs.filter((run) => run.rows.length >= LEAST_ROWS);
}

export function findTables(source: TestSource, parameters: ParameterNames): Table[] {
  return runsIn(source).flatMap(({ rows, holes }): Table[] => {
    const columns = columnsOf(holes.map((row) => row.map((node) => ({ source, node }))));
    const hasWholeDocument = columns.some(
      ({ cells, places }) =>
        !cells[0]?.part && places.some((node) => source.parents.get(node)?.type === 'TaggedTemplateExpression'),
    );
    if (columns.length === 0 || columns.length > MOST_COLUMNS || hasWholeDocument) return [];
    const taken = new Set(variablesIn(rows[0]?.statement as Node).map(({ name }) => name));
    const declared = columns.map((column) => declarationOf({ source, rows }, column)?.name);
    nameColumns(
      columns.filter((_, index) => !declared[index]),
      taken,
      parameters,
    );
    for (const [index, column] of columns.entries()) column.name = declared[index] ?? column.name;
    const table = { source, rows, columns, taken };
    const lines = rows.reduce((sum, row) => sum + linesIn(source, rangeOf(source, row)) + 1, -1);
    return settled(tableText(table, false)).split('\n').length <= lines * MOST_SHARE_OF_LINES ? [table] : [];
  });
}

/** Gives the columns other names, if all of those can be used. */
export function renameColumns(table: Table, names: readonly string[]): void {
  const wanted = table.columns.map((column, index) =>
    declarationOf(table, column) ? column.name : (names[index] ?? ''),
  );
  const isUsable = wanted.every((name, index) => name === table.columns[index]?.name || isFreeName(name, table.taken));
  if (isUsable && new Set(wanted).size === wanted.length)
    for (const [index, column] of table.columns.entries()) column.name = wanted[index] ?? '';
}
