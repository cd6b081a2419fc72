import { parse } from 'shell-quote';

export interface SimpleCommand {
  text: string;
  /** Unset where the shell itself is needed: pipes, redirections, substitutions. */
  words: string[] | undefined;
}

/** Splits a script at `&&` and `;`. */
export function simpleCommands(script: string): SimpleCommand[] {
  const parts = script.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\([^)]*\)|\\.|(?<!&)&(?!&)|[^&;\n])+/g) ?? [];
  return parts
    .map((part) => part.trim())
    .filter(Boolean)
    .map((text) => ({ text, words: wordsOf(text) }));
}

function wordsOf(text: string): string[] | undefined {
  if (/\$\(|`/.test(text)) return undefined;
  const words: string[] = [];
  try {
    // What follows a pipe or a redirection only shapes the output, which Assayer reads by other means.
    for (const entry of parse(text.replace(/\s+\d?>&\d/g, ''), (name) => (name === 'NODE_OPTIONS' ? '' : '\0'))) {
      if (typeof entry === 'string') words.push(entry);
      else if ('comment' in entry || entry.op === '|' || entry.op === '>') break;
      else if (entry.op === 'glob') words.push(entry.pattern);
      else return undefined;
    }
  } catch {
    return undefined;
  }
  return words.some((word) => word.includes('\0')) ? undefined : words;
}

/** The values of an option, written as `--name value` or `--name=value`. */
export function optionValues(words: readonly string[], ...names: string[]): string[] {
  return words.flatMap((word, index) => {
    if (names.includes(word)) return words[index + 1] ?? [];
    return names.some((name) => word.startsWith(`${name}=`)) ? word.slice(word.indexOf('=') + 1) : [];
  });
}
