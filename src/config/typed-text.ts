import { closest, distance } from 'fastest-levenshtein';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import stripBom from 'strip-bom';

/** The known word that `typed` is most likely a slip for. */
export function didYouMean(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const plain = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');
  const best = closest(plain(typed), known.map(plain));
  const near = distance(plain(typed), best) <= Math.max(2, Math.floor(best.length / 3));
  return near ? known.find((word) => plain(word) === best) : undefined;
}

/** Reads JSON as editors save it. */
export const parseJson = (text: string): unknown => JSON.parse(stripBom(text));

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
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(stripBom(text), errors, { allowTrailingComma: true });
  return errors.length === 0 ? value : undefined;
}
