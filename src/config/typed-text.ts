import { isUtf8 } from 'node:buffer';
import { closest, distance } from 'fastest-levenshtein';

/** Reads a file as editors save it: UTF-8, UTF-16 or Windows-1252, with any line ends. */
export function decodeText(content: Buffer): string {
  const bigEndian = (content[0] === 0xfe && content[1] === 0xff) || (content[0] === 0 && content[1] !== 0);
  const littleEndian = (content[0] === 0xff && content[1] === 0xfe) || (content[0] !== 0 && content[1] === 0);
  const encoding = bigEndian ? 'utf-16be' : littleEndian ? 'utf-16le' : isUtf8(content) ? 'utf-8' : 'windows-1252';
  return new TextDecoder(encoding).decode(content).replace(/\r+\n?/g, '\n');
}

/** The known word that `typed` is most likely a slip for. */
export function didYouMean(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const plain = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');
  const best = closest(plain(typed), known.map(plain));
  const near = distance(plain(typed), best) <= Math.max(2, Math.floor(best.length / 3));
  return near ? known.find((word) => plain(word) === best) : undefined;
}

/** Reads JSON as editors save it. */
export const parseJson = (text: string): unknown => JSON.parse(text.replace(/^\uFEFF/, ''));

/** The same, for text that may as well be something else. */
export function tryJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** For tools' files, which may have comments and trailing commas. */
export function tryLooseJson(text: string): unknown {
  const keepStrings = (_: string, string = ''): string => string;
  const bare = text.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g, keepStrings);
  return tryJson(bare.replace(/("(?:\\.|[^"\\])*")|,(?=\s*[\]}])/g, keepStrings));
}
