import { posix } from 'node:path';
import { UserError } from '../../domain/errors.js';
import { plural } from '../../domain/words.js';
import { changedTargets, type Goal, namedTargets, type Target } from '../../measure/goal.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import type { Change } from '../../workspace/change.js';
import type { JobContext } from '../../workspace/job-context.js';
import { flowTargets } from './model/flow.js';
import type { CoverRequest } from './request.js';

const SENTENCE = /^[\p{L}\p{N}'’,-]+( [\p{L}\p{N}'’,-]+)+\.?$/u;

/** What a request without a layer asks for. `change` is given when it names nothing. */
export async function goalOf(
  request: CoverRequest,
  change: Change | undefined,
  before: Measurement,
  context: JobContext,
): Promise<Goal> {
  const percent = request.target ?? context.settings.patchTarget ?? 100;
  if (change) {
    const targets = changedTargets(change.files, before);
    const branch = await context.repository.tryGit(['symbolic-ref', '--short', '--quiet', 'HEAD']);
    const title =
      targets.length === 0 ? 'the change' : `the changes to ${listed(targets.map(({ file }) => posix.basename(file)))}`;
    return { targets, percent, title, topic: targets.length === 1 ? topicOf(targets) : (branch ?? 'change') };
  }
  const flow = async (behavior: string, within?: Target[]): Promise<Goal> => {
    return {
      ...(await flowTargets(behavior, within, before, context)),
      percent,
      title: behavior,
      topic: behavior,
      behavior,
    };
  };
  const { paths, behavior } = request;
  if (behavior !== undefined)
    return flow(behavior, paths.length > 0 ? await namedTargets(paths, context, before) : undefined);
  try {
    const targets = await namedTargets(paths, context, before);
    const names = paths.map((typed) =>
      targets.some(({ exports }) => exports?.includes(typed)) ? typed : context.pathOf(typed) || 'the repository',
    );
    return {
      targets,
      percent,
      title: listed(names),
      topic: paths.length === 1 && targets.length > 1 ? posix.basename(names[0] ?? '') : topicOf(targets),
    };
  } catch (error) {
    // In a comment, plain words after the command describe a flow.
    const words = paths.join(' ');
    const unknown = error instanceof UserError && error.code === 'UNKNOWN_PATH';
    if (!unknown || !context.job.pullRequest || !SENTENCE.test(words)) throw error;
    return flow(words);
  }
}

function listed(names: readonly string[]): string {
  return names.length <= 2 ? names.join(' and ') : `${names[0]} and ${plural(names.length - 1, 'other')}`;
}

function topicOf([first]: readonly Target[]): string {
  const name = first?.exports?.[0] ?? posix.parse(first?.file.replace(/\/index\.\w+$/, '') ?? '').name;
  return name.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();
}
