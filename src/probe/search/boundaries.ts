import { isFree } from './fields.js';
import type { Hunter } from './hunt.js';
import type { Chosen } from './judge.js';
import { EQUAL, FALSE, TRUE } from './trace.js';
import { copyProgram, literal, slotsOf } from './values.js';

/**
 * One test sits on a threshold. This moves a test from its other side up to it, as 4999 beside 5000,
 * so that a threshold that is off by one fails a test whichever way it moved.
 */
export async function hugBoundaries(chosen: Chosen[], hunter: Hunter): Promise<void> {
  const moved = new Set<Chosen>();
  const sitsOnOne = ({ test }: Chosen): boolean =>
    [...test.run.comparisons.values()].some(({ seen, left }) => seen & EQUAL && Math.abs(Number(left)) > 3);
  for (const edge of chosen.filter(sitsOnOne)) {
    for (const [id, { seen, left: threshold }] of edge.test.run.comparisons) {
      const side = seen & (TRUE | FALSE);
      if (!(seen & EQUAL) || side === (TRUE | FALSE) || !Number.isInteger(threshold)) continue;
      const isAcross = (other: Chosen): boolean =>
        other.owner === edge.owner && other.test.run.comparisons.get(id)?.seen === (TRUE | FALSE) - side;
      for (const other of chosen.filter((each) => isAcross(each) && !moved.has(each) && !sitsOnOne(each))) {
        const { left, right } = other.test.run.comparisons.get(id) ?? {};
        const [input, program] = [left === threshold ? right : left, copyProgram(other.test.program)];
        const slot = slotsOf(program).find(
          ({ value }) => value.kind === 'literal' && value.value === input && isFree(value),
        );
        const step = Math.sign(Number(input) - Number(threshold));
        slot?.set({ ...literal(Number(threshold) + step), field: slot.value.field });
        const test = slot && (await hunter.stillDoes(program, other.gains, other.kills));
        if (!test) continue;
        other.test = test;
        moved.add(other);
        break;
      }
    }
  }
}
