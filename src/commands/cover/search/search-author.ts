import type { Task } from '../../../domain/candidate.js';
import type { StubTarget } from '../../../domain/search/shape.js';
import type { Assignment, Author, Authored } from '../../../proposal/author.js';
import { Workspace } from '../../../runners/workspace.js';
import { explore } from '../../../search/search.js';
import type { Target } from '../../../search/subject.js';
import { isCode } from '../../../source/file-kind.js';
import type { HouseStyle } from '../../../test-code/style/house-style.js';
import { candidatesOf } from './candidates.js';

const MOST_EXAMPLE_FILES = 30;

/** A line with a branch that no test takes is worth a test, even if its statement is covered. */
export function targetOf(
  { file, lines, uncovered, exports }: Task,
  { measurement }: Pick<Assignment, 'measurement'>,
): Target {
  const missed =
    measurement.files.get(file)?.branches.filter(({ covered, line }) => !covered && lines.includes(line)) ?? [];
  return { file, lines, exports, uncovered: [...uncovered, ...missed.map(({ line }) => line)] };
}

/** Whether this runner's tools can replace an imported function. */
export function canMockWith(style: HouseStyle): (target: Omit<StubTarget, 'callee'>) => boolean {
  return ({ from, local, path: [name = '*', member] }) =>
    member !== undefined || style.doubles.mockExport({ from, local, name, as: 'target' }) !== undefined;
}

async function write(assignment: Assignment): Promise<Authored> {
  const { context, tasks, measurement, seed, deadline } = assignment;
  const workspace = await Workspace.open(context, 'search', context.head);
  const { worktree } = workspace;
  const suites = [...new Map(tasks.map(({ suite }) => [suite.name, suite])).values()];
  const authored: Authored = { candidates: [], untestable: [] };
  try {
    for (const [index, suite] of suites.entries()) {
      const own = tasks.filter((task) => task.suite.name === suite.name);
      await worktree.build(suite);
      const exploration = await explore({
        ...{ worktree, seed, folder: suite.folder, signal: context.signal },
        files: own.map((task) => targetOf(task, assignment)),
        examples: [...new Set(own.flatMap(({ file }) => measurement.testsReaching(file)))].slice(0, MOST_EXAMPLE_FILES),
        canMock: canMockWith(assignment.styleOf((own[0] as Task).file)),
        deadline: Date.now() + (deadline - Date.now()) / (suites.length - index),
      });
      const { candidates, untestable } = candidatesOf(exploration, (file) => assignment.styleOf(file));
      authored.candidates.push(...candidates);
      authored.untestable.push(...untestable);
    }
  } finally {
    await workspace.close();
  }
  return authored;
}

/** Writes tests by search and execution, with no model. */
export const searchAuthor: Author = { name: 'search', takes: ({ file }) => isCode(file), write };
