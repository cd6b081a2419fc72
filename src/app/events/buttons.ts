import type { Request } from '../../commands/requests.js';
import { parseRequest } from '../../commands/requests.js';
import { tipOf } from '../../github/branches.js';
import { CHECK_NAMES, listChecks } from '../../github/checks.js';
import { getPull, openPulls, type PullRequest, roleOf } from '../../github/pulls.js';
import { readConversation } from '../conversation.js';
import { recallRun, runIdOf, schedule } from '../runs/schedule.js';
import type { Scope } from '../scope.js';
import type { EventOf, Run } from '../work.js';
import { explaining, startRequest } from './comments.js';

type Press = EventOf<'pressed'>;

/** A fork's check names no pull request, and a suite names no run. Our own record does, or else the commit. */
async function pullOf(scope: Scope, { head }: Press, run: Run | undefined): Promise<PullRequest | undefined> {
  if (run?.subject.kind === 'pull') return getPull(scope, run.subject.number);
  return (await openPulls(scope)).find((pull) => pull.head === head);
}

/** Undefined once the proposal is closed, which makes a second click harmless. */
async function approvalOf(
  scope: Scope,
  pull: PullRequest,
  { runId }: Press,
  run: Run | undefined,
): Promise<Request | undefined> {
  const { proposals } = await readConversation(scope, pull.number);
  const note = proposals.find(({ marker }) => (run?.proposal ? marker.commit === run.proposal : marker.id === runId));
  if (note?.marker.state !== 'open') return undefined;
  return run?.request.command === 'approve' ? run.request : parseRequest('approve', { branch: note.marker.branch });
}

export async function onPressed(scope: Scope, press: Press, cause: string): Promise<void> {
  const { head, sender } = press;
  if ((await roleOf(scope, sender)) === 'none') return;
  const id = runIdOf(scope, cause);
  const runId = press.runId ?? (await listChecks(scope, CHECK_NAMES.tests, head))[0]?.runId;
  const run = runId ? await recallRun(scope, runId) : undefined;
  if (run && run.subject.kind !== 'pull') {
    const isOfOlderCommit = run.subject.kind === 'branch' && (await tipOf(scope, run.subject.branch)) !== head;
    return schedule(scope, { ...run, id, askedBy: sender, isOfOlderCommit });
  }

  const pull = await pullOf(scope, press, run);
  if (!pull?.isOpen) return;
  if (press.button === 'commit') {
    const request = await approvalOf(scope, pull, press, run);
    if (request) await explaining(scope, pull.number, id, () => startRequest(scope, { id, pull, sender }, request));
    return;
  }
  // A word for an older commit is no word for the code that replaced it, and a re-run is no approval.
  if (pull.head !== head || run?.request.command === 'approve') return;
  await startRequest(scope, { id, pull, sender }, run?.request ?? parseRequest('check', {}));
}
