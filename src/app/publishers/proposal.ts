import { digest } from '../../domain/digest.js';
import type { Report } from '../../domain/report.js';
import type { Proposal } from '../../domain/reports/proposal.js';
import { createProposalBranch, proposalBranch } from '../../github/branches.js';
import { contentOf } from '../../github/clone.js';
import { saveNote } from '../../github/comments.js';
import { isInDiff } from '../../github/diff-lines.js';
import { type MarkerOf, type Note, ofKind } from '../../github/notes.js';
import { getPull } from '../../github/pulls.js';
import { type LineNote, listLineNotes, postReview } from '../../github/reviews.js';
import { spansOf } from '../../render/markdown/common.js';
import {
  type Delivery,
  nextSteps,
  proposalBlocks,
  proposalTitle,
  unreachedComment,
} from '../../render/markdown/proposal.js';
import { reportReply } from '../../render/markdown/replies.js';
import { page } from '../../render/markdown/text.js';
import { readConversation, reply } from '../conversation.js';
import { concludeRunCheck } from '../runs/check-run.js';
import type { Stage } from '../runs/stage.js';
import type { PullSubject } from '../work.js';
import { publishAnswer } from './answer.js';

const MOST_UNREACHED = 10;

/** Puts the commit on a branch of its own where that is safe and allowed. Else the comment's patch is all there is. */
async function deliver({ scope, clone }: Stage, subject: PullSubject, proposal: Proposal): Promise<Delivery> {
  // On a branch of this repository, a fork's commits would run its workflows with its secrets.
  if (subject.isFork)
    return { as: 'patch', because: 'This pull request comes from a fork, which Assayer cannot commit to.' };
  const result = await createProposalBranch(scope, proposal.branch, await contentOf(clone, proposal.commit));
  if (result.kind === 'moved') throw new Error(`${proposal.branch} moved while it was being made.`);
  if (result.kind === 'refused')
    return { as: 'patch', because: `GitHub refused a branch for the tests: "${result.reason}".` };
  return { as: 'branch', commit: result.commit, button: !scope.inAction };
}

async function offer(
  stage: Stage,
  subject: PullSubject,
  report: Report,
  proposal: Proposal,
): Promise<Note<MarkerOf<'proposal'>>> {
  const { scope, run, origin } = stage;
  const posted = (await readConversation(scope, subject.number)).proposals.find(({ marker }) => marker.id === run.id);
  if (posted) return posted;
  const delivery = await deliver(stage, subject, proposal);
  const held =
    delivery.as === 'branch' ? ({ state: 'open', commit: delivery.commit } as const) : ({ state: 'patch' } as const);
  const note: Note<MarkerOf<'proposal'>> = {
    marker: { kind: 'proposal', id: run.id, branch: proposal.branch, head: run.head.commit, ...held },
    body: page([`### 🧪 ${proposalTitle(proposal)}`, ...proposalBlocks(report, proposal, origin)]),
    status: nextSteps(proposal, delivery, origin),
  };
  await saveNote(scope, subject.number, note);
  return note;
}

/** One comment for each stretch of changed lines that no proposed test reaches, and only once for the same code. */
async function reviewUnreached(stage: Stage, pull: number, { unreached = [] }: Report): Promise<void> {
  const { scope, run, clone } = stage;
  const changes = unreached.length > 0 ? await stage.changes() : [];
  const shown = unreached.filter(({ file, line }) => isInDiff(changes, { file, start: line, end: line }));
  if (shown.length === 0) return;
  const texts = await clone.readTexts(await clone.snapshotOf(run.head.commit), new Set(shown.map(({ file }) => file)));
  const known = new Set(ofKind(await listLineNotes(scope, pull), 'unreached').map(({ marker }) => marker.id));
  const notes = spansOf(shown).flatMap((whole): LineNote[] => {
    const span = isInDiff(changes, whole) ? whole : { ...whole, end: whole.start };
    const id = digest(
      `${span.file}\0${texts
        .get(span.file)
        ?.split('\n')
        .slice(span.start - 1, span.end)}`,
    );
    const reason = shown.find(({ file, line }) => file === span.file && line === span.start)?.reason ?? '';
    const body = unreachedComment(reason, span.end - span.start + 1);
    return known.has(id) ? [] : [{ ...span, marker: { kind: 'unreached', id }, body, status: '' }];
  });
  const room = MOST_UNREACHED - known.size;
  if (notes.length === 0 || room <= 0) return;
  const body = 'These changed lines need a test written by hand.';
  await postReview(scope, { pull, head: run.head.commit, body, notes: notes.slice(0, room) });
}

async function proposeNothing(stage: Stage, subject: PullSubject, report: Report): Promise<void> {
  const { scope, run, origin } = stage;
  const title = report.error ? 'No tests could be written' : 'No tests to propose';
  const summary = reportReply(title, report, origin);
  await (report.error ? publishAnswer(stage, subject, report) : reply(scope, subject.number, { id: run.id }, summary));
  await concludeRunCheck(scope, run, { conclusion: report.error ? 'failure' : 'neutral', title, summary });
}

export async function publishProposal(stage: Stage, subject: PullSubject, report: Report): Promise<void> {
  const { scope, run } = stage;
  const pull = await getPull(scope, subject.number);
  if (!pull.isOpen) {
    const summary = 'The pull request was closed before the tests were ready.';
    return concludeRunCheck(scope, run, { conclusion: 'cancelled', title: 'Cancelled', summary });
  }
  if (pull.head === run.head.commit) await reviewUnreached(stage, pull.number, report);
  if (!report.proposal) return proposeNothing(stage, subject, report);
  const proposal = { ...report.proposal, branch: proposalBranch(pull.number, run.id) };
  const { marker, body, status } = await offer(stage, subject, report, proposal);
  await concludeRunCheck(scope, run, {
    conclusion: report.outcome === 'pass' ? 'success' : 'neutral',
    title: proposalTitle(proposal),
    summary: `${status}\n\n${body.slice(body.indexOf('\n') + 1).trim()}`,
    button: marker.state === 'open' ? 'commit' : undefined,
  });
}
