// A requirement that holds exactly as it is written becomes a test.
import type { Candidate, Import } from '../../domain/candidate.js';
import { calledNames, parseExpression } from '../../requirements/expressions.js';
import { type CodeExample, describeSource, withoutReplays } from '../../requirements/requirement.js';
import { chainOf } from '../../source/syntax.js';
import type { JudgedFile } from '../subject.js';
import { type WriterOf, writeTest } from '../test-writer.js';
import type { CheckedRequirement } from './check.js';
import { expectationWords } from './mismatches.js';

const LONGEST_NAME = 80;

export function citationOf({ requirement }: CheckedRequirement): string {
  return `${requirement.quote} (${describeSource(requirement.source)})`;
}

/** `alias` is the code's name for the module's main value. */
function importsFor(code: string, { source, definitions }: JudgedFile, alias: string | undefined): Import[] {
  const main = /\bexport\s+default\b/.test(source.text) ? 'default' : '*';
  const isExported = (name: string): boolean => definitions.some((each) => each.name === name && each.isExported);
  const names = [...new Set(calledNames(code))].filter((name) => name === alias || isExported(name));
  return names.map((name) => ({ from: source.path, local: true, name: name === alias ? main : name, as: name }));
}

/** The example itself where it is short and plain. Otherwise, where it stands. */
function nameOf({ call, expectation }: CodeExample, source: string): string {
  const node = parseExpression(call);
  const args = node?.type === 'CallExpression' && chainOf(node.callee) ? node.arguments : undefined;
  const isWrittenOut = args?.every(({ type }) => /^(Literal|(Unary|Array|Object)Expression)$/.test(type));
  const inputs = call.slice(call.indexOf('(') + 1, call.lastIndexOf(')')).trim();
  const spelledOut = `${expectationWords(expectation)} for ${inputs || 'no arguments'}`;
  const name = spelledOut.replaceAll('`', '').replace(/\s+/g, ' ');
  const isReadable = isWrittenOut && name.length <= LONGEST_NAME && !/\d\.\d{9}/.test(name);
  return isReadable ? name : `works as the example at ${source} shows`;
}

export function candidateFor(checked: CheckedRequirement, writerOf: WriterOf): Candidate | undefined {
  const { target, run, evaluation } = checked;
  const { example } = checked.requirement;
  if (!example?.call.includes('(') || !target || !run) return undefined;
  const { subject, definition } = target;
  const file = subject.source.path;
  const { expectation } = example;
  const holdsExactly = expectation.kind === 'throws' || (expectation.kind === 'value' && evaluation?.matches);
  if (run.file !== file || !holdsExactly) return undefined;

  const setup = withoutReplays(run.setup);
  const needsAwait = definition.node?.async && !example.call.startsWith('await ');
  const call = needsAwait ? `await ${example.call}` : example.call;
  const title = nameOf(example, describeSource(checked.requirement.source));
  const name = definition.owner && definition.name !== 'constructor' ? `${definition.name} ${title}` : title;
  const ownName = definition.name === 'default' ? (run.alias ?? 'default') : definition.name;
  return {
    subject: file,
    group: definition.owner ?? ownName,
    scenario: expectation.kind === 'throws' ? 'error' : 'happy',
    name,
    code: writeTest(writerOf(file), name, { setup, call, expectation }),
    imports: importsFor([...setup, example.call].join('\n'), subject, run.alias),
    preamble: [],
    reaches: (evaluation?.reaches ?? []).map(({ line }) => ({ file, line })),
    requirement: citationOf(checked),
  };
}
