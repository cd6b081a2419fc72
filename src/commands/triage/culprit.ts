import type { Failure } from '../../domain/reports/measurement.js';
import { isProse } from '../../source/file-kind.js';
import { type Investigation, outcomeIn } from './investigation.js';
import { type ChangePiece, linesOf, piecesOf, reverted } from './pieces.js';

const MOST_SINGLE_LINES = 16;

/** Delta debugging: a part of `items` that still holds, from which none can be left out. It stops early when time is up. */
export async function minimized<Item>(
  items: readonly Item[],
  holds: (some: readonly Item[]) => Promise<boolean>,
  hasTime: () => boolean,
): Promise<readonly Item[]> {
  const firstThatHolds = async (subsets: Item[][]): Promise<Item[] | undefined> => {
    for (const subset of subsets) if (hasTime() && (await holds(subset))) return subset;
    return undefined;
  };
  let left = items;
  let parts = 2;
  while (left.length > 1 && hasTime()) {
    const size = Math.ceil(left.length / parts);
    const smaller = await firstThatHolds(subsetsOf(left, size));
    if (smaller) {
      const isChunk = smaller.length <= size;
      parts = isChunk ? 2 : parts - 1;
      left = smaller;
    } else if (size === 1) break;
    else parts *= 2;
  }
  return left;
}

/** Each chunk of that size, and then all but each chunk. */
function subsetsOf<Item>(items: readonly Item[], size: number): Item[][] {
  const chunks: Item[][] = [];
  for (let start = 0; start < items.length; start += size) chunks.push(items.slice(start, start + size));
  // Of two chunks, each is the other's complement.
  if (chunks.length <= 2) return chunks;
  const complements = chunks.map((chunk) => items.filter((item) => !chunk.includes(item)));
  return [...chunks, ...complements];
}

/** The change's pieces, in widening circles around a test: what it runs, what it loads, all else, and the test's own file. */
export function circlesAround({ change, head, benches }: Investigation, test: string): ChangePiece[][] {
  const loads = (path: string): boolean =>
    benches.usedBy(test).has(path) || Boolean(head?.testsReaching(path).includes(test));
  const runs = ({ file, hunk }: ChangePiece): boolean =>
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
  investigation: Investigation,
  failure: Failure,
  overlay?: ReadonlyMap<string, string>,
  files: readonly string[] = [failure.file],
): Promise<readonly ChangePiece[] | undefined> {
  const answers = new Map<string, boolean>();
  const passesWithout = async (pieces: readonly ChangePiece[]): Promise<boolean> => {
    const snapshot = await reverted(investigation, pieces);
    const passes =
      answers.get(snapshot.tree) ??
      outcomeIn(await investigation.run(files, { snapshot, overlay }), failure) === 'passed';
    answers.set(snapshot.tree, passes);
    return passes;
  };
  const hasTime = (): boolean => investigation.hasTime();
  const circles = circlesAround(investigation, failure.file);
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
