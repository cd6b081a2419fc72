import { UserError } from '../../domain/errors.js';
import { groupBy } from '../../domain/group-by.js';
import type { Outcome } from '../../domain/report.js';
import type { Failure } from '../../domain/reports/measurement.js';
import { plural } from '../../domain/words.js';
import { modelsOf } from '../../llm/models.js';
import { slugOf } from '../../proposal/branch.js';
import { certify } from '../../proposal/loop.js';
import { proposeEdits } from '../../proposal/propose-edits.js';
import { requirementsOfChange } from '../../requirements/of-change.js';
import { changeOf } from '../../workspace/change.js';
import type { JobContext } from '../../workspace/job-context.js';
import { BuildError } from '../../workspace/worktree.js';
import { type Fix, FixDrafter, fixesOf } from './fixes.js';
import { fixGates } from './gates.js';
import { Inquest } from './inquest.js';
import { Mending } from './mend.js';
import { signatureOf } from './messages.js';
import { REPAIRERS } from './repairs/repairers.js';
import type { TriageRequest } from './request.js';
import { restatedValues } from './restate.js';
import { failuresOfBuild, runHead, type Survey, survey } from './survey.js';
import { diagnoseAll } from './verdicts.js';

/** For each of the three: repairs, mutants and diagnoses. */
const DEFAULT_BUDGET_SECONDS = 120;

/** Groups and diagnoses the failures, and proposes fixes to the tests that are only outdated. */
export async function triage(request: TriageRequest, context: JobContext): Promise<Outcome> {
  const models = modelsOf(context);
  const change = await changeOf(context, request.base).catch((error: unknown) => {
    if (request.base !== undefined || !(error instanceof UserError)) throw error;
    context.note(`There is no base to compare with. ${error.message.split('\n')[0]}`);
    return { base: context.head, files: [] };
  });
  const requirements = await requirementsOfChange(context, change, request.criteria);
  const ran = await runHead(context, request.all);
  const head = ran instanceof BuildError ? undefined : ran.head;
  const inquest = new Inquest(context, change, head, request.seed ?? 1);
  const seconds = request.budget ?? DEFAULT_BUDGET_SECONDS;

  inquest.allow(seconds);
  const found: Survey =
    ran instanceof BuildError
      ? { steady: failuresOfBuild(ran, context), unsteady: [], crowded: [], runs: 1 }
      : await survey(inquest, ran);
  const failures = [...found.steady, ...found.unsteady, ...found.crowded];

  if (found.steady.length > 0) context.emit({ step: 'Trying repairs', detail: plural(found.steady.length, 'failure') });
  inquest.allow(seconds);
  const repairers = [
    ...REPAIRERS,
    restatedValues(requirements, 'rule'),
    ...(models ? [restatedValues(requirements, 'model')] : []),
  ];
  const mendings = await Promise.all(
    groupsOf(inquest, found.steady).map((group) => Mending.of(inquest, group, repairers)),
  );
  const fixes = mendings.flatMap(fixesOf);
  const certified = await certify(context, {
    drafter: new FixDrafter(context, fixes),
    gates: fixGates(inquest, seconds),
    before: head,
    blamesBuild: true,
    // Every round withholds a fix, but for the one in which the linter mends.
    maxRounds: fixes.length + 1,
  });

  if (failures.length > 0) context.emit({ step: 'Diagnosing' });
  inquest.allow(seconds);
  const diagnoses = await diagnoseAll(inquest, found, mendings, fixes);

  const branch = await context.repository.tryGit(['symbolic-ref', '--short', '--quiet', 'HEAD']);
  const count = (status: string): number =>
    head?.results.flatMap(({ tests }) => tests).filter((test) => test.status === status).length ?? 0;
  const passedOnce = [...found.unsteady, ...found.crowded].filter(
    (failure) => !head?.failures.includes(failure),
  ).length;
  return {
    outcome: failures.length > 0 ? 'fail' : 'pass',
    selection: { ran: head?.ran ?? [], total: head?.testFiles.length ?? 0 },
    tests: {
      passed: Math.max(0, count('passed') - passedOnce),
      failed: failures.length,
      skipped: count('skipped'),
      failures,
    },
    diagnoses,
    withheld: [
      ...fixes.flatMap(({ file, fault }) =>
        fault ? { file, name: file, gate: fault.gate, reason: fault.reason } : [],
      ),
      ...mendings
        .flatMap(({ refused }) => refused)
        .map(({ file, reason }) => ({ file, name: file, gate: 'expectations-intact', reason })),
    ],
    models: models?.usage(),
    proposal:
      certified &&
      (await proposeEdits(context, certified, {
        ...wordsFor(fixes),
        command: 'triage',
        name: `${slugOf(branch ?? 'outdated')}-triage`,
      })),
  };
}

/** Files that first fail alike. Each is in one group, so that no two groups edit the same test. */
function groupsOf(inquest: Inquest, failures: readonly Failure[]): Failure[][] {
  const keyOf = ([first]: Failure[]): string =>
    first && inquest.head ? `${inquest.suiteOf(first.file).name} ${signatureOf(first.message)}` : '';
  return groupBy(
    groupBy(failures, ({ file }) => file),
    keyOf,
  ).map((files) => files.flat());
}

function wordsFor(fixes: readonly Fix[]): { subject: string; body: string } {
  const kept = fixes.filter(({ fault }) => !fault);
  const reasons = new Set(
    kept.flatMap(({ steps }) => steps.map(({ repair }) => `- ${repair.reason.replace(/\s+/g, ' ')}`)),
  );
  return { subject: `Update ${plural(kept.length, 'outdated test file')}`, body: [...reasons].join('\n') };
}
