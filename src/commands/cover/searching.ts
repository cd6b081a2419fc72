// What all the authors that search have in common.
import type { Candidate, Task } from '../../domain/candidate.js';
import type { Assignment, Authored } from '../../proposal/author.js';
import type { FileSetUp } from '../../search/existing/set-up.js';
import type { Target } from '../../search/subject.js';

/** How many searches of one author run at once. */
export const SIDE_BY_SIDE = 2;

/** The deadline for the next of the searches that are left. */
export function shareOfTime(deadline: number, searchesLeft: number): number {
  return Date.now() + (deadline - Date.now()) / Math.ceil(searchesLeft / SIDE_BY_SIDE);
}

/** A line with a branch that no test takes is worth a test, even if its statement is covered. */
export function targetOf(task: Task, { measurement }: Pick<Assignment, 'measurement'>): Target {
  const { file, lines, uncovered, exports } = task;
  const branches = measurement.files.get(file)?.branches ?? [];
  const missed = branches.filter(({ covered, line }) => !covered && lines.includes(line));
  return { file, lines, exports, uncovered: [...uncovered, ...missed.map(({ line }) => line)] };
}

/** Tests of an object that the set-up builds go straight into its group, as the team's own do. */
function insideGroup(candidate: Candidate, setUp: FileSetUp): Candidate {
  const isShared = setUp.shares(candidate.group);
  return { ...candidate, within: setUp.group, group: (isShared && setUp.group) || candidate.group };
}

/** Searches under a test file's set-up. If that gives nothing, as when a hook needs the runner, it does without. */
export async function withSetUp(
  setUp: FileSetUp | undefined,
  search: (setUp: FileSetUp | undefined) => Promise<Authored>,
): Promise<Authored> {
  const authored = await search(setUp);
  if (!setUp) return authored;
  if (authored.candidates.length === 0 && authored.untestable.length > 0) return search(undefined);
  return { ...authored, candidates: authored.candidates.map((candidate) => insideGroup(candidate, setUp)) };
}
