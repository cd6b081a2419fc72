import type { Task } from '../../../domain/candidate.js';
import { groupBy } from '../../../domain/group-by.js';
import type { StubTarget } from '../../../domain/search/shape.js';
import { type Assignment, type Author, type Authored, mergeAuthored } from '../../../proposal/author.js';
import { explore } from '../../../search/search.js';
import { SearchSites } from '../../../search/site.js';
import type { Target } from '../../../search/subject.js';
import { environmentCommentIn } from '../../../search/test-file.js';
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

/** One search serves the files whose tests run in one suite and one environment. */
function groupsOf({ tasks, styleOf }: Assignment, texts: ReadonlyMap<string, string>): Task[][] {
  const keyOf = ({ file, suite }: Task): string => {
    const environment = environmentCommentIn(texts.get(styleOf(file).testFile) ?? '');
    return `${suite.name} ${environment}`;
  };
  return groupBy(tasks, keyOf);
}

function searchGroup(tasks: readonly Task[], assignment: Assignment, deadline: number): Promise<Authored> {
  const { context, measurement, seed } = assignment;
  const [{ file }] = tasks as [Task];
  const style = assignment.styleOf(file);
  const examples = new Set(tasks.flatMap((task) => measurement.testsReaching(task.file)));
  const sites = SearchSites.of(context, context.head, measurement);
  return sites.use({ file, conventions: style.conventions }, async (site) => {
    const exploration = await explore({
      site,
      seed,
      deadline,
      files: tasks.map((task) => targetOf(task, assignment)),
      examples: [...examples].slice(0, MOST_EXAMPLE_FILES),
      canMock: canMockWith(style),
    });
    return candidatesOf(exploration, (subject) => assignment.styleOf(subject));
  });
}

async function write(assignment: Assignment): Promise<Authored> {
  const { context, tasks, deadline } = assignment;
  const testFiles = new Set(tasks.map(({ file }) => assignment.styleOf(file).testFile));
  const groups = groupsOf(assignment, await context.repository.readTexts(context.head, testFiles));
  const results: Authored[] = [];
  for (const [index, group] of groups.entries()) {
    const share = (deadline - Date.now()) / (groups.length - index);
    results.push(await searchGroup(group, assignment, Date.now() + share));
  }
  return mergeAuthored(results);
}

/** Writes tests by search and execution, with no model. */
export const searchAuthor: Author = { name: 'search', takes: ({ file }) => isCode(file), write };
