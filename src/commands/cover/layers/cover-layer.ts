import type { Outcome } from '../../../domain/report.js';
import type { Gap } from '../../../domain/reports/measurement.js';
import type { Goal } from '../../../measure/goal.js';
import { analyseLayer } from '../../../measure/layers/analysis.js';
import { layersFor, selectLayer } from '../../../measure/layers/select.js';
import { measure } from '../../../measure/selection/measure.js';
import type { JobContext } from '../../../workspace/job-context.js';
import { coverGoal } from '../cover-goal.js';
import type { CoverRequest } from '../request.js';
import { openQuestion, whenFullyCovered, whichFiles } from './questions.js';

/** Takes one layer to its target. With a person at a terminal, it returns at each answer that is missing. */
export async function coverLayer(typed: CoverRequest, context: JobContext): Promise<Outcome> {
  const { interactive } = context.job;
  const question = interactive && openQuestion(typed, layersFor(context, typed).fitting);
  if (question) return { outcome: 'pass', choices: { ...question, prompted: true } };
  const selection = await selectLayer(context, typed);
  if (!selection) throw new Error('The request names no layer');
  const { module, layer } = selection;
  const request = { ...typed, module, layer };

  const before = await measure(context, context.head);
  const analysis = analyseLayer(selection, before);
  const { covered, total } = analysis.layer.lines;
  if (total === 0) context.note(`Every file of ${selection.folder} is skipped, so there is nothing to test.`);
  if (total === 0) return { outcome: 'pass', ...analysis };
  if (covered === total && !request.strengthen)
    return { outcome: 'pass', ...analysis, choices: { ...whenFullyCovered(request), prompted: interactive } };
  const chosen = request.only !== undefined || request.paths.length > 0 || request.strengthen;
  const choices = chosen ? undefined : whichFiles(request, analysis.gaps);
  if (choices && interactive) return { outcome: 'pass', ...analysis, choices: { ...choices, prompted: true } };

  const states: Gap['state'][] =
    request.only === 'untested' || request.only === 'partial' ? [request.only] : ['untested', 'partial'];
  if (request.strengthen) states.push('covered');
  const goal: Goal = {
    title: `the ${layer} layer of ${module}`,
    topic: `${module}-${layer}`,
    targets: analysis.gaps
      .filter(({ file, state }) => states.includes(state) && selection.files.includes(file))
      .map(({ file }) => ({ file })),
    counted: selection.counted.map((file) => ({ file })),
    percent: selection.target,
    behavior: request.behavior,
    guidance: selection.prose,
  };
  return { ...(await coverGoal(goal, before, request, context)), ...analysis, choices };
}
