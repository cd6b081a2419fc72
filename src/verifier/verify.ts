import type { Outcome } from '../domain/report.js';
import type { JobContext } from '../workspace/job-context.js';
import { behaviorFindings, earlierTexts } from './behavior.js';
import { callSetupFor, shareOf } from './call-setup.js';
import { ranked } from './finding.js';
import { mutantFindings } from './mutants.js';
import { judgeRequirements, traceToTests } from './requirements/judge.js';
import { mismatchFindings } from './requirements/mismatches.js';
import type { VerifierRequest, VerifierRun } from './verifier-run.js';
import { weakTestFindings } from './weak-tests/findings.js';

export type Verification = Required<Pick<Outcome, 'findings' | 'traceability' | 'mutation' | 'unjudgedFiles'>>;

/** Judges code and its tests. The cheapest and most serious checks go first, so that a short budget cuts the least. */
export async function verifyCode(context: JobContext, request: VerifierRequest): Promise<Verification> {
  const { tests, change, measurement, deadline } = request;
  const verifierRun: VerifierRun = {
    ...request,
    context,
    seconds: (deadline - Date.now()) / 1000,
    atHead: callSetupFor(context, context.head, measurement, request),
    atBase: callSetupFor(context, change?.base ?? context.head, measurement, request),
    earlier: change ? await earlierTexts(context, change) : new Map(),
    unjudged: new Set(),
  };

  context.emit({ step: 'Checking requirements' });
  const checked = await judgeRequirements(verifierRun);
  context.emit({ step: 'Reading the tests' });
  const weak = await weakTestFindings(context, tests, { change, measurement, deadline: shareOf(deadline, 0.25) });
  if (Date.now() >= deadline)
    for (const { source } of [...tests, ...request.subjects]) verifierRun.unjudged.add(source.path);
  const faults = [...mismatchFindings(checked), ...(await behaviorFindings(verifierRun))];
  const { findings, mutation } = await mutantFindings(verifierRun, faults);
  return {
    findings: ranked([...faults, ...weak, ...findings]),
    traceability: await traceToTests(verifierRun, checked),
    mutation,
    unjudgedFiles: [...verifierRun.unjudged],
  };
}
