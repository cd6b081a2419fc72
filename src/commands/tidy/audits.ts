import { groupBy } from '../../domain/group-by.js';
import { type FileResult, passingIn } from '../../domain/test-results.js';
import { firstLines, plural } from '../../domain/words.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import { failuresOf } from '../../measure/selection/merge.js';
import { Random } from '../../probe/search/random.js';
import { type Audit, auditOf, type Checked } from '../../proposal/gates/rewrites.js';
import { parseSource } from '../../source/ast.js';
import { reordered } from '../../test-code/rearrange.js';
import type { Draft, Setting } from './draft.js';

async function run(
  { before, bench }: Setting,
  files: readonly string[],
  overlay?: ReadonlyMap<string, string>,
): Promise<FileResult[]> {
  const runs = groupBy(files, (file) => before.suiteOf(file).name).map((own) => {
    const seconds = own.reduce((sum, file) => sum + (before.secondsOf(file) ?? 0), 0);
    return bench.conduct({ suite: before.suiteOf(own[0]), files: own, overlay, confined: false, seconds });
  });
  return (await Promise.all(runs)).flat();
}

export const testsAmong = ({ testFiles }: Measurement, files: ReadonlyMap<string, string>): string[] =>
  testFiles.filter((file) => files.has(file));
/** Every test that passed still does, under the same name, but for the removed duplicates. */
export async function sameTestsPass(setting: Setting, { removed }: Draft, { files, after }: Checked): Promise<Audit> {
  const { before } = setting;
  const tests = testsAmong(before, files);
  const earlier = [
    ...before.results,
    ...(await run(
      setting,
      tests.filter((file) => !before.results.some((result) => result.file === file)),
    )),
  ];
  const faults = tests.flatMap((file) => {
    const failure = after.failures.find((each) => each.file === file);
    if (failure) return { file, reason: `"${failure.name}" fails: ${firstLines(failure.message, 1)}` };
    const left = [
      ...passingIn(after.results, file),
      ...removed.flatMap((each) => (each.file === file ? each.name : [])),
    ];
    const lost = passingIn(earlier, file).find((name) => !left.includes(name) || !left.splice(left.indexOf(name), 1));
    return lost === undefined ? [] : { file, reason: `"${lost}" no longer runs under that name.` };
  });
  const inNewFiles = after.failures.flatMap(({ file, message }) =>
    files.has(file) && !tests.includes(file) ? { file, reason: firstLines(message, 1) } : [],
  );
  const count = tests.flatMap((file) => passingIn(after.results, file)).length;
  const others =
    before.failures.length > 0
      ? ` Elsewhere ${plural(before.failures.length, 'test fails', 'tests fail')} without the proposal too.`
      : '';
  return auditOf(
    'tests-pass',
    [...faults, ...inNewFiles],
    `${plural(count, 'test passes', 'tests pass')} in the rewritten files, each under its old name.${others}`,
  );
}

/** Backwards, which turns every pair of tests around, and then in an order drawn from the seed. */
export async function passShuffled(setting: Setting, { files }: Checked, seed: number): Promise<Audit> {
  const tests = testsAmong(setting.before, files);
  const random = new Random(seed);
  const orders: Record<string, <Item>(items: readonly Item[]) => Item[]> = {
    backwards: (items) => items.toReversed(),
    [`shuffled with seed ${seed}`]: (items) =>
      items
        .map((item) => ({ item, rank: random.next() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
  const faults: { file: string; reason: string }[] = [];
  for (const [order, arrange] of Object.entries(orders)) {
    const overlay = new Map(
      [...files].map(([file, text]) => [
        file,
        tests.includes(file) ? reordered(parseSource(file, text), arrange) : text,
      ]),
    );
    const failures = (await run(setting, arrange(tests), overlay)).flatMap(failuresOf);
    faults.push(
      ...failures.map(({ file, name }) => ({ file, reason: `"${name}" fails when the tests run ${order}.` })),
    );
  }
  return auditOf('shuffled-order', faults, `They pass ${Object.keys(orders).join(', and ')}.`);
}

export function coverageKept(before: Measurement, { files, after }: Checked): Audit {
  const faults = [...before.files].flatMap(([file, { lines, branches }]) => {
    const now = after.files.get(file);
    const lost = [
      ...[...lines].flatMap(([line, covered]) => (covered && !now?.lines.get(line) ? { line, what: 'line' } : [])),
      ...branches.flatMap(({ line, covered }, index) =>
        covered && !now?.branches[index]?.covered ? { line, what: 'branch' } : [],
      ),
    ];
    return lost.flatMap(({ line, what }) =>
      before
        .testsReaching(file, line)
        .flatMap((test) =>
          files.has(test) ? { file: test, reason: `No test reaches the ${what} at ${file}:${line} any more.` } : [],
        ),
    );
  });
  const { lines, branches } = before.totals;
  return auditOf(
    'coverage-kept',
    faults,
    `The ${plural(lines.covered, 'line')} and ${plural(branches.covered, 'branch', 'branches')} that were covered still are.`,
  );
}
