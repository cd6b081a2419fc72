export const MOST_STEP_ROWS = 100;

const cellValue = (cell = ''): unknown =>
  /^(-?(0|[1-9]\d*)(\.\d+)?|true|false|null)$/.test(cell) ? JSON.parse(cell) : cell;

/** A Gherkin step's table as JSON where its shape says how to read it, and else as its rows. */
export function tableWords(rows: readonly string[][]): string {
  const [first = [], ...rest] = rows;
  const objectOf = (pairs: readonly string[][]): string =>
    JSON.stringify(Object.fromEntries(pairs.map(([key, value]) => [key, cellValue(value)])));
  if (rows.length < MOST_STEP_ROWS && first.length === 2) {
    if (/^(field|key|name|label|property),value$/i.test(first.join())) return objectOf(rest);
    // Several rows of two are as likely a header and records as they are pairs.
    if (rows.length === 1) return objectOf(rows);
  } else if (rows.length === 2) return objectOf(first.map((key, index) => [key, rest[0]?.[index] ?? '']));
  return `the table ${rows.map((cells) => `| ${cells.join(' | ')} |`).join(' ')}`;
}
