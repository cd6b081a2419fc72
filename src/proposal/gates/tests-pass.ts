import type { GateResult } from '../../domain/reports/proposal.js';
import { plural } from '../../domain/words.js';
import type { Measurement } from '../../measure/selection/measurement.js';

/** The gate's verdict once every proposed test has passed, and none that passed before has failed. */
export function testsPass(count: number, before: Measurement): GateResult {
  const failing = before.failures.length;
  const detail = `${plural(count, 'new test passes', 'new tests pass')}, in two time zones and both orders.`;
  return {
    name: 'tests-pass',
    verdict: 'pass',
    detail:
      failing === 0 ? detail : `${detail} ${plural(failing, 'test fails', 'tests fail')} without the proposal too.`,
  };
}
