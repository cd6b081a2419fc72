import { stripVTControlCharacters } from 'node:util';
import { lexer, type Token, type Tokens } from 'marked';

/** One statement of a playbook. */
export interface Line {
  text: string;
  /** The headings, labels and list items that it stands under, the outermost first. */
  under: string[];
  /** It only introduces what follows. */
  title: boolean;
}

const BULLET = /^\s*(?:[•◦▪●·‣–—*+-]|\d+[.)]|\[[ xX]\]|[✅❌✓✗☐☑]\uFE0F?)\s*(?=\S)(?!\*|\.\w|\/)/u;
const PROGRAM = /^([cm]?[jt]sx?|(java|type)script|sh|bash|shell|console)\b/i;
const MOST_NESTING = 20;

function cleaned(markdown: string): string {
  return markdown
    .replace(/<\/?(?:code|tt)>/gi, '`')
    .replace(/<!--[\s\S]*?-->|<\/?(?:b|i|em|strong|p|br|li|ul|ol|span|details|summary|h\d)\b[^>]*>/gi, '')
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(
      /`[^`]*`|(\*\*|__)(?=[^\s/*_])([^/]+?)\1(?!\/)|\\([\\*_[\]#.%-])/g,
      (whole, _, bold?: string, escaped?: string) => bold ?? escaped ?? whole,
    )
    .replace(/^([*_])([^*_/]+)\1$/, '$2')
    .replace(/\s+/g, ' ')
    .trim();
}

/** A line that is all bold, ends in a colon or is a heading that Markdown would miss. */
function isLabel(raw: string): boolean {
  return /^\s*(?:(\*\*|__)[^*_]+\1:?|#+\S.*|[^.]*:(?:\*\*|__)?|(?:what|things|files) (?:not )?to \w+)\s*$/i.test(raw);
}

/** Flattens Markdown into its statements. A code block counts unless it holds a program, as a list of paths may stand in one. */
export function linesOf(markdown: string): Line[] {
  const lines: Line[] = [];
  const headings: string[] = [];
  let label: string[] = [];
  const add = (raw: string, parents: readonly string[], title = false): string => {
    const text = cleaned(raw.replace(BULLET, '').replace(BULLET, ''));
    if (text) lines.push({ text, under: [...headings.filter(Boolean), ...label, ...parents], title });
    return text;
  };
  const addText = (text: string, parents: readonly string[]): void => {
    for (const raw of text.split('\n')) {
      const title = isLabel(raw.replace(BULLET, ''));
      if (title && parents.length === 0) label = [];
      const added = add(raw.replace(/^\s*#+/, ''), parents, title);
      if (title && parents.length === 0) label = [added];
    }
  };
  const visit = (token: Token, parents: readonly string[]): void => {
    if (token.type === 'heading') {
      [headings.length, label] = [token.depth - 1, []];
      // Front matter reads as one heading of several lines.
      if (token.text.includes('\n') || (/^\w+: /.test(token.text) && !token.raw.startsWith('#')))
        addText(token.text, parents);
      else headings[token.depth - 1] = add(token.text, parents, true);
    } else if (token.type === 'list') {
      for (const { tokens } of (token as Tokens.List).items) {
        const [own, ...rest] = tokens.filter(({ type }) => type !== 'checkbox');
        if (own && parents.length < MOST_NESTING) addItem(own, rest, parents);
      }
      if (parents.length === 0) label = [];
    } else if (token.type === 'table') addTable(token as Tokens.Table, parents);
    else if (token.type === 'blockquote') for (const inner of token.tokens ?? []) visit(inner, parents);
    else if ('text' in token && !(token.type === 'code' && PROGRAM.test(token.lang ?? '')))
      addText(token.text, parents);
  };
  const addItem = (own: Token, rest: readonly Token[], parents: readonly string[]): void => {
    const raw = own.raw.trim().replace(/\s*\n\s*/g, ' ');
    const text = add(raw, parents, rest.some(({ type }) => type === 'list') && !/[%`]/.test(raw));
    for (const token of rest) visit(token, [...parents, text]);
  };
  const addTable = ({ header, rows }: Tokens.Table, parents: readonly string[]): void => {
    for (const [first, ...cells] of rows) {
      const key = cleaned(first?.text ?? '');
      const [keyTitle = '', ...titles] = header.map(({ text }) => cleaned(text));
      add(key, [...parents, keyTitle], !/%|`/.test(key) && /layer|setting|metric|^$/i.test(keyTitle));
      for (const [index, cell] of cells.entries()) {
        if (!/^(reason|why|rationale|notes?)$/i.test(titles[index] ?? ''))
          add(cell.text, [...parents, key, titles[index] ?? '']);
      }
    }
  };
  for (const token of lexer(
    stripVTControlCharacters(markdown)
      .normalize('NFKC')
      .replace(/[\u200B-\u200D\uFEFF]/g, ''),
  ))
    visit(token, []);
  return lines;
}
