import type { Outcome } from '../domain/report.js';
import type { JobContext } from '../workspace/job-context.js';
import { behaviorFindings, earlierTexts } from './behavior.js';
import { ranked } from './finding.js';
import type { Brief, Inquiry } from './inquiry.js';
import { mutantFindings } from './mutants.js';
import { questionerFor, shareOf } from './questioner.js';
import { judgeRequirements, traceToTests } from './requirements/judge.js';
import { mismatchFindings } from './requirements/mismatches.js';
import { weakTestFindings } from './weak-tests/findings.js';

export type Verification = Required<Pick<Outcome, 'findings' | 'traceability' | 'mutation' | 'unjudgedFiles'>>;

/** Judges code and its tests. The cheapest and most serious checks go first, so that a short budget cuts the least. */
export async function verifyCode(context: JobContext, brief: Brief): Promise<Verification> {
  const { tests, change, measurement, seed, deadline } = brief;
  const inquiry: Inquiry = {
    ...brief,
    context,
    seconds: (deadline - Date.now()) / 1000,
    atHead: questionerFor(context, context.head, 'verify', brief),
    atBase: questionerFor(context, change?.base ?? context.head, 'verify-base', { seed, deadline }),
    earlier: change ? await earlierTexts(context, change) : new Map(),
    unjudged: new Set(),
  };

  context.emit({ step: 'Checking requirements' });
  const checked = await judgeRequirements(inquiry);
  context.emit({ step: 'Reading the tests' });
  const weak = await weakTestFindings(context, tests, { change, measurement, deadline: shareOf(deadline, 0.25) });
  if (Date.now() >= deadline) for (const { source } of [...tests, ...brief.subjects]) inquiry.unjudged.add(source.path);
  const faults = [...mismatchFindings(checked), ...(await behaviorFindings(inquiry))];
  const { findings, mutation } = await mutantFindings(inquiry, faults);
  return {
    findings: ranked([...faults, ...weak, ...findings]),
    traceability: await traceToTests(inquiry, checked),
    mutation,
    unjudgedFiles: [...inquiry.unjudged],
  };
}
