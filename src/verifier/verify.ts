import type { Finding, MutationSummary, TraceRow } from '../domain/reports/verification.js';
import { changedLines } from '../git/snapshot.js';
import { judgeMutants } from '../mutation/judge.js';
import type { Mutant } from '../mutation/mutant.js';
import { definitionAt } from '../requirements/definitions.js';
import type { Requirement } from '../requirements/requirement.js';
import type { Measurement } from '../selection/measurement.js';
import type { Change } from '../workspace/change.js';
import type { JobContext } from '../workspace/job-context.js';
import { behaviorFindings, earlierTexts } from './behavior.js';
import { ranked } from './finding.js';
import { type Budget, type Questioner, questionerFor, shareOf } from './questioner.js';
import { type Checked, checkRequirements } from './requirements/check.js';
import { gatherRequirements } from './requirements/gather.js';
import { mismatchFindings, traceRow } from './requirements/mismatches.js';
import { type Subject, touches } from './subject.js';
import { mutantsOf, summarize, survivorFindings, unjudgedNotes } from './survivors.js';
import type { TestWriter } from './test-writer.js';
import { addedCode, type JudgedTests, readTests, weakTestFindings } from './weak-tests/findings.js';

/** Most searches end in an answer well before this. One for a difference that is not there never does. */
const SEARCH_SECONDS_PER_FILE = 6;
const MAX_TRACED_TEST_FILES = 200;

export interface Inquiry extends Budget {
  subjects: readonly Subject[];
  tests: readonly JudgedTests[];
  /** Unset when named code is judged as it stands. */
  change: Change | undefined;
  /** What the user asked of the change. */
  stated: readonly Requirement[];
  measurement: Measurement;
  writerOf(file: string): Promise<TestWriter>;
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
async function searchEach<Item extends { subject: Subject }>(
  context: JobContext,
  step: string,
  items: readonly Item[],
  deadline: number,
  search: (item: Item, deadline: number) => Promise<Finding[]>,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [index, item] of items.entries()) {
    if (Date.now() >= deadline) {
      context.note(
        `${step} was left undone for ${items
          .slice(index)
          .map(({ subject }) => subject.source.path)
          .join(', ')}: the budget ran out.`,
      );
      break;
    }
    context.emit({ step, detail: item.subject.source.path, done: index, total: items.length });
    const share = Math.max(shareOf(deadline, 1 / (items.length - index)), Math.min(deadline, Date.now() + 2000));
    findings.push(...(await search(item, Math.min(share, Date.now() + SEARCH_SECONDS_PER_FILE * 1000))));
  }
  return findings;
}

/** Judges code and its tests. The cheapest and most serious checks go first, so that a short budget cuts the least. */
export async function verifyCode(context: JobContext, inquiry: Inquiry): Promise<Verification> {
  const { subjects, tests, change, measurement, deadline, writerOf } = inquiry;
  const atHead = questionerFor(context, context.head, 'verify', inquiry);
  const atBase = questionerFor(context, change?.base ?? context.head, 'verify-base', { seed: inquiry.seed, deadline });

  context.emit({ step: 'Checking requirements' });
  const checked = await judgeRequirements(context, inquiry, { atHead, atBase });
  context.emit({ step: 'Reading the tests' });
  const weak = await weakTestFindings(context, tests, { change, measurement, deadline: shareOf(deadline, 0.25) });

  const newTestCode = addedCode(change, tests);
  const modified = subjects.filter(
    ({ source, lines }) =>
      lines?.size && change?.files.some(({ path, status }) => path === source.path && status !== 'added'),
  );
  const earlier = change && modified.length > 0 ? await earlierTexts(context, change) : new Map<string, string>();
  const altered = change
    ? await searchEach(
        context,
        'Comparing with the base',
        modified.map((subject) => ({ subject })),
        shareOf(deadline, 0.3),
        async ({ subject }, end) =>
          behaviorFindings(context, subject, await atHead(subject.source.path, end), { change, earlier, newTestCode }),
      )
    : [];

  const files = mutantsOf(subjects, change);
  const mutants = files.flatMap((file) => file.mutants);
  const started = Date.now();
  const verdicts = await judgeMutants(context, { measurement, mutants, deadline: shareOf(deadline, 0.8) });
  const mutation = summarize(mutants, verdicts, (Date.now() - started) / 1000);
  for (const sentence of unjudgedNotes(mutants, verdicts)) context.note(sentence);

  // A test for a function that is known to be wrong would pin its bug.
  const mismatches = mismatchFindings(checked);
  const isSuspect = ({ definitions }: Subject, { file, line }: Mutant): boolean =>
    [...mismatches, ...altered].some(
      (finding) => finding.file === file && definitionAt(definitions, finding.line) === definitionAt(definitions, line),
    );
  const surviving = files
    .map((file) => ({
      ...file,
      mutants: file.mutants.filter(
        (mutant) => verdicts.get(mutant.id)?.kind === 'survived' && !isSuspect(file.subject, mutant),
      ),
    }))
    .filter((file) => file.mutants.length > 0);
  const survivors = await searchEach(context, 'Explaining survivors', surviving, deadline, async (file, end) =>
    survivorFindings(file, await atHead(file.subject.source.path, end), await writerOf(file.subject.source.path)),
  );

  return {
    findings: ranked([...mismatches, ...altered, ...weak, ...survivors]),
    traceability: await traceToTests(context, checked, measurement),
    mutation,
  };
}
