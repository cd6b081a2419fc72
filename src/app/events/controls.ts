import { parseRequest } from '../../commands/requests.js';
import { UserError } from '../../domain/errors.js';
import { plural } from '../../domain/words.js';
import { CHECK_NAMES, concludeCheck, ensureCheck, listChecks } from '../../github/checks.js';
import type { PullRequest, Role } from '../../github/pulls.js';
import { command, shortSha, TRIGGER } from '../../render/markdown/common.js';
import { text } from '../../render/markdown/text.js';
import type { Control } from '../comment-command.js';
import { readConversation, reply } from '../conversation.js';
import { chooseProposal, closeProposal } from '../proposals.js';
import { markFinding, postedFindings } from '../publishers/findings.js';
import { schedule } from '../runs/schedule.js';
import { targetOfPull } from '../runs/targets.js';
import type { Scope } from '../scope.js';

/** Who asked for something, and where. */
export interface Order {
  id: string;
  pull: PullRequest;
  sender: string;
  role: Role;
  /** Absent for a button. */
  comment?: number;
}

const FINDING_ID = /^[0-9a-f]{8}$/i;

async function cancel(scope: Scope, { id, pull }: Order): Promise<void> {
  if (scope.inAction) {
    const cause = 'As a GitHub Action, each job is a workflow run of its own.';
    throw new UserError('CANCEL_IN_ACTION', { cause, remedy: 'Cancel that run on the Actions tab.' });
  }
  const stopped = await scope.services.queue.cancel({ repository: scope.key, tag: `pull/${pull.number}` });
  await reply(scope, pull.number, { id }, stopped === 0 ? 'No job is running.' : `Stopped ${plural(stopped, 'job')}.`);
}

/** The reply records the ids, which are made from content, and so the dismissal outlives a rebase. */
async function dismissFindings(scope: Scope, { id, pull, sender }: Order, ids: string[]): Promise<void> {
  await reply(scope, pull.number, { id, dismissed: ids }, `Dismissed ${ids.join(', ')} for this pull request.`);
  for (const note of await postedFindings(scope, pull.number)) {
    if (ids.includes(note.marker.id) && note.marker.state !== 'dismissed') {
      await markFinding(scope, pull.number, note, 'dismissed', `**Dismissed** by ${text(sender)}.`);
    }
  }
  const target = await targetOfPull(scope, pull);
  const mayRun = pull.isOpen && !(scope.inAction && pull.isFork);
  // A check that blocks must be judged again without them.
  if (mayRun && target.settings.blockOn.includes('findings'))
    await schedule(scope, { ...target, id, request: parseRequest('verify', {}) });
}

async function dismiss(scope: Scope, order: Order, words: string[]): Promise<void> {
  const { pull, sender } = order;
  const ids = words.filter((word) => FINDING_ID.test(word)).map((word) => word.toLowerCase());
  if (ids.length > 0 && ids.length === words.length) return dismissFindings(scope, order, ids);
  const { proposals } = await readConversation(scope, pull.number);
  const note = chooseProposal(proposals, 'dismiss', words.join(' ') || undefined);
  await closeProposal(scope, pull.number, note, 'dismissed', `**Dismissed** by ${text(sender)}.`);
}

async function override(scope: Scope, { id, pull, sender, role }: Order, reason: string): Promise<void> {
  if (role !== 'admin') {
    throw new UserError('NOT_ADMIN', { cause: 'Only an admin of this repository can override.', remedy: 'Ask one.' });
  }
  if (reason === '') {
    const remedy = `Comment "${TRIGGER} override" with the reason after it.`;
    throw new UserError('BAD_OPTION', { cause: 'An override needs a reason, for the record.', remedy });
  }
  const record = `${text(sender)} overrode Assayer's checks on ${shortSha(pull.head)}. Reason: ${text(reason, 2000)}`;
  await reply(scope, pull.number, { id, overridden: pull.head }, record);
  for (const name of [CHECK_NAMES.tests, CHECK_NAMES.verifier]) {
    const [latest] = await listChecks(scope, name, pull.head);
    const check = latest ?? (await ensureCheck(scope, { name, head: pull.head, runId: id }));
    await concludeCheck(scope, check, { conclusion: 'neutral', title: `Overridden by ${sender}`, summary: record });
  }
  for (const job of ['check', 'verify']) {
    await scope.services.queue.cancel({ repository: scope.key, tag: `pull/${pull.number}/${job}` });
  }
}

export function obey(scope: Scope, order: Order, control: Control, words: string[]): Promise<void> {
  const { id, pull } = order;
  switch (control) {
    case 'cancel':
      return cancel(scope, order);
    case 'dismiss':
      return dismiss(scope, order, words);
    case 'override':
      return override(scope, order, words.join(' '));
    case 'pause':
      return reply(
        scope,
        pull.number,
        { id, paused: true },
        `Paused. Checks still report, and ${command('resume')} ends this.`,
      );
    case 'resume':
      return reply(scope, pull.number, { id, paused: false }, 'Resumed, from the next push on.');
  }
}
