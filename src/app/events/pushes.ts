import { z } from 'zod';
import { parseRequest } from '../../commands/requests.js';
import { tipOf } from '../../github/branches.js';
import { getPull, openPulls, type PullRequest, roleOf } from '../../github/pulls.js';
import { command } from '../../render/markdown/common.js';
import { readConversation } from '../conversation.js';
import { leaveUnverified, skipVerifier } from '../publishers/tests.js';
import { concludeRunCheck } from '../runs/check-run.js';
import { rememberRun, runIdOf, schedule } from '../runs/schedule.js';
import { targetOfMergeGroup, targetOfPull, targetOfPush } from '../runs/targets.js';
import type { Scope } from '../scope.js';
import type { EventOf, Run } from '../work.js';

const latestSchema = z.object({ state: z.string(), runId: z.string() });

/** False if another event has already started a run for the same state of things. */
async function isNews(scope: Scope, tag: string, state: string, runId: string): Promise<boolean> {
  const latest = await scope.recall(`latest/${tag}`, latestSchema);
  if (latest?.state === state) return latest.runId === runId;
  await scope.remember(`latest/${tag}`, { state, runId });
  return true;
}

async function supersede({ services, key }: Scope, ...tags: string[]): Promise<void> {
  for (const tag of tags) await services.queue.cancel({ repository: key, tag, reason: 'superseded' });
}

async function mustWait(scope: Scope, pull: PullRequest): Promise<boolean> {
  return pull.isFork && pull.isByNewcomer && (await roleOf(scope, pull.author)) === 'none';
}

async function waitForWriter(scope: Scope, run: Run): Promise<void> {
  await rememberRun(scope, run);
  await concludeRunCheck(scope, run, {
    conclusion: 'action_required',
    title: 'Waiting for a maintainer',
    summary: `A first-time contributor's code runs once someone with write access presses **Run the tests**, or comments ${command('check')}.`,
    button: 'allow',
  });
  if (run.settings.trial) await leaveUnverified(scope, run, 'as the tests wait for a maintainer');
}

/** Events come late and out of order, so this goes by the pull request as it is now. */
export async function onPullChanged(scope: Scope, event: EventOf<'pull-changed'>, cause: string): Promise<void> {
  const pull = await getPull(scope, event.pull);
  const tag = `pull/${pull.number}`;
  const state = `${pull.head} ${pull.baseBranch} ${pull.isDraft}`;
  const id = runIdOf(scope, `${cause} ${state}`);
  if (!pull.isOpen || !(await isNews(scope, tag, state, id))) return;
  const run: Run = { ...(await targetOfPull(scope, pull)), id, request: parseRequest('check', {}) };
  const hasOwnBranch = !pull.isFork && pull.headBranch !== scope.repository.defaultBranch;
  await supersede(scope, `${tag}/verify`, ...(hasOwnBranch ? [`branch/${pull.headBranch}`] : []));
  if (!(await mustWait(scope, pull))) return schedule(scope, run);
  await supersede(scope, `${tag}/check`);
  await waitForWriter(scope, run);
}

export async function onPushed(scope: Scope, push: EventOf<'pushed'>, cause: string): Promise<void> {
  const isDefault = push.branch === scope.repository.defaultBranch;
  // A pull request's branch also sends `pull_request`, and a branch that moved on sends another `push`.
  if (!isDefault && (await openPulls(scope, push.branch)).length > 0) return;
  if ((await tipOf(scope, push.branch)) !== push.head) return;
  const id = runIdOf(scope, cause);
  if (!(await isNews(scope, `branch/${push.branch}`, push.head, id))) return;
  // Pull requests start from the default branch's records, so those are made afresh.
  await schedule(scope, {
    ...(await targetOfPush(scope, push)),
    id,
    request: parseRequest('check', { all: isDefault }),
  });
}

/** Whatever an admin let pass on a pull request would else stop it again in the queue. */
async function overrideOf(scope: Scope, queueBranch: string): Promise<string | undefined> {
  const number = Number(/\/pr-(\d+)-\w+$/.exec(queueBranch)?.[1]);
  if (!number) return undefined;
  const { overrides } = await readConversation(scope, number);
  return overrides.size > 0 ? overrides.get((await getPull(scope, number)).head) : undefined;
}

export async function onMergeQueued(scope: Scope, group: EventOf<'merge-queued'>, cause: string): Promise<void> {
  // One id for the commit, since both `merge_group` and `push` may announce it. A workflow can be run again.
  const id = runIdOf(scope, scope.inAction ? cause : `merge ${group.head}`);
  if ((await tipOf(scope, group.branch)) !== group.head) return;
  const run: Run = { ...(await targetOfMergeGroup(scope, group)), id, request: parseRequest('check', {}) };
  const summary = await overrideOf(scope, group.branch);
  if (summary === undefined) return schedule(scope, run);
  const result = { conclusion: 'neutral', title: 'Overridden on the pull request', summary } as const;
  await concludeRunCheck(scope, run, result);
  await skipVerifier(scope, run, result);
}

export async function onMergeDropped({ services, key }: Scope, { head }: EventOf<'merge-dropped'>): Promise<void> {
  await services.queue.cancel({ repository: key, tag: `merge/${head}` });
}
