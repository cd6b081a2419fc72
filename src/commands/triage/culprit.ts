import type { Failure } from '../../domain/reports/measurement.js';
import { isProse } from '../../source/file-kind.js';
import { fateIn, type Inquest } from './inquest.js';
import { linesOf, type Piece, piecesOf, reverted } from './pieces.js';

const MOST_SINGLE_LINES = 16;

/** Delta debugging: a part of `items` that still holds, from which none can be left out. It stops early when time is up. */
export async function minimized<Item>(
  items: readonly Item[],
  holds: (some: readonly Item[]) => Promise<boolean>,
  hasTime: () => boolean,
): Promise<readonly Item[]> {
  let [left, parts] = [items, 2];
  while (left.length > 1 && hasTime()) {
    const size = Math.ceil(left.length / parts);
    const chunks = Array.from({ length: Math.ceil(left.length / size) }, (_, index) =>
      left.slice(index * size, (index + 1) * size),
    );
    const complements = chunks.length > 2 ? chunks.map((chunk) => left.filter((item) => !chunk.includes(item))) : [];
    let smaller: readonly Item[] | undefined;
    for (const some of [...chunks, ...complements]) if (!smaller && hasTime() && (await holds(some))) smaller = some;
    if (!smaller && size === 1) break;
    parts = !smaller ? parts * 2 : smaller.length <= size ? 2 : parts - 1;
    left = smaller ?? left;
  }
  return left;
}

/** The change's pieces, in widening circles around a test: what it runs, what it loads, all else, and the test's own file. */
export function circlesAround({ change, head, lab }: Inquest, test: string): Piece[][] {
  const loads = (path: string): boolean =>
    lab.usedBy(test).has(path) || Boolean(head?.testsReaching(path).includes(test));
  const runs = ({ file, hunk }: Piece): boolean =>
    hunk !== undefined &&
    Array.from({ length: Math.min(50, Math.max(1, hunk.newCount)) }).some((_, index) =>
      head?.testsReaching(file.path, hunk.newStart + index).includes(test),
    );
  const pieces = piecesOf(change.files);
  const others = pieces.filter(({ file }) => file.path !== test);
  const loaded = others.filter(({ file }) => loads(file.path));
  const rest = others.filter((piece) => !loaded.includes(piece) && !isProse(piece.file.path));
  const run = loaded.filter(runs);
  const near = [...run, ...loaded.filter((piece) => !run.includes(piece))];
  const own = pieces.filter(({ file, hunk }) => file.path === test && hunk);
  const circles = [run, near, [...near, ...rest], [...near, ...rest, ...own]];
  return circles.filter((circle, index) => circle.length > (circles[index - 1]?.length ?? 0));
}

/** The least of the change whose revert makes a test pass. `overlay` has repairs without which the test does not even get there. */
export async function findCulprit(
  inquest: Inquest,
  failure: Failure,
  overlay?: ReadonlyMap<string, string>,
  files: readonly string[] = [failure.file],
): Promise<readonly Piece[] | undefined> {
  const answers = new Map<string, boolean>();
  const passesWithout = async (pieces: readonly Piece[]): Promise<boolean> => {
    const snapshot = await reverted(inquest, pieces);
    const passes =
      answers.get(snapshot.tree) ?? fateIn(await inquest.run(files, { snapshot, overlay }), failure) === 'passed';
    answers.set(snapshot.tree, passes);
    return passes;
  };
  const hasTime = (): boolean => inquest.hasTime();
  const circles = circlesAround(inquest, failure.file);
  for (const circle of circles) {
    if (!hasTime() || !(await passesWithout(circle))) continue;
    const hunks = await minimized(circle, passesWithout, hasTime);
    return minimized(hunks.flatMap(linesOf), passesWithout, hasTime);
  }
  // Repaired tests need part of the change, so reverting much of it fails them for that reason.
  const singles = overlay ? (circles.at(-1) ?? []).filter(({ hunk, file }) => hunk && file.path !== failure.file) : [];
  for (const line of singles.flatMap(linesOf).slice(0, MOST_SINGLE_LINES))
    if (hasTime() && (await passesWithout([line]))) return [line];
  return undefined;
}
