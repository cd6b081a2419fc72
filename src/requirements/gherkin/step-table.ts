const MOST_ROWS = 100;
const JSON_SCALAR = /^(-?(0|[1-9]\d*)(\.\d+)?|true|false|null)$/;
const HEADER_OF_PAIRS = /^(field|key|name|label|property),value$/i;

const cellValue = (cell = ''): unknown => (JSON_SCALAR.test(cell) ? JSON.parse(cell) : cell);

function asObject(pairs: readonly string[][]): string {
  const entries = pairs.map(([key, value]) => [key, cellValue(value)]);
  return JSON.stringify(Object.fromEntries(entries));
}

/** A step's table as JSON where its shape says how to read it, and else as its rows. */
export function tableWords(rows: readonly string[][]): string {
  const [first = [], ...rest] = rows;
  if (first.length === 2 && rows.length < MOST_ROWS) {
    if (HEADER_OF_PAIRS.test(first.join())) return asObject(rest);
    // Several rows of two are as likely a header and records as they are pairs.
    if (rows.length === 1) return asObject(rows);
  } else if (rows.length === 2) {
    const [record = []] = rest;
    return asObject(first.map((key, index) => [key, record[index] ?? '']));
  }
  const written = rows.slice(0, MOST_ROWS).map((cells) => `| ${cells.join(' | ')} |`);
  return `the table ${written.join(' ')}`;
}
