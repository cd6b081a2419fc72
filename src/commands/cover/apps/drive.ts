// The part that the React and route authors share: the search drives a harness, and each finding becomes a test.
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import type { Node } from 'oxc-parser';
import PQueue from 'p-queue';
import type { Candidate, Import, Task, Untestable } from '../../../domain/candidate.js';
import type { Field } from '../../../domain/search/shape.js';
import { type Assignment, type Authored, mergeAuthored } from '../../../proposal/author.js';
import type { Analysis } from '../../../search/analysis/signatures.js';
import { type Exploration, explore } from '../../../search/search.js';
import { type SearchSite, SearchSites } from '../../../search/site.js';
import { Sources } from '../../../search/sources.js';
import type { Harness } from '../../../search/subject.js';
import { Unwritable } from '../../../search/writing/script.js';
import type { ParsedSource } from '../../../source/ast.js';
import { isWithin } from '../../../source/file-kind.js';
import type { HouseStyle } from '../../../test-code/style/house-style.js';
import { canMockWith, targetOf } from '../search/search-author.js';
import { requireLines } from './imports.js';
import { Take, type Title } from './take.js';

/** One thing under test: a component, a hook or a route. */
export interface Entry {
  group: string;
  node: Node;
  /** The harness's function that plays one test of it. */
  code: string;
  parameters(analysis: Analysis): Field[];
  /** How much a test does. Those that do least come first. */
  effortOf(take: Take): number;
  /** Writes the test's body into `take.script`. `all` holds every take of this entry, the plainest first. */
  write(take: Take, all: readonly Take[]): Title | undefined;
}

/** One way to drive a file. */
export interface Drive extends Pick<Harness, 'header' | 'loopback' | 'effort'> {
  /** The names that the harness imports. */
  imports: Import[];
  /** Its statements before any test is played. */
  opening: string[];
  entries: Entry[];
}

export interface Setting {
  source: ParsedSource;
  sources: Sources;
  style: HouseStyle;
  task: Task;
  /** The repository's files within the suite's folder. */
  files: readonly string[];
}

/** The ways to drive a file, best first, or why there is none. */
export type Director = (setting: Setting) => Drive[] | string;

export function isAskedFor(node: Node, { source, task }: Setting): boolean {
  const [first, last] = [source.lineAt(node.start), source.lineAt(node.end)];
  return task.lines.some((line) => first <= line && line <= last);
}

function harnessOf({ imports, opening, entries, ...options }: Drive, { task: { file }, sources }: Setting): Harness {
  const exports = entries.map(({ code }, index) => `exports.play${index} = ${code};`);
  return {
    ...options,
    sources,
    file: posix.join(posix.dirname(file), '__harness.cjs'),
    imports,
    source: [...requireLines(imports), ...opening, ...exports].join('\n'),
    parameters: (analysis) =>
      Object.fromEntries(entries.map((entry, index) => [`play${index}`, entry.parameters(analysis)])),
  };
}

function testsOf(entry: Entry, takes: readonly Take[], setting: Setting): Authored {
  const place = { file: setting.task.file, line: setting.source.lineAt(entry.node.start), name: entry.group };
  const untestable: Untestable[] = [];
  const written = takes.flatMap((take) => {
    try {
      const title = entry.write(take, takes);
      return title && take.isWorthKeeping ? [{ take, title }] : [];
    } catch (error) {
      if (!(error instanceof Unwritable)) throw error;
      untestable.push({ ...place, reason: `It ${error.message}.` });
      return [];
    }
  });
  const candidates = written.map(({ take, title }): Candidate => {
    const isShared = written.some((other) => other.take !== take && other.title.name === title.name);
    return take.candidate(entry.group, isShared && title.fuller ? title.fuller : title.name, title.scenario);
  });
  return { candidates, untestable: untestable.slice(0, 1) };
}

function authoredBy(drive: Drive, { subject, findings, untestable }: Exploration, setting: Setting): Authored {
  const { file } = setting.task;
  const results = drive.entries.map((entry, index): Authored => {
    const own = findings.filter(({ program: { steps } }) => {
      const last = steps.at(-1)?.on;
      return steps.length === 1 && last?.kind === 'export' && last.path.at(-1) === `play${index}`;
    });
    const authored = testsOf(
      entry,
      own
        .map((finding) => new Take(finding, subject, setting, entry.node))
        .sort((one, other) => entry.effortOf(one) - entry.effortOf(other)),
      setting,
    );
    const obstacle = untestable.find(({ name, line }) => name === `play${index}` || line === 1);
    if (own.length > 0 || !obstacle) return authored;
    return {
      candidates: [],
      untestable: [{ file, line: setting.source.lineAt(entry.node.start), name: entry.group, reason: obstacle.reason }],
    };
  });
  return mergeAuthored(results);
}

/** Tries each way until one reaches nearly all that was asked for, and keeps the one that reached most. */
async function writeFor(
  task: Task,
  director: Director,
  site: SearchSite,
  assignment: Assignment,
  deadline: number,
): Promise<Authored> {
  const { context, seed } = assignment;
  const { folder } = task.suite;
  const sources = new Sources(site.worktree, new Map(), folder);
  const source = sources.parsed(task.file);
  if (!source) return mergeAuthored([]);
  const files = [...context.head.files.keys()].filter((file) => isWithin(folder, file));
  const setting = { source, sources, style: assignment.styleOf(task.file), task, files };
  const drives = director(setting);
  if (typeof drives === 'string')
    return { candidates: [], untestable: [{ file: task.file, line: 1, name: task.file, reason: drives }] };

  let best: { reached: number; authored: Authored } = { reached: -1, authored: mergeAuthored([]) };
  for (const drive of drives.filter(({ entries }) => entries.length > 0)) {
    const exploration = await explore({
      site,
      seed,
      deadline,
      files: [{ ...targetOf(task, assignment), exports: undefined }],
      harness: harnessOf(drive, setting),
      // Express and jsdom use Node's modules too, and would get the mock.
      canMock: (target) => (target.path.length > 1 || !isBuiltin(target.from)) && canMockWith(setting.style)(target),
    });
    const { findings, subject } = exploration;
    const reached = new Set(findings.flatMap(({ gains }) => gains)).size;
    if (reached > best.reached) best = { reached, authored: authoredBy(drive, exploration, setting) };
    const wanted = subject.probes.goals.filter((_, goal) => subject.isWanted(goal)).length;
    if ((findings.length > 0 && reached >= wanted * 0.6) || Date.now() > deadline) break;
  }
  return best.authored;
}

const SIDE_BY_SIDE = 2;

export async function writeWith(director: Director, assignment: Assignment): Promise<Authored> {
  const { context, tasks, measurement, deadline } = assignment;
  const sites = SearchSites.of(context, context.head, measurement);
  const jobs = tasks.map((task, index) => (): Promise<Authored> => {
    const roundsLeft = Math.ceil((tasks.length - index) / SIDE_BY_SIDE);
    const end = Date.now() + (deadline - Date.now()) / roundsLeft;
    const { conventions } = assignment.styleOf(task.file);
    return sites.use({ file: task.file, conventions }, (site) => writeFor(task, director, site, assignment, end));
  });
  return mergeAuthored(await new PQueue({ concurrency: SIDE_BY_SIDE }).addAll(jobs));
}
