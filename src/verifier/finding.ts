import { digest } from '../domain/digest.js';
import type { Finding } from '../domain/reports/verification.js';

const MOST_SERIOUS_FIRST: readonly Finding['kind'][] = [
  'requirement-mismatch',
  'behavior-change',
  'weak-test',
  'surviving-mutant',
];
const LONGEST_SPAN = 160;

/** `identity` says what the finding is about, in words that a rebase or a formatter leaves alone. */
export function makeFinding(finding: Omit<Finding, 'fingerprint'>, identity: readonly string[]): Finding {
  return { ...finding, fingerprint: digest([finding.kind, finding.file, ...identity].join('\0').replace(/\s+/g, '')) };
}

export function ranked(findings: readonly Finding[]): Finding[] {
  const unique = new Map(findings.toReversed().map((finding) => [finding.fingerprint, finding]));
  return findings
    .filter((finding) => unique.get(finding.fingerprint) === finding)
    .toSorted((one, other) => MOST_SERIOUS_FIRST.indexOf(one.kind) - MOST_SERIOUS_FIRST.indexOf(other.kind));
}

/** Code inside a sentence: on one line, and cut when long. */
export function span(code: string): string {
  const text = code
    .replace(/\s*\n\s*/g, ' ')
    .replaceAll('`', "'")
    .trim();
  return `\`${text.length > LONGEST_SPAN ? `${text.slice(0, LONGEST_SPAN - 1)}…` : text}\``;
}

/** How a call ended, from the search's text for it: a value, or "throws TypeError: …". */
export function thrownIn(outcome: string): { type: string; message: string } | undefined {
  const match = /^(?:throws|rejects(?: with)?) (\w*):? ?(.*)$/s.exec(outcome);
  return match ? { type: match[1] ?? '', message: match[2] ?? '' } : undefined;
}

/** The engine threw it, and no line of the code meant to. */
export function isCrash(outcome: string): boolean {
  const message = thrownIn(outcome)?.message ?? '';
  return /^Cannot (?:read|set|convert|destructure|use 'in'|mix|create property|assign to)|is not (?:a function|iterable|defined|a constructor)|^Maximum call stack|^Invalid (?:array|string) length/.test(
    message,
  );
}

/** The verb and its object, as in "returns `20`" and "would throw `RangeError: x`". */
export function outcomeWords(outcome: string, tense: 'present' | 'past' | 'would'): string {
  const thrown = thrownIn(outcome);
  const verbs = thrown
    ? { present: 'throws', past: 'threw', would: 'would throw' }
    : { present: 'returns', past: 'returned', would: 'would return' };
  return `${verbs[tense]} ${span(thrown ? [thrown.type, thrown.message].filter(Boolean).join(': ') : outcome)}`;
}
