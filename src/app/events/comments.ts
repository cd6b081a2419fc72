import type { Request } from '../../commands/requests.js';
import { UserError } from '../../domain/errors.js';
import { tipOf } from '../../github/branches.js';
import { acknowledge } from '../../github/comments.js';
import { readPath } from '../../github/contents.js';
import { getPull, roleOf } from '../../github/pulls.js';
import { TRIGGER } from '../../render/markdown/common.js';
import { errorReply } from '../../render/markdown/replies.js';
import { text } from '../../render/markdown/text.js';
import { parseCommandLine, unknownCommand } from '../comment-command.js';
import { readConversation, reply } from '../conversation.js';
import { chooseProposal } from '../proposals.js';
import { beginApproval, isSecondApproval } from '../publishers/approval.js';
import { runIdOf, schedule } from '../runs/schedule.js';
import { targetOfPull } from '../runs/targets.js';
import type { Scope } from '../scope.js';
import type { EventOf, Run } from '../work.js';
import { type Order, obey } from './controls.js';

/** Queues the job that a writer asked for, by comment or by button. */
export async function startRequest(
  scope: Scope,
  { id, pull, sender, comment }: Omit<Order, 'role'>,
  request: Request,
): Promise<void> {
  if (!pull.isOpen)
    throw new UserError('CLOSED', { cause: 'This pull request is closed.', remedy: 'Reopen it first.' });
  const run: Run = { ...(await targetOfPull(scope, pull)), id, request, askedBy: sender, comment };
  if (request.command !== 'approve') return schedule(scope, run);
  // A comment that is delivered late approves nothing that was proposed after it was written.
  const { proposals } = await readConversation(scope, pull.number);
  const seen = proposals.filter(({ commentId }) => comment === undefined || commentId < comment);
  const { marker } = chooseProposal(seen, 'approve', request.branch);
  const approval: Run = { ...run, request: { ...request, branch: marker.branch }, proposal: marker.commit };
  const tip = await tipOf(scope, marker.branch);
  // Asked after the tip is read, because the first approval deletes the branch as it ends.
  if (await isSecondApproval(scope, pull.number, approval)) return;
  if (tip !== marker.commit) {
    throw new UserError('PROPOSAL_CHANGED', {
      cause: `The branch ${marker.branch} is gone, or holds commits that Assayer did not verify.`,
      remedy: `Merge it by hand, or comment "${TRIGGER}" for a new proposal.`,
    });
  }
  await beginApproval(scope, approval);
}

/** Answers a mistake of the user's with a comment. Anything else is thrown, and so tried again. */
export async function explaining(scope: Scope, pull: number, id: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    await reply(scope, pull, { id }, errorReply(error.message));
  }
}

async function follow(scope: Scope, order: Order, line: string): Promise<void> {
  const parsed = parseCommandLine(line);
  if ('control' in parsed) return obey(scope, order, parsed.control, parsed.words);
  if (parsed.maybePath && !(await readPath(scope, order.pull.head, parsed.maybePath)))
    throw unknownCommand(parsed.maybePath);
  await startRequest(scope, order, parsed.request);
}

export async function onCommented(scope: Scope, { pull, comment, line, sender }: EventOf<'commented'>): Promise<void> {
  const role = await roleOf(scope, sender);
  if (role === 'none') {
    // Once for each person, or anyone could make the App spend its rate limit.
    const body = `${text(sender)}, only people with write access can command Assayer. Ask one of them to comment the same.`;
    return reply(scope, pull, { id: `refused-${sender}` }, body);
  }
  await acknowledge(scope, comment);
  const order = { id: runIdOf(scope, `comment ${comment}`), pull: await getPull(scope, pull), sender, role, comment };
  await explaining(scope, pull, order.id, () => follow(scope, order, line));
}
