import { listNotes, saveNote } from '../github/comments.js';
import { type MarkerOf, type Note, ofKind, type PostedNote } from '../github/notes.js';
import type { Scope } from './scope.js';
import type { Run } from './work.js';

export type ProposalNote = PostedNote<MarkerOf<'proposal'>>;

/** What our own comments say of a pull request. Kept on GitHub, it is the same for every worker and for an Action. */
export interface Conversation {
  summary?: PostedNote;
  proposals: ProposalNote[];
  isPaused: boolean;
  /** The ids of findings that a writer dismissed. */
  dismissed: Set<string>;
  /** The record of each override, by its commit. */
  overrides: Map<string, string>;
}

export async function readConversation(scope: Scope, pull: number): Promise<Conversation> {
  const notes = await listNotes(scope, pull);
  const replies = ofKind(notes, 'reply').map((note) => note.marker);
  return {
    summary: ofKind(notes, 'summary')[0],
    proposals: ofKind(notes, 'proposal'),
    isPaused: replies.findLast((marker) => marker.paused !== undefined)?.paused ?? false,
    dismissed: new Set(replies.flatMap((marker) => marker.dismissed ?? [])),
    overrides: new Map(
      ofKind(notes, 'reply').flatMap(({ marker, body }) => (marker.overridden ? [[marker.overridden, body]] : [])),
    ),
  };
}

/** Whether a run may comment or review. A writer's command is always answered. */
export function maySpeak({ subject, comment }: Run, conversation: Conversation): boolean {
  return subject.kind === 'pull' && (comment !== undefined || !(subject.isMinor || conversation.isPaused));
}

/** Posts one comment for an id, however often it is called. */
export async function reply(
  scope: Scope,
  pull: number,
  marker: Omit<MarkerOf<'reply'>, 'kind'>,
  body: string,
): Promise<void> {
  const isPosted = ofKind(await listNotes(scope, pull), 'reply').some((note) => note.marker.id === marker.id);
  if (!isPosted) await saveNote(scope, pull, { marker: { kind: 'reply', ...marker }, body, status: '' });
}

/** Edits the one summary comment. If there is none yet, `isNeeded` decides whether to post it. */
export function updateSummary(
  scope: Scope,
  pull: number,
  parts: Partial<Pick<Note, 'body' | 'status'>>,
  isNeeded: boolean,
): Promise<void> {
  return scope.services.store.state.exclusively(scope.key, `summary/${pull}`, async () => {
    const { summary } = await readConversation(scope, pull);
    if (!summary && !isNeeded) return;
    await saveNote(scope, pull, { marker: { kind: 'summary' }, body: '', status: '', ...summary, ...parts }, summary);
  });
}
