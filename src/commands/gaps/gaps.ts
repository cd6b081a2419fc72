import { UserError } from '../../domain/errors.js';
import type { Outcome } from '../../domain/report.js';
import { analyseLayer } from '../../measure/layers/analysis.js';
import { selectLayer } from '../../measure/layers/select.js';
import { keepCoverage } from '../../measure/selection/artifacts.js';
import { withExternalCoverage } from '../../measure/selection/external.js';
import { measure } from '../../measure/selection/measure.js';
import { rankGaps } from '../../measure/selection/risk.js';
import { isWithin } from '../../source/file-kind.js';
import type { JobContext } from '../../workspace/job-context.js';
import type { GapsRequest } from './request.js';

/** Lists what is untested, riskiest first. */
export async function gaps(request: GapsRequest, context: JobContext): Promise<Outcome> {
  const layer = await selectLayer(context, request);
  if (layer) {
    const head = await withExternalCoverage(context, await measure(context, context.head));
    return { outcome: 'pass', coverage: { head: head.totals }, ...analyseLayer(layer, head) };
  }
  const paths = request.paths.map(context.pathOf);
  const missing = paths.findIndex((path) => ![...context.head.files.keys()].some((file) => isWithin(path, file)));
  if (missing >= 0) {
    throw new UserError('UNKNOWN_PATH', {
      cause: `The repository has no file or folder ${request.paths[missing]}.`,
      remedy: 'Check its spelling, and that git does not ignore it.',
    });
  }
  const head = await withExternalCoverage(context, await measure(context, context.head));
  if (head.failures.length > 0)
    context.note('Some tests fail, so lines after their failures show as gaps. "assayer check" lists them.');
  const files = [...head.files.keys()].filter(
    (file) => paths.length === 0 || paths.some((path) => isWithin(path, file)),
  );
  const ranked = await rankGaps(context, head, files);
  await keepCoverage(
    context,
    head,
    ranked.map(({ file }) => file),
  );
  return { outcome: 'pass', coverage: { head: head.totals }, gaps: ranked };
}
