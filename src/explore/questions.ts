// Questions about a file that only running it can answer. The code runs confined.

import type { Observation, Outcome, Value } from '../domain/search/program.js';
import type { Errand, Example, RawDifference } from '../domain/search/protocol.js';
import { fits, outcomeFits } from '../probe/explore/compare.js';
import { usedSteps } from '../probe/explore/values.js';
import { parseSource } from '../source/ast.js';
import { moduleName } from './analysis/signatures.js';
import { type Naming, printCall, printDate, printMember, printPrimitive, printReply, printValue } from './print.js';
import { type ErrandResult, runErrand } from './session.js';
import type { Workplace } from './sources.js';
import { Subject, type SubjectOptions } from './subject.js';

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
  /** Called if the time ran out, so that the answer may be incomplete. */
  onUnfinished?(): void;
  signal?: AbortSignal;
}

export interface Difference {
  /** The function, at its first line. */
  name: string;
  line: number;
  /** Statements joined by semicolons. The last is the expression that differs. */
  call: string;
  before: string;
  after: string;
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
  if (failure !== undefined || Date.now() > setup.deadline) asking.onUnfinished?.();
  return reports;
}

function describeOutcome(outcome: Outcome | undefined, naming: Naming): string {
  const { error, value } = outcome ?? {};
  if (error) return `throws ${error.type}${error.message ? `: ${error.message}` : ''}`;
  return value ? printValue(value, naming) : 'undefined';
}

function describeCalls({ calls, changed }: Observation, other: Observation, naming: Naming): string {
  const differs = (values: Value[], others: Value[] = []): boolean =>
    values.length !== others.length || values.some((value, at) => !fits(value, others[at]));
  for (const { fake, count, args } of calls) {
    const twin = other.calls.find((each) => each.fake === fake);
    if (count === twin?.count && !differs(args.flat(), twin.args.flat())) continue;
    const list = args.map((call) => `(${call.map((value) => printValue(value, naming)).join(', ')})`).join(', ');
    return count === 0 ? 'makes no call' : `makes ${count === 1 ? 'a call' : `${count} calls`} with ${list}`;
  }
  return changed[0] ? `changes its argument to ${printValue(changed[0].value, naming)}` : 'changes nothing';
}

function differenceOf({ program, before, after, callee }: RawDifference, subject: Subject): Difference {
  const first =
    typeof after === 'string'
      ? -1
      : before.outcomes.findIndex((outcome, at) => !outcomeFits(outcome, after.outcomes[at]));
  const steps = first === -1 ? program.steps : program.steps.slice(0, first + 1);
  const used = [...new Set(steps.flatMap(usedSteps))];
  const naming: Naming = {
    export({ file, path: [name = '*', ...members] }) {
      const own = subject.functions.find((each) => each.file === file && each.parent === undefined)?.name;
      const isWhole = name === '*' || name === 'default';
      if (name === '*' && members[0]) return members.reduce((owner, key) => printMember(owner, key));
      return members.reduce(
        (owner, key) => printMember(owner, key),
        isWhole ? subject.functions[callee ?? -1]?.name || own || moduleName(file) : name,
      );
    },
    result: (step) => (used.length === 1 ? 'subject' : `value${used.indexOf(step) + 1}`),
    fake: ({ replies }) => printReply(replies.at(-1), naming),
  };
  const statements = steps.map((step, at) => {
    const args = step.args.map((argument) => printValue(argument, naming));
    if (step.action === 'wait') return `await new Promise((resolve) => setTimeout(resolve, ${args[0]}))`;
    const isOnModule = step.on.kind === 'export' && step.on.path.join() === '*' && step.member !== undefined;
    const call = isOnModule
      ? printCall({ ...step, member: undefined }, step.member ?? '', args)
      : printCall(step, printValue(step.on, naming), args);
    const { awaited, iterated } = before.outcomes[at] ?? {};
    const code = iterated === 'sync' ? `[...${call}]` : awaited ? `await ${call}` : call;
    return used.includes(step.id) ? `const ${naming.result(step.id)} = ${code}` : code;
  });
  const settings = program.world.flatMap(([key, value]) => {
    const [item] = 'items' in value ? value.items : [];
    if (key === 'clock')
      return item?.kind === 'literal' ? [`the time is ${printDate(Number(item.value)).slice(10, -2)}`] : [];
    if (key === 'random') return item ? [`Math.random() gives ${printValue(item, naming)}`] : [];
    const stub = subject.stubs[Number(key.replace('stub:', ''))];
    if (value.kind === 'literal') return [`${key.replace('env:', '')} is ${printPrimitive(value.value)}`];
    return stub && value.kind === 'fake' && value.replies.length > 0
      ? [`${stub.callee.name} is ${printValue(value, naming)}`]
      : [];
  });
  const setting = settings.length > 0 ? `/* ${settings.join(', ').replaceAll('*/', '*\\/')} */ ` : '';
  const side = (observation: Observation, other: Observation | string): string =>
    first === -1 && typeof other !== 'string'
      ? describeCalls(observation, other, naming)
      : describeOutcome(observation.outcomes[steps.length - 1], naming);
  const signature = subject.functions[callee ?? -1];
  return {
    ...{
      name: signature?.name || subject.functions[signature?.parent ?? -1]?.name || 'the module',
      line: signature?.line ?? 1,
    },
    call: setting + statements.join('; '),
    before: side(before, after),
    after:
      typeof after === 'string'
        ? after.replace(/^fails on every input that was tried: /, 'throws TypeError: ')
        : side(after, before),
  };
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
