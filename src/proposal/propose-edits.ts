import type { Texts } from '../domain/candidate.js';
import type { Proposal } from '../domain/reports/proposal.js';
import type { JobContext } from '../workspace/job-context.js';
import type { Certified } from './loop.js';
import { mergeTexts } from './merge.js';
import { type FileOffer, proposeFiles } from './propose.js';
import { uncommittedIn } from './uncommitted.js';

/** The edits as they would be on the user's HEAD. One that cannot be told apart from uncommitted work is left out. */
export async function onCommitted({ repository, head }: JobContext, files: Texts): Promise<Texts> {
  const [committedTexts, workingTexts] = await Promise.all([
    repository.snapshotOf(head.commit).then((snapshot) => repository.readTexts(snapshot, files.keys())),
    repository.readTexts(head, files.keys()),
  ]);
  const texts = new Map<string, string>();
  for (const [file, edited] of files) {
    const committed = committedTexts.get(file);
    const merged = await moveEdit(edited, workingTexts.get(file), committed);
    if (merged !== undefined && merged !== committed) texts.set(file, merged);
  }
  return texts;
}

/** Moves an edit of the working text onto the committed one. */
async function moveEdit(edited: string, working?: string, committed?: string): Promise<string | undefined> {
  if (working === undefined) return edited;
  if (committed === undefined) return undefined;
  return mergeTexts(committed, working, edited);
}

/** Proposes edits to existing tests. */
export async function proposeEdits(
  context: JobContext,
  { trial, gates }: Certified,
  offer: Omit<FileOffer, 'files'>,
): Promise<Proposal> {
  const { files } = trial.draft;
  const after = await trial.measure();
  const isUncommitted = await uncommittedIn(context);
  const affectedTests = new Set([...files.keys()].flatMap((file) => [file, ...after.testsReaching(file)]));
  const needs = [...context.head.files.keys()]
    .filter((file) => isUncommitted(file) && !files.has(file))
    .filter((file) => after.testsReaching(file).some((test) => affectedTests.has(test)));
  const proposed = await proposeFiles(context, { ...offer, files: await onCommitted(context, files) });
  return { ...proposed, gates, tests: [], needs };
}
