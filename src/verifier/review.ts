import type { Candidate, Import, Task } from '../domain/candidate.js';
import type { Finding, TraceRow } from '../domain/reports/verification.js';
import type { Measurement } from '../measure/selection/measurement.js';
import { statedRequirements } from '../requirements/collect.js';
import { calledNames, parseExpression } from '../requirements/expressions.js';
import { describeSource, withoutReplays } from '../requirements/requirement.js';
import { parseSource } from '../source/ast.js';
import type { JobContext } from '../workspace/job-context.js';
import { callSetupFor, type SearchBudget } from './call-setup.js';
import { ranked } from './finding.js';
import { type CheckedRequirement, checkRequirements } from './requirements/check.js';
import { gatherRequirements } from './requirements/gather.js';
import type { JudgedFunction } from './requirements/locate.js';
import { expectationWords, mismatchFindings, states, traceRow } from './requirements/mismatches.js';
import { readSubjects, touches } from './subject.js';
import { type WriterOf, writeTest } from './test-writer.js';
import { readTestFile, weaknessesIn } from './weak-tests/test-file.js';

/** Checking requirements is what keeps a bug from being pinned, so it gets this long even when the budget is spent. */
const LEAST_MILLISECONDS = 20_000;

export interface Submission extends Partial<SearchBudget> {
  candidates: readonly Candidate[];
  tasks: readonly Task[];
  measurement: Measurement;
  /** A file with acceptance criteria, as the user typed its name. */
  criteria?: string;
  /** With it, requirements that hold and that no candidate states become candidates too. */
  styleOf?: WriterOf;
}

export interface Review {
  accepted: Candidate[];
  findings: Finding[];
  traceability: TraceRow[];
}

function dependsOn(
  { subject, group, reaches }: Candidate,
  { subject: { source }, definition }: JudgedFunction,
): boolean {
  const isInside = ({ file, line }: Candidate['reaches'][number]): boolean =>
    file === source.path && line >= definition.line && line <= definition.endLine;
  return (
    reaches.some(isInside) ||
    (subject === source.path && (group === definition.name || (reaches.length === 0 && group === definition.owner)))
  );
}

function isWeak({ code, preamble }: Candidate): boolean {
  return weaknessesIn(readTestFile(parseSource('candidate.test.tsx', [...preamble, code].join('\n')))).length > 0;
}

const citation = ({ requirement }: CheckedRequirement): string =>
  `${requirement.quote} (${describeSource(requirement.source)})`;

/** A test that states a requirement which holds exactly as written. */
function candidateFor(checked: CheckedRequirement, writerOf: WriterOf): Candidate | undefined {
  const {
    requirement: { example },
    target,
    run,
    evaluation,
  } = checked;
  if (!example || !target || !run || run.file !== target.subject.source.path) return undefined;
  const { expectation } = example;
  if (
    !(expectation.kind === 'throws' || (expectation.kind === 'value' && evaluation?.matches)) ||
    !example.call.includes('(')
  )
    return undefined;
  const { source, definitions } = target.subject;
  const setup = withoutReplays(run.setup);
  const imports = [...new Set(calledNames([...setup, example.call].join('\n')))].flatMap((name): Import[] => {
    const main = /\bexport\s+default\b/.test(source.text) ? 'default' : '*';
    if (name === run.alias) return [{ from: source.path, local: true, name: main, as: name }];
    return definitions.some((each) => each.name === name && each.isExported)
      ? [{ from: source.path, local: true, name, as: name }]
      : [];
  });
  const call =
    target.definition.node?.async && !example.call.startsWith('await ') ? `await ${example.call}` : example.call;
  const node = parseExpression(example.call);
  const isDirect = node?.type === 'CallExpression' && node.callee.type === 'Identifier';
  const inputs = isDirect
    ? example.call.slice(example.call.indexOf('(') + 1, example.call.lastIndexOf(')'))
    : example.call;
  const name = `${expectationWords(expectation)} for ${inputs || 'no arguments'}`
    .replaceAll('`', '')
    .replace(/\s+/g, ' ')
    .slice(0, 100);
  return {
    subject: source.path,
    group:
      target.definition.owner ??
      (target.definition.name === 'default' ? (run.alias ?? 'default') : target.definition.name),
    scenario: expectation.kind === 'throws' ? 'error' : 'happy',
    name,
    code: writeTest(writerOf(source.path), name, { setup, call, expectation }),
    imports,
    preamble: [],
    reaches: (evaluation?.reaches ?? []).map(({ line }) => ({ file: source.path, line })),
    requirement: citation(checked),
  };
}

/** Judges proposed tests against the requirements. It sees their code, and nothing of how they were made. */
export async function reviewCandidates(context: JobContext, submission: Submission): Promise<Review> {
  const { candidates, tasks, criteria, styleOf, seed = 1, deadline = 0 } = submission;
  context.emit({ step: 'Checking requirements' });
  const files = new Map<string, number[]>(
    candidates.flatMap(({ reaches }) => reaches.map(({ file }): [string, number[]] => [file, []])),
  );
  for (const { file, lines } of tasks) files.set(file, lines);
  const subjects = await readSubjects(context, context.head, files);
  const requirements = await gatherRequirements(context, await statedRequirements(context, criteria), subjects);
  const callSetup = callSetupFor(context, context.head, submission.measurement, {
    seed,
    deadline: Math.max(deadline, Date.now() + LEAST_MILLISECONDS),
  });
  const all = await checkRequirements(context, callSetup, requirements, subjects);

  const isAskedFor = ({ requirement, target }: CheckedRequirement): boolean =>
    requirement.source.kind === 'criteria' ||
    (target !== undefined && touches(target.subject, target.definition.line, target.definition.endLine));
  const breaks = ({ verdict, target }: CheckedRequirement, candidate: Candidate): boolean =>
    verdict === 'fail' && target !== undefined && dependsOn(candidate, target);
  const checked = all.filter((each) => isAskedFor(each) || candidates.some((candidate) => breaks(each, candidate)));
  const holding = checked.filter(({ verdict }) => verdict === 'pass');
  const backs = ({ requirement: { example } }: CheckedRequirement, { code }: Candidate): boolean =>
    example !== undefined && states(code, example);

  const kept = candidates
    .filter(
      (candidate) =>
        !isWeak(candidate) && (candidate.requirement !== undefined || !checked.some((each) => breaks(each, candidate))),
    )
    .map((candidate) => {
      const backing = candidate.requirement === undefined && holding.find((each) => backs(each, candidate));
      return backing ? { ...candidate, requirement: citation(backing) } : candidate;
    });
  const stated: Candidate[] = [];
  for (const each of holding) {
    const isNeeded =
      tasks.some(({ file }) => file === each.run?.file) &&
      ![...kept, ...stated].some((candidate) => backs(each, candidate));
    const candidate = styleOf && isNeeded ? candidateFor(each, styleOf) : undefined;
    if (candidate) stated.push(candidate);
  }
  const accepted = [...stated, ...kept];
  return {
    accepted,
    findings: ranked(mismatchFindings(checked)),
    traceability: checked.map((each) => traceRow(each, accepted)),
  };
}

/** The table after the gates: a test that they dropped no longer stands for its requirement. */
export function traceTo(rows: readonly TraceRow[], kept: readonly Pick<Candidate, 'name'>[]): TraceRow[] {
  return rows.map(({ test, ...row }) => (kept.some(({ name }) => name === test) ? { ...row, test } : row));
}
