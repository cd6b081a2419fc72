import { ignoreRefusal } from './failures.js';
import { formatNote, type Note, notesAmong, type PostedNote } from './notes.js';
import type { Remote } from './remote.js';

/** Our comments in a pull request's conversation, oldest first. */
export async function listNotes({ octokit, at, identity }: Remote, pull: number): Promise<PostedNote[]> {
  const comments = await octokit.paginate(octokit.rest.issues.listComments, {
    ...at,
    issue_number: pull,
    per_page: 100,
  });
  return notesAmong(comments, await identity.login());
}

/** Adds, edits or does nothing. A refusal, as on a locked conversation, must not hold up the checks. */
export async function saveNote({ octokit, at }: Remote, pull: number, note: Note, posted?: PostedNote): Promise<void> {
  const body = formatNote(note);
  if (!posted) await octokit.rest.issues.createComment({ ...at, issue_number: pull, body }).catch(ignoreRefusal);
  else if (formatNote(posted) !== body) {
    await octokit.rest.issues.updateComment({ ...at, comment_id: posted.commentId, body }).catch(ignoreRefusal);
  }
}

/** GitHub keeps one reaction of a kind for each author, so this is safe to repeat. */
export async function react(
  { octokit, at }: Remote,
  comment: number,
  content: 'eyes' | '+1' | 'confused',
): Promise<void> {
  await octokit.rest.reactions.createForIssueComment({ ...at, comment_id: comment, content }).catch(ignoreRefusal);
}
