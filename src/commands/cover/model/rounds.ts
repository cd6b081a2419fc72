import type { Plan, Task } from '../../../domain/candidate.js';
import type { Loop, Round } from '../../../proposal/loop.js';
import { judgeAssertions } from '../../../verifier/model/assertions.js';
import { modelAuthor } from './model-author.js';
import { withBetterNames } from './names.js';
import { type Planning, planWithModel, whatIsLeft } from './plan.js';

/** Naming and judging the searched tests must leave the Implementors something of the models' budget. */
const SEARCH_SHARE = 0.5;

/** Search goes first. The model then gets what search left, and once more what is left after that. */
export async function runWithModels(loop: Loop, planning: Planning & { plan: Plan; search: Round }): Promise<void> {
  const { context, models, goal, plan, search } = planning;
  const judge: Round['judge'] = (passing, failed) =>
    judgeAssertions(context, models, { passing, failed, findings: loop.findings });
  const writes = models.has('implementor');
  if (writes) context.emit({ step: 'Planning' });
  const planned = writes ? await planWithModel(plan, loop.measurement, planning) : plan;
  const authors = writes ? search.authors.map((author) => withBetterNames(author, models)) : search.authors;
  await models.within(writes ? SEARCH_SHARE : 1, () => loop.run({ ...search, judge, authors }));
  if (!writes) return;

  // The models' own budget bounds these rounds.
  const round = { authors: [modelAuthor(models, goal.guidance)], seconds: Number.POSITIVE_INFINITY, judge };
  const beyondCoverage = ({ scenarios = [] }: Task): boolean =>
    goal.behavior !== undefined || goal.strengthen === true || scenarios.some(({ kind }) => kind === 'integration');
  const added = await loop.run({
    ...round,
    plan: async (measurement) => whatIsLeft(planned, measurement, beyondCoverage),
  });
  if (added === 0) return;
  await loop.run({
    ...round,
    plan: async (measurement) =>
      whatIsLeft(await planWithModel(whatIsLeft(plan, measurement), measurement, planning), measurement),
  });
}
