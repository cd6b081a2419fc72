import type { Outcome } from '../../domain/report.js';
import { plural } from '../../domain/words.js';
import { modelsOf } from '../../llm/models.js';
import { countOf, type Goal } from '../../measure/goal.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import type { Author } from '../../proposal/author.js';
import { coverageTarget } from '../../proposal/gates/coverage-target.js';
import { productionUntouched } from '../../proposal/gates/production-untouched.js';
import { testsPass } from '../../proposal/gates/tests-pass.js';
import { Loop } from '../../proposal/loop.js';
import { planByFile } from '../../proposal/plan.js';
import { propose } from '../../proposal/propose.js';
import { unreachedOf } from '../../proposal/unreached.js';
import { totalsOf } from '../../source/file-coverage.js';
import { traceTo } from '../../verifier/review.js';
import type { JobContext } from '../../workspace/job-context.js';
import { AUTHORS } from './authors.js';
import { runWithModels } from './model/rounds.js';

const SMALL_CHANGE_LINES = 100;
const SEARCH_SECONDS = { small: 15, large: 60 };

export interface SearchOptions {
  budget?: number;
  seed?: number;
  strengthen?: boolean;
  /** Those that go before any model. */
  authors?: readonly Author[];
}

/** Writes tests toward a goal, and proposes those that survive. */
export async function coverGoal(
  goal: Goal,
  before: Measurement,
  options: SearchOptions,
  context: JobContext,
): Promise<Outcome> {
  const plan = await planByFile(goal, before, context);
  const counted = goal.counted ?? goal.targets;
  if (plan.tasks.length === 0) {
    context.note(`There is no code to test in ${goal.title}.`);
    return {
      outcome: coverageTarget(countOf(counted, before), goal.percent).verdict === 'pass' ? 'pass' : 'fail',
      unreached: [],
      findings: [],
    };
  }
  const small = plan.tasks.reduce((sum, { lines }) => sum + lines.length, 0) < SMALL_CHANGE_LINES;
  const search = {
    plan: async () => plan,
    authors: options.authors ?? AUTHORS,
    seconds: options.budget ?? SEARCH_SECONDS[small ? 'small' : 'large'],
  };
  const models = modelsOf(context);
  const loop = await Loop.open(context, before, plan, { seed: options.seed ?? 1, budget: options.budget });
  if (models)
    await runWithModels(loop, { context, models, goal: { ...goal, strengthen: options.strengthen }, plan, search });
  else await loop.run(search);

  const { certified, measurement: after, kept } = loop;
  const { ledger, placer } = loop.gates;
  const lines = countOf(counted, after);
  const target = coverageTarget(lines, goal.percent);
  const unreached = await unreachedOf(
    goal.targets,
    after,
    { untestable: loop.untestable, rejections: ledger.rejections },
    context,
  );
  if (!models && (certified || unreached.length > 0)) context.note(whatAModelAdds(unreached.length));
  const outcome: Outcome = {
    outcome: target.verdict === 'pass' ? 'pass' : 'fail',
    unreached,
    findings: loop.findings,
    traceability: traceTo(loop.traceability, kept),
    plan: loop.plans
      .flatMap(({ tasks }) => tasks)
      .map(({ id, file, blockedBy, scenarios = [], criteria = [] }) => {
        return {
          id,
          file,
          blockedBy,
          criteria,
          scenarios: scenarios.map(({ kind, description }) => `${kind}: ${description}`),
        };
      }),
    ...ledger.report(kept),
    models: models?.usage(),
  };
  if (!certified) {
    context.note(`No test is proposed. ${target.detail}`);
    return outcome;
  }
  const untouched = productionUntouched([...certified.draft.files.keys()], before.files, before.testFiles);
  if (untouched.verdict !== 'pass') throw new Error(`Tests were placed in production code. ${untouched.detail}`);
  const gates = [testsPass(kept.length, before), target, untouched, ...certified.staticGates];
  const proposal = await propose(context, { certified, placer, gates, title: goal.title, topic: goal.topic });
  return {
    ...outcome,
    proposal: {
      ...proposal,
      coverage: { before: before.totals, after: totalsOf(after.files.values()) },
      target: {
        percent: goal.percent,
        before: countOf(counted, before).covered,
        after: lines.covered,
        total: lines.total,
      },
    },
  };
}

function whatAModelAdds(unreached: number): string {
  const lines = unreached > 0 ? `try the ${plural(unreached, 'line')} that search left, ` : '';
  return `No model is set. One would ${lines}write integration tests and check the values against prose.`;
}
