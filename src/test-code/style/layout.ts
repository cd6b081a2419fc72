import { type ParsedSource, walk } from '../../source/ast.js';
import { DEFAULT_LAYOUT, type Layout } from './conventions.js';

/** The answer of the first source that gives one. */
function firstAnswer<T>(sources: readonly ParsedSource[], ask: (source: ParsedSource) => T | undefined): T | undefined {
  for (const source of sources) {
    const answer = ask(source);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** Reads quotes, semicolons and the like from code, the most telling source first. */
export function layoutOf(sources: readonly ParsedSource[]): Layout {
  const vote = (type: RegExp, holds: (code: string) => boolean | undefined): boolean | undefined =>
    firstAnswer(sources, ({ program, text }) => {
      let balance = 0;
      walk(program, (node, parent) => {
        if (!type.test(node.type) || /^(For|JSXAttribute)/.test(parent?.type ?? '')) return;
        const answer = holds(text.slice(node.start, node.end));
        if (answer !== undefined) balance += answer ? 1 : -1;
      });
      return balance === 0 ? undefined : balance > 0;
    });
  const indent = firstAnswer(sources, ({ text }) => /^\S.*[{[(]\r?\n(\t| {2,8})\S/m.exec(text)?.[1]);
  const widest = Math.max(0, ...(sources[0]?.text.split('\n').slice(0, 2000) ?? []).map((line) => line.length));
  const lists = /^(Object|Array)Expression$/;
  return {
    singleQuote: vote(/^Literal$/, (code) => (/^['"]/.test(code) ? code.startsWith("'") : undefined)) ?? true,
    semi:
      vote(/^(ExpressionStatement|ImportDeclaration|ReturnStatement|VariableDeclaration)$/, (code) =>
        code.endsWith(';'),
      ) ?? true,
    bracketSpacing:
      vote(/^(Object(Expression|Pattern)|ImportDeclaration)$/, (code) =>
        /\{ ?\w/.test(code) ? /\{ \w/.test(code) : undefined,
      ) ?? true,
    trailingComma:
      vote(lists, (code) => (/\n\s*.$/.test(code) ? /,\s*.$/.test(code) : undefined)) === false ? 'none' : 'all',
    useTabs: indent === '\t',
    tabWidth: indent?.startsWith(' ') ? indent.length : DEFAULT_LAYOUT.tabWidth,
    printWidth: widest > DEFAULT_LAYOUT.printWidth ? 120 : DEFAULT_LAYOUT.printWidth,
    endOfLine: sources[0]?.text.includes('\r\n') ? 'crlf' : 'lf',
  };
}
