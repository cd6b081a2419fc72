import { posix } from 'node:path';
import type { Finding } from '../../domain/reports/verification.js';
import { plural } from '../../domain/words.js';
import type { Measurement } from '../../selection/measurement.js';
import { parseSource } from '../../source/ast.js';
import { isCode, isTestSide } from '../../source/file-kind.js';
import { importsOf } from '../../source/imports.js';
import type { Change } from '../../workspace/change.js';
import type { JobContext } from '../../workspace/job-context.js';
import { makeFinding } from '../finding.js';
import { plainText } from './assertions.js';
import { type Comparison, lostStrength } from './lost-strength.js';
import { liveAssertions, readTestFile, type TestFile } from './test-file.js';
import type { Weakness } from './weakness.js';

type Judges = Pick<Comparison, 'isKept' | 'isObsolete'>;

const withoutEnding = (path: string): string => path.replace(/(?:\/index)?(?:\.[cm]?[jt]sx?)?$/, '');

/** A deleted file has no line to comment on, so the finding goes to the code that it imported. */
function deletedTests({ source, assertions }: TestFile, production: readonly string[], judges: Judges): Finding[] {
  const lost = [...assertions].filter(
    ([{ isSkipped, call }, own]) =>
      !isSkipped &&
      !judges.isObsolete(source.text.slice(call.start, call.end)) &&
      own.some(({ node }) => !judges.isKept(plainText(source.text, node))),
  );
  const imported = importsOf(source)
    .filter((from) => from.startsWith('.'))
    .map((from) => withoutEnding(posix.join(posix.dirname(source.path), from)));
  const stem = posix.basename(source.path).replace(/\..*/, '');
  const own =
    imported.find((path) => posix.basename(path) === stem) ?? (imported.length === 1 ? imported[0] : undefined);
  const file = production.find((path) => withoutEnding(path) === own);
  const call = lost[0]?.[0].call;
  if (!call || file === undefined) return [];
  const message = `This change deleted ${source.path}, with ${plural(lost.length, 'test')} of this file, and nothing replaces it.`;
  const reproduce = source.text.slice(call.start, call.end);
  return [makeFinding({ kind: 'weak-test', file, line: 1, message, reproduce }, ['deleted', source.path])];
}

/** Compares each changed test file with its base version, and looks at those that the change deleted. */
export async function lostInChange(
  { repository, head }: JobContext,
  change: Change,
  files: readonly TestFile[],
  measurement: Measurement,
): Promise<{ lost: Map<TestFile, Weakness[]>; deleted: Finding[] }> {
  const code = change.files.filter(({ path }) => isCode(path));
  const before = await repository.readTexts(
    change.base,
    code.filter(({ status }) => status !== 'added').map(({ oldPath }) => oldPath),
  );
  const after = await repository.readTexts(
    head,
    code.filter(({ status }) => status !== 'deleted').map(({ path }) => path),
  );
  const wordsOf = (texts: ReadonlyMap<string, string>): Set<string> =>
    new Set([...texts].flatMap(([path, text]) => (isTestSide(path) ? [] : (text.match(/[A-Za-z_$][\w$]{2,}/g) ?? []))));
  const [had, has] = [wordsOf(before), wordsOf(after)];
  const kept = new Set(files.flatMap(liveAssertions));
  const judges: Judges = {
    isKept: (text) => kept.has(text),
    isObsolete: (text) => text.match(/[\w$]+/g)?.some((word) => had.has(word) && !has.has(word)) ?? false,
  };
  const earlier = (path: string): TestFile =>
    readTestFile(parseSource(path, before.get(code.find((each) => each.path === path)?.oldPath ?? '') ?? ''));
  const pairs = files.map((now) => ({ before: earlier(now.source.path), now }));
  // New tests may say the same in other words.
  const hasNewTests = pairs.some(({ before, now }) => now.assertions.size > before.assertions.size);
  const gone = hasNewTests ? [] : code.filter(({ status, path }) => status === 'deleted' && isTestSide(path));
  return {
    lost: new Map(
      pairs.map((pair) => [pair.now, pair.now.source.error === undefined ? lostStrength({ ...pair, ...judges }) : []]),
    ),
    deleted: gone.flatMap(({ path }) => deletedTests(earlier(path), [...measurement.files.keys()], judges)),
  };
}
