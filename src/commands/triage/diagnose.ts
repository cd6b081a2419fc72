import { groupBy } from '../../domain/group-by.js';
import type { Failure } from '../../domain/reports/measurement.js';
import { isTestSide } from '../../source/file-kind.js';
import { circlesAround, findCulprit } from './culprit.js';
import { dependenceOf, onOrder } from './dependence.js';
import { needOf } from './environment.js';
import { environment, regression, symptomOf } from './explanations.js';
import { diagnoseUnsteady, flakyVerdict, sourceOf } from './flaky.js';
import { BUILD, type Fate, fateIn, filesOf, type Inquest, idOf, type Results, type Verdict } from './inquest.js';
import { gistOf, isAssertion, signatureOf } from './messages.js';
import { describePiece, reverted } from './pieces.js';

/** Steady failures that no repair mends. */
export interface Remainder {
  failures: Failure[];
  /** Repairs without which the tests do not get as far as these failures. */
  overlay?: ReadonlyMap<string, string>;
  /** How the same files fail without those. */
  bare?: Failure[];
  /** How many times each has failed. */
  runs: number;
}

/** Failures that may well have one cause: they read alike, and their tests run the same changed files. */
export function likelyGroups(inquest: Inquest, failures: readonly Failure[]): Failure[][] {
  const suspects = new Map(
    filesOf(failures).map((file) => [
      file,
      [...new Set(circlesAround(inquest, file)[0]?.map((piece) => piece.file.path))].join(),
    ]),
  );
  return groupBy(failures, ({ file, message }) =>
    [inquest.suiteOf(file).name, signatureOf(message), suspects.get(file)].join('\0'),
  );
}

/** For a failure that no part of the change explains. `alike` are the others that a need would explain too. */
async function unexplained(
  inquest: Inquest,
  failure: Failure,
  alike: Failure[],
  atBase: Fate,
  runs: number,
): Promise<Verdict> {
  const symptom = symptomOf(failure);
  if (atBase === 'passed') {
    const why = inquest.hasTime()
      ? 'No part of it can be reverted alone to show which.'
      : 'The budget ran out before the hunk was found.';
    const message = `This change breaks it. ${symptom.message} ${why}`;
    return {
      ...symptom,
      key: `regression ${idOf(failure)}`,
      cause: 'regression',
      failures: alike,
      message,
      evidence: ['It fails in every run, and passes at the base.'],
    };
  }
  const need = await needOf(inquest, failure, true);
  if (need) return environment(alike, need, atBase);
  const source = failure.name === BUILD ? undefined : await sourceOf(inquest, failure.file);
  const dependence = source && (await dependenceOf({ inquest, failure, source, rate: 1 }));
  if (dependence) {
    const cured = dependence.cure && (await inquest.run([failure.file], dependence.cure));
    const claimed = alike.filter((other) => other === failure || fateIn(cured, other) === 'passed');
    const verdict = flakyVerdict(
      claimed,
      { failed: runs, runs },
      dependence,
      atBase === 'failed' ? ['It fails at the base too.'] : [],
    );
    return { ...verdict, key: `flaky ${dependence.finding}` };
  }
  const history =
    !inquest.hasTime() && atBase !== 'failed'
      ? 'The budget ran out before its cause was found.'
      : inquest.change.files.length === 0
        ? 'Nothing differs from the base. To find the hunk, give --base a commit where it passed.'
        : atBase === 'failed'
          ? 'It fails at the base too, so this change is not the cause.'
          : 'It does not run at the base, and fails with and without the rest of the change: the test is wrong, or the code does not do this yet.';
  return {
    ...symptom,
    key: `unknown ${idOf(failure)}`,
    cause: 'unknown',
    failures: alike,
    message: `${symptom.message} ${history}`,
    evidence: [],
  };
}

/** Explains one failure at a time, and lets each explanation claim all the others that it holds for. */
export async function diagnoseGroup(
  inquest: Inquest,
  { failures, overlay, bare, runs }: Remainder,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  const bases = new Map<string, Results>();
  const fateAtBase = async (failure: Failure): Promise<Fate> => {
    const { file } = failure;
    if (inquest.change.files.length === 0 || (!bases.has(file) && !inquest.hasTime())) return 'absent';
    if (!bases.has(file)) bases.set(file, await inquest.runAtBase([file]));
    return fateIn(bases.get(file), failure);
  };
  const isEdited = ({ file }: Failure): boolean => inquest.change.files.some(({ path }) => path === file);

  const explain = async (failure: Failure, left: Failure[]): Promise<Verdict[]> => {
    const atBase = await fateAtBase(failure);
    const isAlike = (other: Failure): boolean =>
      other.file === failure.file
        ? fateIn(bases.get(other.file), other) === atBase
        : !inquest.hasTime() || (!isAssertion(failure.message) && gistOf(other.message) === gistOf(failure.message));
    const need = await needOf(inquest, failure, false);
    if (need && atBase !== 'passed') return [environment(left.filter(isAlike), need, atBase)];
    const culprit = atBase !== 'failed' || isEdited(failure) ? await findCulprit(inquest, failure, overlay) : undefined;
    // A module that went away reads like a package that is missing.
    const isGone = culprit?.some(({ file, hunk }) => !hunk && /renamed|deleted/.test(file.status));
    if (need && !need.mayBeABug && !isGone) {
      const hunk = culprit?.[0] && (await describePiece(inquest, culprit[0]));
      return [environment(left.filter(isAlike), need, atBase, hunk && `${hunk.file}:${hunk.line}`)];
    }
    if (!culprit) {
      const own = bare?.filter(({ file }) => file === failure.file) ?? [];
      // The repairs may have been a wrong guess, and then the failure without them is the real one.
      if (own.length > 0)
        return (await diagnoseGroup(inquest, { failures: own, runs })).map((verdict) => ({
          ...verdict,
          failures: left.filter(({ file }) => file === failure.file),
        }));
      return [await unexplained(inquest, failure, left.filter(isAlike), atBase, runs)];
    }
    const results = await inquest.run(filesOf(left), { snapshot: await reverted(inquest, culprit), overlay });
    const claimed = left.filter((other) => fateIn(results, other) === 'passed');
    if (!claimed.includes(failure)) return [await diagnoseUnsteady(inquest, [failure])];
    // One test that spoils another's state is a fault of the tests. In production code, the same is a bug.
    const source = inquest.hasTime() && !overlay ? await sourceOf(inquest, failure.file) : undefined;
    const order = source && (await onOrder({ inquest, failure, source, rate: 1 }));
    if (order && culprit.every(({ file }) => isTestSide(file.path)))
      return [flakyVerdict(claimed, { failed: runs, runs }, order)];
    const verdict = await regression(inquest, claimed, culprit, atBase);
    return [
      {
        ...verdict,
        evidence: [...verdict.evidence, ...(order ? [order.finding] : []), ...(need ? [need.missing] : [])],
      },
    ];
  };

  for (let left = failures; left[0]; ) {
    const [failure] = left;
    const found = await explain(failure, left);
    verdicts.push(...found);
    left = left.filter((other) => other !== failure && !found.some((verdict) => verdict.failures.includes(other)));
  }
  return verdicts;
}
