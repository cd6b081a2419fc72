import { posix } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { LIMITS } from '../../../domain/limits.js';
import type { FileChange } from '../../../git/snapshot.js';
import { type ParsedSource, parseSource, textOf } from '../../../source/ast.js';
import { isCode, isTestFile } from '../../../source/file-kind.js';
import { type Declared, surfaceOf } from '../../../source/surface.js';
import type { Change } from '../../../workspace/change.js';
import type { JobContext } from '../../../workspace/job-context.js';

const MOST_FILES = 2000;
const LONGEST_COMPARED = 1500;
const LEAST_LIKENESS = 0.5;
const MOST_HEIRS = 2;

/** A declaration in one version of a file. */
export interface Version extends Declared {
  source: ParsedSource;
}

/** A name that the base declares, and one of the head's that may be the same thing. */
export interface Succession {
  before: Version;
  after: Version;
  /** Where the file of `before` is in the head. */
  home: string;
}

export interface ChangedCode {
  /** Where each file that moved is now. */
  moved: Map<string, string>;
  /** Under the same name, in the same file. */
  kept: Succession[];
  /** Under another name or in another file, the likeliest first. */
  renamed: Succession[];
}

const known = new WeakMap<Change, Promise<ChangedCode>>();

/** What the change did to the names that tests can use. */
export function changedCodeOf(context: JobContext, change: Change): Promise<ChangedCode> {
  const found = known.get(change) ?? compare(context, change);
  known.set(change, found);
  return found;
}

async function compare({ repository, head }: JobContext, { base, files }: Change): Promise<ChangedCode> {
  const fits = ({ path, oldPath }: FileChange): boolean =>
    Math.max(head.files.get(path)?.size ?? 0, base.files.get(oldPath)?.size ?? 0) <= LIMITS.sourceBytes;
  const changes = files
    .filter((file) => isCode(file.path) && !isTestFile(file.path) && fits(file))
    .slice(0, MOST_FILES);
  const [olds, news] = await Promise.all([
    repository.readTexts(
      base,
      changes.map(({ oldPath }) => oldPath),
    ),
    repository.readTexts(
      head,
      changes.map(({ path }) => path),
    ),
  ]);
  const versionsIn = (path: string, text = ''): Version[] => {
    const source = parseSource(path, text);
    return surfaceOf(source).map((declared) => ({ ...declared, source }));
  };
  const moved = new Map(files.flatMap(({ status, oldPath, path }) => (status === 'renamed' ? [[oldPath, path]] : [])));
  // Git misses the move of a small file that was edited too. Its exports give it away.
  const exportsOf = (path: string, text?: string): string =>
    versionsIn(path, text)
      .flatMap(({ kind, name }) =>
        kind !== 'export' ? [] : /^(default|\*)$/.test(name) ? posix.parse(path).name : name,
      )
      .sort()
      .join();
  const added = changes.filter(({ status }) => status === 'added');
  const deleted = changes.filter(({ status }) => status === 'deleted');
  const homes = new Map(deleted.length > 0 ? added.map(({ path }) => [exportsOf(path, news.get(path)), path]) : []);
  for (const { path } of deleted) {
    const names = exportsOf(path, olds.get(path));
    const home = names === '' ? undefined : homes.get(names);
    if (home !== undefined && homes.delete(names)) moved.set(path, home);
  }

  const kept: Succession[] = [];
  const gone: Omit<Succession, 'after'>[] = [];
  const arrived: Version[] = [];
  const destinations = new Set(moved.values());
  for (const { oldPath, status } of changes) {
    if (status === 'added' && destinations.has(oldPath)) continue;
    const path = moved.get(oldPath) ?? oldPath;
    const unmatched = versionsIn(path, news.get(path));
    for (const before of versionsIn(oldPath, olds.get(oldPath))) {
      const index = unmatched.findIndex(({ name, kind }) => name === before.name && kind === before.kind);
      const [after] = index === -1 ? [] : unmatched.splice(index, 1);
      if (after) kept.push({ before, after, home: path });
      else gone.push({ before, home: path });
    }
    arrived.push(...unmatched);
  }
  return { moved, kept, renamed: gone.flatMap((lost) => heirsOf(lost, arrived)) };
}

function heirsOf({ before, home }: Omit<Succession, 'after'>, arrived: readonly Version[]): Succession[] {
  const alike = arrived.filter(
    ({ kind, source }) => kind === before.kind && (kind === 'export' || source.path === home),
  );
  const near = alike.filter(({ source }) => source.path === home);
  return alike
    .map((after) => {
      const isObvious =
        (after.name === before.name && !/^(default|\*)$/.test(after.name)) || (near.length === 1 && near[0] === after);
      return { after, score: Number(isObvious) + likeness(before, after) };
    })
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_HEIRS)
    .map(({ after }) => ({ before, after, home }));
}

/** From 0 to 1, whatever the two are called. */
function likeness(...versions: [Version, Version]): number {
  const [one = '', other = ''] = versions.map(({ source, node, name }) =>
    textOf(source, node).replace(name, '').replace(/\s+/g, '').slice(0, LONGEST_COMPARED),
  );
  return 1 - distance(one, other) / Math.max(1, one.length, other.length);
}

/** The parameters as written, without spacing. */
export function parametersOf({ callable, source }: Version): string {
  return (callable?.params ?? []).map((parameter) => textOf(source, parameter).replace(/\s+/g, '')).join();
}
