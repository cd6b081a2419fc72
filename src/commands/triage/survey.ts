import { posix } from 'node:path';
import { groupBy } from '../../domain/group-by.js';
import type { Failure } from '../../domain/reports/measurement.js';
import { measure } from '../../measure/selection/measure.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import { failuresOf } from '../../measure/selection/merge.js';
import { FAILS_WITH_COUNTERS } from '../../measure/selection/run-suite.js';
import { parseDiagnostics } from '../../proposal/static/diagnostics.js';
import { runsUnits } from '../../runners/frameworks.js';
import type { JobContext } from '../../workspace/job-context.js';
import { BuildError } from '../../workspace/worktree.js';
import { BUILD, fateIn, filesOf, type Inquest, idOf, type Results } from './inquest.js';

/** Files that take less than this together get one more run, to tell a steady failure from bad luck. */
const QUICK_SECONDS = 5;
const RUNS_OF_DOUBTFUL = 6;
const RUNS_OF_PASSING = 3;
const SECONDS_FOR_PASSING = 20;

export interface Survey {
  /** They failed in every run. */
  steady: Failure[];
  /** They failed in some. */
  unsteady: Failure[];
  /** They fail among all the suite's files, and pass by themselves. */
  crowded: Failure[];
  /** How many times each steady failure was seen, at the least. */
  runs: number;
}

const doubtfulIn = ({ results }: Measurement): string[] =>
  results.flatMap(({ file, trace, flaked }) => (flaked || trace.incomplete === FAILS_WITH_COUNTERS ? file : []));

export interface HeadRun {
  head: Measurement;
  /** The test files that failed when this very code last ran. */
  failedBefore: string[];
}

/** Runs the head. Where stored results show no failure, everything runs: time and the machine can break what passed. */
export async function runHead(context: JobContext, all: boolean): Promise<HeadRun | BuildError> {
  const run = (options: { all?: boolean; from?: Measurement }): Promise<Measurement> =>
    measure(context, context.head, { ...options, examinesFlakes: true });
  try {
    const first = await run({ all });
    const isStored = first.ran.length === 0;
    const head = isStored ? await run({ from: first }) : first;
    const isQuiet = head.failures.length + doubtfulIn(head).length === 0;
    return {
      head: isQuiet && head.ran.length < head.testFiles.length ? await run({ all: true }) : head,
      failedBefore: isStored ? filesOf(first.failures) : [],
    };
  } catch (error) {
    if (error instanceof BuildError) return error;
    throw error;
  }
}

/** A failure for each file that the build complains of. */
export function failuresOfBuild({ step, output }: BuildError, { head }: JobContext): Failure[] {
  const problems = parseDiagnostics(output, '/', step.folder).filter(({ file }) => head.files.has(file));
  if (problems.length === 0)
    return [{ file: posix.join(step.folder, 'package.json'), name: BUILD, message: output.trim().slice(-2000) }];
  return groupBy(problems, ({ file }) => file).map((own) => {
    const [{ file, line }] = own;
    return { file, line, name: BUILD, message: own.map(({ message }) => message).join('\n') };
  });
}

/** Runs again what failed, what failed only once, and changed tests. If nothing failed, all that the change touches. */
export async function survey(inquest: Inquest, { head, failedBefore }: HeadRun): Promise<Survey> {
  const found: Survey = { steady: [], unsteady: [], crowded: [], runs: 3 };
  const bySuite = (files: readonly string[]): string[][] => groupBy(files, (file) => inquest.suiteOf(file).name);
  const secondsOf = (files: readonly string[]): number =>
    files.reduce((sum, file) => sum + (head.secondsOf(file) ?? 0), 0);
  const failing = filesOf(head.failures);
  const doubtful = [...new Set([...doubtfulIn(head), ...failedBefore])].filter((file) => !failing.includes(file));
  inquest.context.emit({ step: 'Running the tests again' });

  for (const files of bySuite(failing)) {
    const runs: Results[] = [await inquest.run(files)];
    if (secondsOf(files) < QUICK_SECONDS && runsUnits(inquest.suiteOf(files[0] ?? '')))
      runs.push(await inquest.run(files));
    else found.runs = 2;
    const seen = [
      ...head.failures.filter(({ file }) => files.includes(file)),
      ...runs.flatMap((results = []) => results.flatMap(failuresOf)),
    ];
    for (const [first, ...others] of groupBy(seen, idOf)) {
      const wavers = !head.failures.includes(first) || runs.some((results) => fateIn(results, first) === 'passed');
      found[wavers ? 'unsteady' : 'steady'].push(wavers ? first : (others[0] ?? first));
    }
  }

  const hunt = async (files: string[], runs: number): Promise<string[]> => {
    let left = files;
    for (let run = 0; run < runs && left.length > 0 && inquest.hasTime(); run++) {
      const failures = ((await inquest.run(left)) ?? []).flatMap(failuresOf);
      found.unsteady.push(...failures);
      left = left.filter((file) => !filesOf(failures).includes(file));
    }
    return left;
  };
  for (const files of bySuite(doubtful)) {
    const quiet = await hunt(files, RUNS_OF_DOUBTFUL);
    const { sharesProcess, testFiles } = head.listingOf(inquest.suiteOf(files[0] ?? ''));
    const together = sharesProcess && quiet.length > 0 ? await inquest.run(testFiles) : undefined;
    found.crowded.push(...(together ?? []).flatMap(failuresOf).filter(({ file }) => quiet.includes(file)));
    for (const result of head.results) {
      if (!quiet.includes(result.file) || filesOf(found.crowded).includes(result.file)) continue;
      if (result.flaked) found.unsteady.push(...failuresOf({ ...result, tests: result.flaked }));
      else
        inquest.context.note(
          `${result.file} failed ${failedBefore.includes(result.file) ? 'in an earlier job' : 'with coverage counters'}, and passed every time since.`,
        );
    }
  }
  const known = [...failing, ...doubtful];
  const touched = inquest.change.files.flatMap(({ path }) =>
    head.testFiles.includes(path) ? path : known.length === 0 ? head.testsReaching(path) : [],
  );
  const passing = new Set(touched.length + known.length > 0 ? touched : head.testFiles);
  for (const files of bySuite([...passing].filter((file) => !known.includes(file))))
    await hunt(files, Math.min(RUNS_OF_PASSING, Math.floor(SECONDS_FOR_PASSING / secondsOf(files))));
  return found;
}
