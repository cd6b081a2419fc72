import type { Finding, TraceRow } from '../../domain/reports/verification.js';
import { plural } from '../../domain/words.js';
import { describeSource, type Example, type Expectation, withoutReplays } from '../../requirements/requirement.js';
import { makeFinding, outcomeWords, span } from '../finding.js';
import { lineToReport } from '../subject.js';
import type { Checked } from './check.js';

export function expectationWords(expectation: Expectation): string {
  switch (expectation.kind) {
    case 'value':
      return `returns ${span(expectation.expression)}`;
    case 'text':
      return `returns ${span(expectation.text)}`;
    case 'type':
      return `returns a ${expectation.type}`;
    case 'throws':
      return `throws ${span([expectation.type ?? 'Error', expectation.message].filter(Boolean).join(': '))}`;
  }
}

function mismatch({ requirement, target, evaluation }: Checked, others: number): Finding[] {
  const { quote, source, example } = requirement;
  if (!example || !evaluation) return [];
  const place = target
    ? { file: target.subject.source.path, line: lineToReport(target.subject, target.definition) }
    : { file: source.name, line: source.line ?? 1 };
  const actual = outcomeWords(evaluation.text, 'present');
  const quoted = source.kind === 'criteria' ? `"${quote}"` : span(quote);
  const more =
    others > 0 ? ` ${plural(others, 'more requirement')} of this function ${others === 1 ? 'fails' : 'fail'} too.` : '';
  const message = `${span(example.call)} ${actual}, but ${describeSource(source)} says that it ${expectationWords(example.expectation)}: ${quoted}.${more}`;
  const reproduce = [...withoutReplays(example.setup), `${example.call}; // ${actual}`.replaceAll('`', '')].join('\n');
  return [
    makeFinding({ kind: 'requirement-mismatch', ...place, message, reproduce }, [
      target?.definition.name ?? '',
      example.call,
    ]),
  ];
}

/** One finding for each function that breaks what is documented, and one for each broken criterion. */
export function mismatchFindings(checked: readonly Checked[]): Finding[] {
  const groups = new Map<unknown, Checked[]>();
  for (const each of checked.filter(({ verdict }) => verdict === 'fail')) {
    const key = each.requirement.source.kind === 'criteria' ? each : (each.target?.definition ?? each);
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  return [...groups.values()].flatMap(([first, ...rest]) => (first ? mismatch(first, rest.length) : []));
}

const squeezed = (code: string): string =>
  code
    .replace(/\s+/g, '')
    .replace(/["`]/g, "'")
    .replace(/,(?=[)\]}])/g, '');

/** Whether a test's code makes the example's call, and expects what the example does. */
export function states(code: string, { call, expectation }: Example): boolean {
  const [text, wanted] = [squeezed(code), squeezed(call)];
  const at = text.indexOf(wanted);
  if (at === -1 || !wanted.includes('(')) return false;
  if (expectation.kind === 'throws') return /throw|reject/i.test(text);
  if (expectation.kind !== 'value') return false;
  const check = text.slice(at + wanted.length).split(/;|expect\(|assert\./)[0] ?? '';
  const value = squeezed(expectation.expression);
  return (
    !/\bnot\b/.test(check) &&
    (check.includes(`(${value})`) ||
      check.startsWith(`,${value})`) ||
      (/^(?:null|undefined|NaN|true|false)$/.test(value) &&
        check.toLowerCase().replace('.be.', 'be').includes(`be${value.toLowerCase()}`)))
  );
}

export function traceRow(checked: Checked, tests: readonly { name: string; code: string }[]): TraceRow {
  const { requirement, evaluation } = checked;
  const { example, quote, source } = requirement;
  const test = example && tests.find(({ code }) => states(code, example))?.name;
  const got =
    checked.verdict === 'fail' && evaluation && example
      ? `${span(example.call)} ${outcomeWords(evaluation.text, 'present')}`
      : undefined;
  const detail = checked.verdict === 'unknown' ? checked.detail : got;
  return {
    requirement: quote,
    source: describeSource(source),
    ...(test && { test }),
    verdict: checked.verdict,
    ...(detail && { detail }),
  };
}
