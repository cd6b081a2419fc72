import type { Outcome } from '../../domain/report.js';
import { modelsOf } from '../../llm/models.js';
import type { JobContext } from '../../workspace/job-context.js';
import type { JourneyRequest } from './request.js';
import { runJourney } from './run-journey.js';

/** Proposes a plan and browser tests for a user journey. */
export async function journey(request: JourneyRequest, context: JobContext): Promise<Outcome> {
  const models = modelsOf(context);
  return { ...(await runJourney(request, context)), models: models?.usage() };
}
