import type { Failure } from '../../domain/reports/measurement.js';
import { isTestSide } from '../../source/file-kind.js';
import { findCulprit, minimized } from './culprit.js';
import { regression } from './explanations.js';
import { flakyVerdict } from './flaky.js';
import { fateIn, type Inquest, type Verdict } from './inquest.js';

/** Finds the file that spoils the shared process for one file's tests, and the hunk that lets it, if there is one. */
export async function diagnoseCrowded(inquest: Inquest, failures: [Failure, ...Failure[]]): Promise<Verdict> {
  const [failure] = failures;
  const all = inquest.head?.listingOf(inquest.suiteOf(failure.file)).testFiles ?? [];
  const beside = (some: readonly string[]): string[] =>
    all.filter((file) => file === failure.file || some.includes(file));
  // It has been seen to fail in company, and to pass alone.
  const rate = { failed: 1, runs: 2 };
  const fails = async (some: readonly string[]): Promise<boolean> => {
    const failed = fateIn(await inquest.run(beside(some)), failure) === 'failed';
    rate.runs++;
    rate.failed += Number(failed);
    return failed;
  };
  const others = all.filter((file) => file !== failure.file);
  const polluters = await minimized(others, fails, () => inquest.hasTime());
  const finding = `It passes by itself, and fails in one process with \`${polluters[0]}\`.`;

  const isNew =
    inquest.change.files.length > 0 && fateIn(await inquest.runAtBase(beside(polluters)), failure) === 'passed';
  const culprit = isNew ? await findCulprit(inquest, failure, undefined, beside(polluters)) : undefined;
  if (culprit?.some(({ file }) => !isTestSide(file.path)))
    return {
      ...(await regression(inquest, failures, culprit, 'passed')),
      evidence: [finding, 'The two pass together at the base.'],
    };
  const remedy = `Have \`${polluters[0]}\` reset what it changes.`;
  return { ...flakyVerdict(failures, rate, { dependsOn: 'order', finding, remedy }), key: `crowded ${polluters[0]}` };
}
