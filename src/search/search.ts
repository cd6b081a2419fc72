import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';
import type { Untestable } from '../domain/candidate.js';
import type { FoundTest } from '../domain/search/program.js';
import { importsOf } from '../source/imports.js';
import { type ErrandResult, runErrand } from './errand.js';
import { Subject, type SubjectOptions } from './subject.js';

export interface ExploreOptions extends SubjectOptions {
  seed: number;
  /** When to hand in what there is, as `Date.now()` counts. */
  deadline: number;
  signal?: AbortSignal;
}

export interface Exploration {
  subject: Subject;
  findings: FoundTest[];
  untestable: Untestable[];
}

/** The work is cut by its size and never by the number of cores, so that every machine gives the same tests. */
const SHARES_FROM_GOALS = [
  [8, 5000],
  [4, 1800],
  [2, 200],
] as const;

/** Deals whole top-level functions, in source order, into shares of about equal size. */
function sharesOf(subject: Subject): Set<number>[] {
  const { goals, functions } = subject.probes;
  const rootOf = (owner: number): number => {
    const parent = functions[owner]?.parent;
    // A bundle wraps everything in one function, which is no unit of work.
    const isWrapper = parent !== undefined && functions.filter((each) => each.parent === parent).length > 12;
    return parent === undefined || isWrapper ? owner : rootOf(parent);
  };
  const roots = functions.map((_, owner) => rootOf(owner));
  const wanted = goals.filter((_, goal) => subject.isWanted(goal)).map(({ owner }) => roots[owner]);
  const [count = 1] = subject.options.harness
    ? []
    : (SHARES_FROM_GOALS.find(([, least]) => wanted.length >= least) ?? []);
  const shares = Array.from({ length: count }, () => new Set<number>());
  for (const [owner, root = 0] of roots.entries()) {
    const before = wanted.filter((other = 0) => other < root).length;
    shares[Math.min(Math.floor((before / Math.max(wanted.length, 1)) * count), count - 1)]?.add(owner);
  }
  return count === 1 ? shares : shares.filter((share) => share.size > 0);
}

/** The files under test that these import or are imported by, however indirectly. */
function relativesOf(subject: Subject, files: ReadonlySet<string>): string[] {
  const { sources } = subject;
  const links = subject.files.map(
    (file) =>
      [file, importsOf(sources.parsed(file)).map(({ specifier }) => sources.localFile(specifier, file))] as const,
  );
  const related = new Set<string | undefined>(files);
  for (const member of related) {
    for (const [file, imported] of links) {
      if (imported.includes(member)) related.add(file);
      if (file === member) for (const each of imported) if (each) related.add(each);
    }
  }
  return subject.files.filter((file) => related.has(file));
}

function untestableIn(
  { reports, casualties, failure }: ErrandResult,
  subject: Subject,
  files: ReadonlySet<string>,
): Untestable[] {
  const ofFile = (file: string, reason: string): Untestable => ({ file, line: 1, name: file, reason: `It ${reason}.` });
  const ofFunction = (callee: number, reason: string): Untestable[] => {
    const signature = subject.functions[callee];
    return signature
      ? [{ file: signature.file, line: signature.line, name: signature.name, reason: `It ${reason}.` }]
      : [];
  };
  return [
    ...reports.flatMap((report) => {
      if (report.kind !== 'obstacle') return [];
      return report.callee === undefined
        ? [ofFile(report.file, report.reason)]
        : ofFunction(report.callee, report.reason);
    }),
    ...[...casualties].flatMap(([culprit, death]) => {
      const [kind, name] = [culprit.slice(0, culprit.indexOf(':')), culprit.slice(culprit.indexOf(':') + 1)];
      return kind === 'file'
        ? [ofFile(name, `${death} while it loads`)]
        : kind === 'function'
          ? ofFunction(Number(name), death)
          : [];
    }),
    ...(failure === undefined ? [] : [...files].map((file) => ofFile(file, failure))),
  ];
}

const findingsIn = ({ reports }: ErrandResult): FoundTest[] =>
  reports.flatMap((report) => (report.kind === 'finding' ? [report.finding] : []));

/** Searches for few, small tests that cover the files and kill their mutants. The code runs confined. */
export async function explore(options: ExploreOptions): Promise<Exploration> {
  const { seed, deadline, signal } = options;
  const subject = new Subject({ ...options, omissions: true });
  const shares = sharesOf(subject);
  const concurrency = Math.min(availableParallelism(), shares.length);
  const queue = new PQueue({ concurrency });
  const untestable = options.files
    .filter(({ file }) => !subject.files.includes(file))
    .map(
      ({ file }): Untestable => ({
        file,
        line: 1,
        name: file,
        reason: `It does not compile: ${subject.sources.parsed(file)?.error ?? 'it cannot be read'}`,
      }),
    );
  const firstIn = (file: string): number =>
    Math.max(
      subject.functions.findIndex((each) => each.file === file),
      0,
    );
  const searches = shares.map((share, index) => async (): Promise<ErrandResult> => {
    const roundsLeft = Math.ceil((shares.length - index) / concurrency);
    const limits = { seed, deadline: Date.now() + (deadline - Date.now()) / roundsLeft };
    const setup = subject.setup(
      { kind: 'write-tests' },
      limits,
      (owner, file) => shares.length === 1 || share.has(owner < 0 ? firstIn(file) : owner),
    );
    const files = new Set(
      shares.length === 1 ? subject.files : [...share].map((owner) => subject.functions[owner]?.file ?? ''),
    );
    const entries = options.harness ? setup.entries : relativesOf(subject, files);
    const result = await runErrand(subject, { ...setup, entries }, signal);
    untestable.push(...untestableIn(result, subject, files));
    return result;
  });
  const results = subject.files.length > 0 ? await queue.addAll(searches) : [];
  let findings = results.flatMap(findingsIn);
  if (results.some(({ reports }) => reports.some((report) => report.kind === 'done' && report.stateful))) {
    const ordered = await runErrand(
      subject,
      subject.setup({ kind: 'order-tests', findings }, { seed, deadline }),
      signal,
    );
    if (ordered.failure === undefined) findings = findingsIn(ordered);
  }
  const tested = new Set(
    findings.flatMap(({ functions }) =>
      functions.map((index) => `${subject.functions[index]?.file}:${subject.functions[index]?.line}`),
    ),
  );
  const unique = new Map(untestable.map((entry) => [`${entry.file}:${entry.line}`, entry]));
  const remaining = [...unique].filter(([place]) => !tested.has(place)).map(([, entry]) => entry);
  return {
    subject,
    findings,
    untestable: remaining.sort((one, other) => one.file.localeCompare(other.file) || one.line - other.line),
  };
}
