// Questions about a file that only running it can answer. The code runs confined.

import type { Value } from '../domain/search/program.js';
import type { Errand, Example } from '../domain/search/protocol.js';
import { parseSource } from '../source/ast.js';
import { type Difference, differenceOf } from './difference.js';
import { type ErrandResult, runErrand } from './errand.js';
import type { Workplace } from './sources.js';
import { Subject, type SubjectOptions } from './subject.js';

export type { Difference };

export interface Asking {
  worktree: Workplace;
  file: string;
  /** The suite's folder. */
  folder?: string;
  /** Test files that show how the code is called. */
  examples?: readonly string[];
  /** For `compareVersions`: only functions that reach these lines are compared. */
  lines?: readonly number[];
  seed: number;
  /** The time that reading the types takes is added to it. */
  deadline: number;
  /** Called if the time ran out or the process kept dying, so that the answer may be incomplete. */
  onUnfinished?(cause: 'time' | 'failure'): void;
  signal?: AbortSignal;
}

export interface Evaluation {
  /** `failed` says nothing about the code: the example could not be run. */
  kind: 'value' | 'threw' | 'failed';
  text: string;
  /** The value, if it is plain data. */
  value?: unknown;
  matches?: boolean;
  reaches: { name: string; line: number }[];
}

const subjectOf = ({ worktree, file, folder, examples }: Asking, more: Partial<SubjectOptions> = {}): Subject =>
  new Subject({ worktree, folder, examples, files: [{ file }], ...more });

async function ask(
  asking: Asking,
  subject: Subject,
  errand: Errand,
  mutantIds: readonly number[] = [],
): Promise<ErrandResult['reports']> {
  if (subject.files.length === 0) return [];
  const owners = new Set(
    subject.mutants.filter(({ id }) => mutantIds.includes(id)).map((mutant) => subject.ownerOf(mutant)),
  );
  const setup = subject.setup(
    errand,
    { seed: asking.seed, deadline: asking.deadline + subject.preparation },
    (owner) => owners.size === 0 || owners.has(owner),
  );
  const mutants = setup.mutants.filter(({ id }) => mutantIds.includes(id));
  const { reports, failure } = await runErrand(subject, { ...setup, mutants, effort: 0.3 }, asking.signal);
  if (failure !== undefined || Date.now() > setup.deadline)
    asking.onUnfinished?.(failure === undefined ? 'time' : 'failure');
  return reports;
}

/** For each mutant that can be told from the original, a small input that does. Ids are those of the whole file's list. */
export async function distinguishMutants(
  asking: Asking,
  mutantIds: readonly number[],
): Promise<Map<number, Difference>> {
  if (mutantIds.length === 0) return new Map();
  const subject = subjectOf(asking);
  const reports = await ask(asking, subject, { kind: 'tell-mutants' }, mutantIds);
  return new Map(
    reports.flatMap((report) =>
      report.kind === 'difference' ? [[report.difference.mutant ?? 0, differenceOf(report.difference, subject)]] : [],
    ),
  );
}

/** For each function that behaves otherwise than before, the smallest input that shows it. */
export async function compareVersions(
  asking: Asking,
  /** The file's earlier text, or the earlier texts of all the files that changed. */
  earlier: string | ReadonlyMap<string, string>,
  { onlyNewThrows = false } = {},
): Promise<Difference[]> {
  const subject = subjectOf(asking, {
    files: [{ file: asking.file, lines: asking.lines }],
    earlier: typeof earlier === 'string' ? new Map([[asking.file, earlier]]) : earlier,
  });
  const reports = await ask(asking, subject, { kind: 'compare-versions', onlyNewThrows });
  return reports.flatMap((report) => (report.kind === 'difference' ? [differenceOf(report.difference, subject)] : []));
}

function bodyOf({ code, expected }: Example): string {
  const last = parseSource('example.js', code).program.body.at(-1);
  const results = (value: string): string =>
    `return [await (${value}\n)${expected === undefined ? '' : `, (${expected}\n)`}];`;
  if (last?.type !== 'ExpressionStatement') return `${code}\n;${results('undefined')}`;
  return `${code.slice(0, last.start)};${results(code.slice(last.expression.start, last.expression.end))}`;
}

function dataOf(value: Value | undefined): unknown {
  if (value?.kind === 'array') return value.items.map(dataOf);
  if (value?.kind === 'object') return Object.fromEntries(value.entries.map(([key, item]) => [key, dataOf(item)]));
  return value?.kind === 'literal' ? value.value : undefined;
}

/** Runs each example against a fresh copy of the file, with its exports in scope. */
export async function evaluateExamples(asking: Asking, examples: readonly Example[]): Promise<Evaluation[]> {
  if (examples.length === 0) return [];
  const subject = subjectOf(asking, { files: [{ file: asking.file, lines: [] }], untyped: true });
  const reports = await ask(asking, subject, {
    kind: 'evaluate',
    examples: examples.map((example) => ({ body: bodyOf(example), alias: example.alias })),
  });
  return examples.map((_, index): Evaluation => {
    const report = reports.find((each) => each.kind === 'evaluation' && each.index === index);
    if (report?.kind !== 'evaluation') return { kind: 'failed', text: 'It did not finish.', reaches: [] };
    const { kind, message = '', value, matches, functions } = report.evaluation;
    const reaches = functions
      .flatMap((each) => subject.functions[each] ?? [])
      .map(({ name, line }) => ({ name, line }));
    return { kind, text: message, value: dataOf(value), matches, reaches };
  });
}
