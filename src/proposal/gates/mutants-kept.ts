import { plural } from '../../domain/words.js';
import { judgeMutants } from '../../measure/mutation/judge.js';
import { listMutants } from '../../measure/mutation/list-mutants.js';
import type { Mutant } from '../../measure/mutation/mutant.js';
import { isCaught, type MutantVerdict, type TestRef, type Verdicts } from '../../measure/mutation/verdict.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import { parseSource } from '../../source/ast.js';
import type { JobContext } from '../../workspace/job-context.js';
import { type Audit, auditOf, type Fault } from './rewrites.js';

/** Batches start small and double, so that a short budget still compares some. */
const BATCH = { first: 75, most: 600 };
/** The share of the time for finding what was killed before. Survivors cost the most, and are met only there. */
const FIRST_SHARE = 0.7;

/** Some test files of one snapshot. */
export interface Side {
  measurement: Measurement;
  tests: readonly string[];
}

export interface Comparison {
  before: Side;
  after: Side;
  /** Where a file of `before` is in `after`, if it is not in the same place. */
  moved?: ReadonlyMap<string, string>;
  /** Tests of `before` that now fail for another cause. What they killed cannot be asked of them. */
  failing?: readonly TestRef[];
  /** A mutant that the rewritten tests miss is kept all the same if any other test kills it. */
  anyTestCounts?: boolean;
  seconds: number;
}

const keyOf = ({ kind, original, replacement }: Mutant): string =>
  `${kind}\0${original}\0${replacement}`.replace(/\s+/g, '');

function groupByKey(mutants: readonly Mutant[]): Map<string, Mutant[]> {
  const groups = new Map<string, Mutant[]>();
  for (const mutant of mutants) groups.set(keyOf(mutant), [...(groups.get(keyOf(mutant)) ?? []), mutant]);
  return groups;
}

function batchesOf<Item>(items: readonly Item[], size = BATCH.first): Item[][] {
  if (items.length <= Math.min(size * 3, BATCH.most)) return [[...items]];
  return [items.slice(0, size), ...batchesOf(items.slice(size), Math.min(size * 2, BATCH.most))];
}

/** Holds rewritten tests to the mutants that they killed. It remembers those, so that a second round costs less. */
export class MutantsKept {
  readonly #earlier = new Map<string, MutantVerdict>();

  constructor(private readonly context: JobContext) {}

  async audit(comparison: Comparison): Promise<Audit> {
    const { before, after, moved, failing = [], seconds } = comparison;
    const pairs = await this.#pairs(comparison);
    const deadline = Date.now() + seconds * 1000;
    const faults: Omit<Fault, 'gate'>[] = [];
    const reasons = new Set<string>();
    let [kept, settled] = [0, 0];
    const placeOf = (mutant: Mutant): string => `${mutant.file}:${mutant.start}:${keyOf(mutant)}`;
    const isOpen = (verdict: MutantVerdict | undefined): boolean => {
      if (verdict?.kind === 'unjudged') reasons.add(verdict.reason);
      return !verdict || verdict.kind === 'unjudged';
    };
    for (const batch of batchesOf(pairs)) {
      if (Date.now() >= deadline) break;
      const unknown = batch.flatMap(([old]) => (this.#earlier.has(placeOf(old)) ? [] : old));
      const found = await this.#judge(before, unknown, Date.now() + (deadline - Date.now()) * FIRST_SHARE);
      for (const old of unknown) {
        const verdict = found.get(old.id);
        if (verdict && !isOpen(verdict)) this.#earlier.set(placeOf(old), verdict);
      }
      const caught = batch.filter(([old]) => isCaught(this.#earlier.get(placeOf(old))));
      settled += batch.filter(([old]) => this.#earlier.has(placeOf(old))).length - caught.length;
      const killed = caught.filter(([old]) => {
        const verdict = this.#earlier.get(placeOf(old));
        return !failing.some(
          ({ file, name }) => verdict?.kind !== 'killed' || (verdict.by.file === file && verdict.by.name === name),
        );
      });
      if (killed.length < caught.length) reasons.add('the tests that killed them now fail for another cause');

      const verdicts = await this.#judge(
        after,
        killed.map(([, now]) => now),
        deadline,
      );
      const missed = killed.flatMap(([, now]) =>
        isCaught(verdicts.get(now.id)) || isOpen(verdicts.get(now.id)) ? [] : now,
      );
      const everyTest = { ...after, tests: after.measurement.testFiles };
      const rescued = comparison.anyTestCounts ? await this.#judge(everyTest, missed, deadline) : undefined;
      for (const [old, now] of killed) {
        if (isOpen(verdicts.get(now.id))) continue;
        settled++;
        if (isCaught(verdicts.get(now.id)) || isCaught(rescued?.get(now.id))) kept++;
        else if (verdicts.get(now.id)?.kind !== 'invalid') {
          const verdict = this.#earlier.get(placeOf(old));
          const killers = verdict?.kind === 'killed' ? [verdict.by.file] : reaching(before, old);
          const reason = `It no longer catches \`${short(now.original)}\` becoming \`${short(now.replacement)}\` at ${now.file}:${now.line}.`;
          faults.push(...killers.map((file) => ({ file: moved?.get(file) ?? file, reason })));
        }
      }
    }
    const open = pairs.length - settled;
    const why = [...reasons][0] ?? 'the budget ran out';
    const sentences = [
      (kept > 0 || open === 0) &&
        `The tests killed ${plural(kept, 'mutant')} before, and kill ${kept === 1 ? 'it' : 'them all'} now.`,
      open > 0 && `${open} of ${plural(pairs.length, 'mutant')} were not compared: ${why}.`,
    ];
    const detail =
      pairs.length === 0
        ? 'These tests ran no code that can be mutated both before and after.'
        : sentences.filter(Boolean).join(' ');
    return auditOf('mutants-kept', faults, detail, pairs.length > 0 && open === 0);
  }

  /** Each mutant that the old tests run, with the same one in the new code. Those of the least shared files come first. */
  async #pairs({ before, after, moved }: Comparison): Promise<[Mutant, Mutant][]> {
    const { repository } = this.context;
    const users = new Map(
      [...before.measurement.files.keys()].map((file) => [file, before.measurement.testsReaching(file)]),
    );
    const files = [...users.keys()]
      .filter((file) => users.get(file)?.some((test) => before.tests.includes(test)))
      .sort((a, b) => (users.get(a)?.length ?? 0) - (users.get(b)?.length ?? 0));
    const pathAfter = (file: string): string => moved?.get(file) ?? file;
    const olds = await repository.readTexts(before.measurement.snapshot, files);
    const news = await repository.readTexts(after.measurement.snapshot, files.map(pathAfter));
    let [oldId, newId] = [1, 1];
    return files.flatMap((file) => {
      const had = listMutants(parseSource(file, olds.get(file) ?? ''), { firstId: oldId });
      const has = listMutants(parseSource(pathAfter(file), news.get(pathAfter(file)) ?? ''), { firstId: newId });
      [oldId, newId] = [oldId + had.length, newId + has.length];
      const heirs = groupByKey(has);
      return [...groupByKey(had)].flatMap(([key, alike]) =>
        alike.flatMap((old, index): [Mutant, Mutant][] => {
          const now = heirs.get(key)?.length === alike.length ? heirs.get(key)?.[index] : undefined;
          return now && reaching(before, old).length > 0 ? [[old, now]] : [];
        }),
      );
    });
  }

  #judge({ measurement, tests }: Side, mutants: readonly Mutant[], deadline: number): Promise<Verdicts> {
    return judgeMutants(this.context, {
      mutants,
      deadline,
      measurement: {
        snapshot: measurement.snapshot,
        testsReaching: (file, line) => measurement.testsReaching(file, line).filter((test) => tests.includes(test)),
        suiteOf: (file) => measurement.suiteOf(file),
        secondsOf: (test) => measurement.secondsOf(test),
        listingOf: (suite) => measurement.listingOf(suite),
      },
    });
  }
}

function reaching({ measurement, tests }: Side, { file, runLine }: Mutant): string[] {
  return measurement.testsReaching(file, runLine).filter((test) => tests.includes(test));
}

const short = (code: string): string => code.replace(/\s+/g, ' ').replace(/^(.{60}).+/, '$1…');
