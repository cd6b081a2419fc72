import { posix } from 'node:path';
import { UserError } from '../../domain/errors.js';
import type { Failure } from '../../domain/reports/measurement.js';
import type { GateResult } from '../../domain/reports/proposal.js';
import { passingIn } from '../../domain/test-results.js';
import { plural } from '../../domain/words.js';
import { measure } from '../../measure/selection/measure.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import { MutantsKept } from '../../proposal/gates/mutants-kept.js';
import { type Audit, auditOf, type Checked, type Fault, RewriteGates } from '../../proposal/gates/rewrites.js';
import { mergeTexts } from '../../proposal/merge.js';
import { onCommitted } from '../../proposal/propose-edits.js';
import { runsUnits } from '../../runners/frameworks.js';
import { BuildError } from '../../workspace/worktree.js';
import { fateIn, filesOf, type Inquest } from './inquest.js';
import type { Mending, Step } from './mend.js';
import { changedCodeOf } from './repairs/changed-code.js';

/** What makes tests of one file pass. */
export interface Fix {
  file: string;
  steps: Step[];
  /** The file, and the helpers that it needs edited. */
  edits: Map<string, string>;
  /** How it failed, and how it still does. */
  before: Failure[];
  after: Failure[];
  passing: string[];
  /** Set if a gate refused it. */
  fault?: Fault;
}

export interface Certified extends Pick<Checked, 'files' | 'after'> {
  gates: GateResult[];
}

/** Each file's steps up to the last that made a test pass. Later ones proved nothing, and are not proposed. */
export function fixesOf(mending: Mending): Fix[] {
  const tests = filesOf(mending.failures);
  const lastProof = mending.steps.findLast(({ proved }) => proved.length > 0);
  const helpers = [...mending.editsIn(lastProof?.texts ?? new Map())].filter(([file]) => !tests.includes(file));
  return tests.flatMap((file) => {
    const steps = mending.steps.slice(0, mending.steps.findLastIndex(({ proved }) => proved.includes(file)) + 1);
    const last = steps.at(-1);
    if (!last) return [];
    return {
      file,
      steps: steps.filter(({ helped }) => helped.includes(file)),
      edits: new Map([...helpers, ...[...mending.editsIn(last.texts)].filter(([each]) => each === file)]),
      before: mending.failures.filter((failure) => failure.file === file),
      after: last.failures.filter((failure) => failure.file === file),
      passing: passingIn(last.results, file),
    };
  });
}

/** Groups are mended apart, and two may have edited one helper. */
async function joined({ context }: Inquest, fixes: readonly Fix[]): Promise<Map<string, string>> {
  const edits = new Map<string, string>();
  for (const [file, text] of fixes.flatMap((fix) => [...fix.edits])) {
    const other = edits.get(file) ?? text;
    const base = other === text ? '' : ((await context.repository.readText(context.head, file)) ?? '');
    edits.set(file, other === text ? text : ((await mergeTexts(other, base, text)) ?? other));
  }
  return edits;
}

function testsPass({ head }: Inquest, fixes: readonly Fix[], { files, after }: Checked): Audit {
  const mended = fixes.flatMap(({ file, passing }) =>
    passing.flatMap((name) =>
      fateIn(after.results, { file, name }) === 'passed' ? [] : { file, reason: `"${name}" fails in the final run.` },
    ),
  );
  const isNew = (failure: Failure): boolean =>
    !fixes.some(({ file }) => file === failure.file) &&
    head?.failures.every(({ file }) => file !== failure.file) === true;
  const bystanders = after.failures
    .filter(isNew)
    .flatMap((failure) =>
      [...files.keys()].flatMap((file) =>
        after.testsReaching(file).includes(failure.file)
          ? { file, reason: `It makes "${failure.name}" in ${failure.file} fail.` }
          : [],
      ),
    );
  const left =
    after.failures.length > 0
      ? ` ${plural(after.failures.length, 'test still fails', 'tests still fail')}, for other causes.`
      : '';
  const detail = `The mended tests pass in a run of all that is affected (${plural(after.ran.length, 'file')}).${left}`;
  return auditOf('tests-pass', [...mended, ...bystanders], detail);
}

function expectationsIntact(fixes: readonly Fix[]): GateResult {
  const restated = fixes.some(({ steps }) => steps.some(({ repair }) => repair.requirement !== undefined));
  const detail = restated
    ? 'Expected values change only where a quoted requirement asks for it.'
    : 'No expected value changes.';
  return { name: 'expectations-intact', verdict: 'pass', detail: `${detail} No test is skipped, deleted or loosened.` };
}

async function mutantsKept(
  inquest: Inquest,
  gate: MutantsKept,
  fixes: readonly Fix[],
  after: Measurement,
  seconds: number,
): Promise<Audit> {
  const { context, change } = inquest;
  if (!fixes.some(({ file }) => runsUnits(inquest.suiteOf(file))))
    return auditOf('mutants-kept', [], 'Mutants cannot be switched under the runner of these tests.', false);
  const base = await measure(context, change.base, { isBase: true }).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
  });
  if (!base) return auditOf('mutants-kept', [], 'The base cannot be run, so there is nothing to compare with.', false);
  const code = await changedCodeOf(context, change);
  const split = code.renamed.filter(({ home }) => !context.head.files.has(home));
  const moved = new Map([...split.map(({ home, after: { source } }) => [home, source.path] as const), ...code.moved]);
  // Where the build makes the tests, the runner knows them by their built names.
  const runAs = ({ testFiles }: Measurement, file: string): string[] =>
    testFiles.includes(file) ? [file] : testFiles.filter((test) => posix.parse(test).name === posix.parse(file).name);
  const tests = fixes.flatMap(({ file }) => runAs(after, file));
  const before = { measurement: base, tests: fixes.flatMap(({ file }) => runAs(base, inquest.oldPathOf(file))) };
  const failing = fixes.flatMap((fix) => fix.after.map(({ name }) => ({ file: inquest.oldPathOf(fix.file), name })));
  return gate.audit({ before, after: { measurement: after, tests }, moved, failing, seconds });
}

/** Runs the gates on all the fixes together, and marks those that fail one, until the rest pass. */
export async function certify(
  inquest: Inquest,
  fixes: readonly Fix[],
  seconds: number,
): Promise<Certified | undefined> {
  const { context } = inquest;
  const [gates, mutants] = [new RewriteGates(context, inquest.head), new MutantsKept(context)];
  for (let left = fixes; left.length > 0; left = left.filter(({ fault }) => !fault)) {
    context.emit({ step: 'Running the gates', detail: plural(left.length, 'mended file') });
    const edits = await joined(inquest, left);
    const committable = await onCommitted(context, edits);
    const reason =
      'It cannot be told apart from your uncommitted work on that file. Commit that, and run triage again.';
    let faults: Fault[] = [...edits.keys()].flatMap((file) =>
      committable.has(file) ? [] : { file, gate: 'committed', reason },
    );
    const confined = left.some(({ steps }) => steps.some(({ invented }) => invented));
    const checked =
      faults.length > 0
        ? undefined
        : await gates.check(edits, confined).catch((error: unknown) => {
            if (!(error instanceof BuildError)) throw error;
            faults = [...edits.keys()].map((file) => ({
              file,
              gate: 'tests-pass',
              reason: 'The build fails with it.',
            }));
          });
    if (checked) {
      const audits = [
        testsPass(inquest, left, checked),
        { gate: expectationsIntact(left), faults: [] },
        ...checked.audits,
      ];
      if (audits.every((audit) => audit.faults.length === 0))
        audits.splice(2, 0, await mutantsKept(inquest, mutants, left, checked.after, seconds));
      faults = audits.flatMap((audit) => audit.faults);
      if (faults.length === 0) return { ...checked, gates: audits.map(({ gate }) => gate) };
    }
    for (const fix of left) fix.fault = faults.find(({ file }) => file === fix.file || fix.edits.has(file));
    if (left.every(({ fault }) => !fault)) for (const fix of left) fix.fault = faults[0];
  }
  return undefined;
}
