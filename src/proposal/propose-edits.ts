import type { GateResult, Proposal } from '../domain/reports/proposal.js';
import type { Measurement } from '../measure/selection/measurement.js';
import type { JobContext } from '../workspace/job-context.js';
import { mergeTexts } from './merge.js';
import { type FileOffer, proposeFiles } from './propose.js';
import { uncommittedIn } from './uncommitted.js';

type Texts = ReadonlyMap<string, string>;

/** The edits as they would be on the user's HEAD. One that cannot be told apart from uncommitted work is left out. */
export async function onCommitted({ repository, head }: JobContext, files: Texts): Promise<Texts> {
  const [committed, working] = await Promise.all([
    repository.snapshotOf(head.commit).then((snapshot) => repository.readTexts(snapshot, files.keys())),
    repository.readTexts(head, files.keys()),
  ]);
  const texts = new Map<string, string>();
  for (const [file, text] of files) {
    const [current, base] = [committed.get(file), working.get(file)];
    const merged =
      base === undefined ? text : current === undefined ? undefined : await mergeTexts(current, base, text);
    if (merged !== undefined && merged !== current) texts.set(file, merged);
  }
  return texts;
}

/** Proposes edits to existing tests. `after` is the run that they passed. */
export async function proposeEdits(
  context: JobContext,
  offer: FileOffer & { gates: GateResult[]; after: Measurement },
): Promise<Proposal> {
  const { files, gates, after } = offer;
  const isUncommitted = await uncommittedIn(context);
  const tests = new Set([...files.keys()].flatMap((file) => [file, ...after.testsReaching(file)]));
  const needs = [...context.head.files.keys()].filter(
    (file) => isUncommitted(file) && !files.has(file) && after.testsReaching(file).some((test) => tests.has(test)),
  );
  const proposed = await proposeFiles(context, { ...offer, files: await onCommitted(context, files) });
  return { ...proposed, gates, tests: [], needs };
}
