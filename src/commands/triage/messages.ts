import { firstLines } from '../../domain/words.js';

const LONGEST_VALUE = 200;
const ASSERTION = /^(AssertionError|Error: expect\(|expect\()/;
const DIFF_HEADING = /^\s*(?:- Expected.*\n\+ Received.*|\+ actual - expected.*)\n/m;
const PAIRS = [
  /loosely deep-equal:\s+(?<actual>[\s\S]+?)\s+should loosely deep-equal\s+(?<expected>[\s\S]+)/,
  /^\s*Expected(?: [\w ]+)?: +(?<expected>.+)\n(?:.*\n)??\s*Received(?: [\w ]+)?: +(?<actual>.+)/m,
  /expected (?<actual>.+?) to (?:be|(?:deep(?:ly)? |strictly )?equal) (?!a |an |called|defined|less|greater|at )(?<expected>.+?)(?: \/\/.*)?$/m,
  /^(?:AssertionError.*?: )?(?<actual>.+?) (?:!==|==) (?<expected>.+)$/m,
];

const oneLine = (text: string): string => {
  const line = text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/,(?=( [\]}],?)+$)/g, '');
  return line.length > LONGEST_VALUE ? `${line.slice(0, LONGEST_VALUE)}…` : line;
};

/** The line of a failure's message that says what went wrong. */
export function gistOf(message: string): string {
  const lines = firstLines(message, 40).split('\n');
  return oneLine(
    lines.find((line) => /^\s*\w*Error\b|\berror TS/.test(line)) ?? lines.find((line) => line.trim()) ?? '',
  );
}

export const isAssertion = (message: string): boolean => ASSERTION.test(gistOf(message));

/** The same for failures that differ only in their values and places. */
export function signatureOf(message: string): string {
  if (isAssertion(message)) return 'assertion';
  return gistOf(message)
    .replace(/(?:imported )?from .*/, '')
    .replace(/[^\s'"]*\//g, '')
    .replace(/\d+/g, '#');
}

/** Reads the two values from the words of Vitest, Jest, Chai or node:assert. */
export function valuesIn(message: string): { expected: string; actual: string } | undefined {
  const thrown =
    /to not throw(?: an error)? but (.+) was thrown|Got unwanted (?:exception|rejection).*\nActual message: (.+)/.exec(
      message,
    );
  if (thrown) return { expected: 'no error', actual: oneLine(thrown[1] ?? thrown[2] ?? '') };
  const heading = DIFF_HEADING.exec(message);
  const lines = heading ? message.slice(heading.index + heading[0].length).split('\n') : [];
  const sideOf = (mark: string, all: boolean): string =>
    lines.flatMap((line) => (line.startsWith(mark) || (all && /^ +[^ ^]/.test(line)) ? line.slice(1) : [])).join(' ');
  if (sideOf('-', false) || sideOf('+', false)) {
    // Of a long value, only the lines that differ say anything.
    const fits = ['-', '+'].every((mark) => !oneLine(sideOf(mark, true)).endsWith('…'));
    return {
      expected: oneLine(sideOf('-', fits)) || 'nothing there',
      actual: oneLine(sideOf('+', fits)) || 'nothing there',
    };
  }
  const { expected, actual } = PAIRS.map((form) => form.exec(message)?.groups).find(Boolean) ?? {};
  return expected && actual ? { expected: oneLine(expected), actual: oneLine(actual) } : undefined;
}
