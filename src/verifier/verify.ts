import type { Finding, MutationSummary, TraceRow } from '../domain/reports/verification.js';
import { plural } from '../domain/words.js';
import { changedLines } from '../git/snapshot.js';
import { judgeMutants } from '../mutation/judge.js';
import type { Mutant } from '../mutation/mutant.js';
import { definitionAt } from '../requirements/definitions.js';
import type { Requirement } from '../requirements/requirement.js';
import type { Measurement } from '../selection/measurement.js';
import type { Change } from '../workspace/change.js';
import type { JobContext } from '../workspace/job-context.js';
import { altersOldCode, behaviorFindings, earlierTexts } from './behavior.js';
import { ranked } from './finding.js';
import { type Budget, type Questioner, questionerFor, shareOf } from './questioner.js';
import { type Checked, checkRequirements } from './requirements/check.js';
import { gatherRequirements } from './requirements/gather.js';
import { mismatchFindings, traceRow } from './requirements/mismatches.js';
import { type Subject, touches } from './subject.js';
import { explainSurvivors, mutantsOf, summarize, unjudgedNotes } from './survivors.js';
import type { TestPrinter } from './test-writer.js';
import { addedCode, type JudgedTests, readTests, weakTestFindings } from './weak-tests/findings.js';

/** Most searches end well before this. It bounds those for a difference that is not there. */
const SEARCH_SECONDS_PER_FILE = 15;
const MAX_TRACED_TEST_FILES = 200;

export interface Inquiry extends Budget {
  subjects: readonly Subject[];
  tests: readonly JudgedTests[];
  /** Unset when named code is judged as it stands. */
  change: Change | undefined;
  /** What the user asked of the change. */
  stated: readonly Requirement[];
  measurement: Measurement;
  writerOf(file: string): Promise<TestPrinter>;
}

export interface Verification {
  findings: Finding[];
  traceability: TraceRow[];
  mutation: MutationSummary;
}

interface Worktrees {
  atHead: Questioner;
  atBase: Questioner;
}

/** The requirements that this change answers for: those stated for it, those on what it touched, and those that it broke. */
async function judgeRequirements(
  context: JobContext,
  { subjects, change, stated }: Inquiry,
  { atHead, atBase }: Worktrees,
): Promise<Checked[]> {
  const checked = await checkRequirements(
    context,
    atHead,
    await gatherRequirements(context, stated, subjects),
    subjects,
  );
  const isTouched = ({ requirement: { source, quote }, target }: Checked): boolean => {
    if (
      source.kind === 'criteria' ||
      (target && touches(target.subject, target.definition.line, target.definition.endLine))
    )
      return true;
    const own = change?.files.find(({ path }) => path === source.name);
    const line = source.line ?? 0;
    return (
      own !== undefined && touches({ lines: new Set(changedLines(own)) }, line, line + quote.split('\n').length - 1)
    );
  };
  const elsewhere = change ? checked.filter((each) => each.verdict === 'fail' && !isTouched(each)) : [];
  const before = await checkRequirements(
    context,
    atBase,
    elsewhere.map(({ requirement }) => requirement),
    subjects,
  );
  const broken = new Set(elsewhere.filter((_, index) => before[index]?.verdict === 'pass'));
  return checked.filter((each) => isTouched(each) || broken.has(each));
}

async function traceToTests(
  context: JobContext,
  checked: readonly Checked[],
  measurement: Measurement,
): Promise<TraceRow[]> {
  const reaching = checked.flatMap(({ target, requirement }) =>
    target && requirement.example ? measurement.testsReaching(target.subject.source.path) : [],
  );
  const files = await readTests(
    context,
    new Map([...new Set(reaching)].slice(0, MAX_TRACED_TEST_FILES).map((file) => [file, undefined])),
  );
  const tests = files.flatMap(({ source, assertions }) =>
    [...assertions.keys()]
      .filter((test) => !test.isSkipped)
      .map(({ name, call }) => ({ name: `${source.path} > ${name}`, code: source.text.slice(call.start, call.end) })),
  );
  return checked.map((each) => traceRow(each, tests));
}

/** Gives each file its part of the time, and says which ones got none. */
async function searchEach<Item extends { subject: Subject }, Result>(
  context: JobContext,
  step: string,
  items: readonly Item[],
  deadline: number,
  search: (item: Item, deadline: number) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, item] of items.entries()) {
    if (Date.now() >= deadline) {
      const files = items.slice(index).map(({ subject }) => subject.source.path);
      context.note(
        `${step} was left undone for ${files.length > 3 ? plural(files.length, 'file') : files.join(', ')}: the budget ran out.`,
      );
      break;
    }
    context.emit({ step, detail: item.subject.source.path, done: index, total: items.length });
    const share = Math.max(shareOf(deadline, 1 / (items.length - index)), Math.min(deadline, Date.now() + 3000));
    results.push(...(await search(item, Math.min(share, Date.now() + SEARCH_SECONDS_PER_FILE * 1000))));
  }
  return results;
}

async function judgeBehavior(
  context: JobContext,
  { change, subjects, tests, deadline }: Inquiry,
  ask: Questioner,
): Promise<Finding[]> {
  if (!change) return [];
  const earlier = await earlierTexts(context, change);
  const versions = { change, earlier, newTestCode: addedCode(change, tests) };
  const modified = subjects
    .filter((subject) => altersOldCode(subject, earlier.get(subject.source.path)))
    .map((subject) => ({ subject }));
  return searchEach(context, 'Comparing with the base', modified, shareOf(deadline, 0.25), async ({ subject }, end) =>
    behaviorFindings(context, subject, await ask(subject.source.path, end), versions),
  );
}

/** `faults` are findings about the code. A test for a function that is known to be wrong would pin its bug. */
async function judgeTests(
  context: JobContext,
  inquiry: Inquiry,
  ask: Questioner,
  faults: readonly Finding[],
): Promise<Pick<Verification, 'findings' | 'mutation'>> {
  const { subjects, change, measurement, deadline, writerOf } = inquiry;
  const files = mutantsOf(subjects, change);
  const mutants = files.flatMap((file) => file.mutants);
  const started = Date.now();
  const verdicts = await judgeMutants(context, { measurement, mutants, deadline: shareOf(deadline, 0.7) });
  const seconds = (Date.now() - started) / 1000;

  const isOpen = ({ definitions }: Subject, { id, file, line }: Mutant): boolean =>
    verdicts.get(id)?.kind === 'survived' &&
    !faults.some(
      (fault) => fault.file === file && definitionAt(definitions, fault.line) === definitionAt(definitions, line),
    );
  const surviving = files
    .map((file) => ({ ...file, mutants: file.mutants.filter((mutant) => isOpen(file.subject, mutant)) }))
    .filter((file) => file.mutants.length > 0);
  const explained = await searchEach(
    context,
    'Explaining survivors',
    surviving,
    shareOf(deadline, 0.6),
    async (file, end) => {
      const { path } = file.subject.source;
      return explainSurvivors(file, await ask(path, end), await writerOf(path));
    },
  );
  const last = await judgeMutants(context, {
    measurement,
    mutants: explained.map(({ mutant }) => mutant),
    deadline,
    alone: true,
  });
  for (const [id, verdict] of last) verdicts.set(id, verdict);
  for (const sentence of unjudgedNotes(mutants, verdicts)) context.note(sentence);
  return {
    findings: explained.filter(({ mutant }) => last.get(mutant.id)?.kind === 'survived').map(({ finding }) => finding),
    mutation: summarize(mutants, verdicts, seconds),
  };
}

/** Judges code and its tests. The cheapest and most serious checks go first, so that a short budget cuts the least. */
export async function verifyCode(context: JobContext, inquiry: Inquiry): Promise<Verification> {
  const { tests, change, measurement, seed, deadline } = inquiry;
  const atHead = questionerFor(context, context.head, 'verify', inquiry);
  const atBase = questionerFor(context, change?.base ?? context.head, 'verify-base', { seed, deadline });

  context.emit({ step: 'Checking requirements' });
  const checked = await judgeRequirements(context, inquiry, { atHead, atBase });
  context.emit({ step: 'Reading the tests' });
  const weak = await weakTestFindings(context, tests, { change, measurement, deadline: shareOf(deadline, 0.25) });
  const faults = [...mismatchFindings(checked), ...(await judgeBehavior(context, inquiry, atHead))];
  const { findings, mutation } = await judgeTests(context, inquiry, atHead, faults);
  return {
    findings: ranked([...faults, ...weak, ...findings]),
    traceability: await traceToTests(context, checked, measurement),
    mutation,
  };
}
