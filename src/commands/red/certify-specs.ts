import type { Texts } from '../../domain/candidate.js';
import type { GateResult } from '../../domain/reports/proposal.js';
import { plural } from '../../domain/words.js';
import { type Gate, reportOnly } from '../../proposal/gate.js';
import { lint, typecheck } from '../../proposal/gates/static-gates.js';
import { certify, type Drafter } from '../../proposal/loop.js';
import type { JobContext } from '../../workspace/job-context.js';

/** Formats and checks the skipped tests. Every criterion needs its test, so a complaint is reported and withholds none. */
export async function certifySpecs(
  context: JobContext,
  specs: Texts,
  testCount: number,
): Promise<{ files: Texts; gates: GateResult[] }> {
  const drafter: Drafter = {
    draft: async (polish) => ({ files: await polish(specs, new Map()), tests: [] }),
    withhold() {},
  };
  const gates = [failsWithoutSkip(testCount), reportOnly(typecheck), reportOnly(lint)];
  const certified = await certify(context, { drafter, gates });
  if (!certified) throw new Error('The skipped tests were withheld');
  return { files: certified.trial.draft.files, gates: certified.gates };
}

/** Each test was seen to fail as it was written (see red-side.ts), so what is left is to say so. */
function failsWithoutSkip(testCount: number): Gate {
  const detail = `Without the skip, ${plural(testCount, 'test fails', 'tests fail')} for the missing feature.`;
  return { name: 'tests-fail', cost: 'reads', check: () => ({ faults: [], detail }) };
}
