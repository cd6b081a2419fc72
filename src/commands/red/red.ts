import type { Outcome } from '../../domain/report.js';
import { modelsOf } from '../../llm/models.js';
import type { JobContext } from '../../workspace/job-context.js';
import { redPhase } from './red-phase.js';
import type { RedRequest } from './request.js';
import { readStory } from './story.js';

/** Proposes failing, skipped tests from acceptance criteria. */
export async function red(request: RedRequest, context: JobContext): Promise<Outcome> {
  const models = modelsOf(context);
  const story = await readStory(context, request.file);
  return { ...(await redPhase(story, context)), models: models?.usage() };
}
