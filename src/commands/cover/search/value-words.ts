// Values and errors as they stand in a test's name.
import type { ThrownError, Value } from '../../../domain/search/program.js';
import { decimalsFor } from '../../../probe/search/compare.js';
import { childrenOf, isExact } from '../../../probe/search/values.js';
import { type Naming, printDate, printPrimitive, printValue } from '../../../search/print.js';

const LONGEST_VALUE = 36;
const LONGEST_MESSAGE = 48;
export const IN_WORDS: Naming = { export: ({ path }) => path.join('.'), result: () => '…', fake: () => '…' };

export const sentence = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join(' ');
export const article = (noun: string): string => `${/^[aeiou]/i.test(noun) ? 'an' : 'a'} ${noun}`;

/** Undefined where it is too long for a name. */
export function brief(value: Value): string | undefined {
  if (value.kind === 'literal' && value.value === '') return 'an empty string';
  if (value.kind === 'literal' && decimalsFor(value.value))
    return `about ${Number(Number(value.value).toPrecision(4))}`;
  if ((value.kind === 'array' || value.kind === 'object') && childrenOf(value).length === 0)
    return `an empty ${value.kind}`;
  const [time] = value.kind === 'built-in' && value.type === 'Date' ? value.items : [];
  if (time?.kind === 'literal')
    return printDate(Number(time.value), true).slice(10, -2).replace('T', ' ').replace(/:00$/, '');
  const code =
    isExact(value) && value.kind !== 'built-in' && value.kind !== 'lambda' ? printValue(value, IN_WORDS) : '…';
  return code.length <= LONGEST_VALUE && !code.includes('…') ? code : undefined;
}

export function kindOf(value: Value, className: string | undefined): string {
  if (value.kind === 'array') return value.items.length === 1 ? 'one item' : `${value.items.length} items`;
  if (value.kind === 'built-in') return article(value.type);
  if (value.kind === 'literal') return article(typeof value.value);
  if (value.kind === 'opaque' && value.type) return article(value.type);
  const keys = 'entries' in value ? value.entries.map(([key]) => key) : [];
  if (className) return article(className);
  const verdict = childrenOf(value).findIndex(
    (part, at) =>
      part.kind === 'literal' &&
      /^(ok|status|success|valid|type|kind|state|error)$/.test(keys[at] ?? '') &&
      brief(part),
  );
  if (verdict !== -1) return `${keys[verdict]}: ${brief(childrenOf(value)[verdict] as Value)}`;
  return keys.length > 0 && keys.length <= 3 ? `the ${keys.join(', ').replace(/, (?=[^,]*$)/, ' and ')}` : 'an object';
}

export function errorInWords({ type, message = '' }: ThrownError): string {
  const isShort = message.length <= LONGEST_MESSAGE;
  if (type !== 'Error' && (!isShort || !/\w \w/.test(message))) return article(type);
  return (
    message && printPrimitive(isShort ? message : `${message.slice(0, LONGEST_MESSAGE - 4).replace(/\s+\S*$/, '')}…`)
  );
}
