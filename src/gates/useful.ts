import { totalsOf } from '../coverage/file-coverage.js';
import type { Candidate, Rejection } from '../domain/candidate.js';
import { judgeMutants } from '../mutation/judge.js';
import { listMutants } from '../mutation/list-mutants.js';
import type { Mutant } from '../mutation/mutant.js';
import { isCaught } from '../mutation/verdict.js';
import type { Measurement } from '../selection/measurement.js';
import { parseSource } from '../source/ast.js';
import type { JobContext } from '../workspace/job-context.js';

const SECONDS_FOR_MUTANTS = 45;
const MOST_MUTANTS_PER_TEST = 40;
const REASON = 'It adds no coverage, and kills no mutant that the other tests miss.';

type Kill = NonNullable<Candidate['gain']>['kills'][number];
const keyOf = ({ file, start, end, replacement }: Kill): string => `${file}\0${start}\0${end}\0${replacement}`;

async function mutantsIn(
  context: JobContext,
  lines: ReadonlyMap<string, readonly number[] | undefined>,
): Promise<Mutant[]> {
  const mutants: Mutant[] = [];
  for (const [file, text] of await context.repository.readTexts(context.head, lines.keys())) {
    mutants.push(
      ...listMutants(parseSource(file, text), { lines: lines.get(file), firstId: mutants.length + 1, slips: true }),
    );
  }
  return mutants;
}

async function caught(context: JobContext, measurement: Measurement, mutants: readonly Mutant[]): Promise<Set<string>> {
  const verdicts = await judgeMutants(context, {
    measurement,
    mutants,
    deadline: Date.now() + SECONDS_FOR_MUTANTS * 1000,
  });
  return new Set(mutants.filter(({ id }) => isCaught(verdicts.get(id))).map(keyOf));
}

/** Of candidates that state their gain, those whose mutants the measured tests kill already. */
export async function alreadyDone(
  candidates: readonly Candidate[],
  measurement: Measurement,
  context: JobContext,
): Promise<Rejection[]> {
  const doubtful = candidates.filter(({ gain }) => gain && !gain.coverage);
  const kills = doubtful
    .flatMap(({ gain }) => gain?.kills ?? [])
    .filter(({ file }) => measurement.testsReaching(file).length > 0);
  const claimed = new Set(kills.map(keyOf));
  const mutants = await mutantsIn(context, new Map(kills.map(({ file }) => [file, undefined])));
  const killed = await caught(
    context,
    measurement,
    mutants.filter((mutant) => claimed.has(keyOf(mutant))),
  );
  return doubtful
    .filter(({ gain }) => gain?.kills.every((kill) => killed.has(keyOf(kill))))
    .map((candidate) => ({ candidate, gate: 'useful', reason: REASON }));
}

export interface GainSetting {
  context: JobContext;
  /** What the tests so far reach. */
  measurement: Measurement;
  /** Measures those tests together with these candidates. */
  measureWith(candidates: readonly Candidate[]): Promise<Measurement>;
  /** The lines asked for, by file. */
  lines: ReadonlyMap<string, readonly number[]>;
}

/** Adds candidates one at a time, and returns those that bring no line, branch or killed mutant. */
export async function withoutGain(candidates: readonly Candidate[], setting: GainSetting): Promise<Rejection[]> {
  const { context, lines } = setting;
  const kept: Candidate[] = [];
  const rejections: Rejection[] = [];
  const survivors = new Map<string, Mutant[]>();
  let current = setting.measurement;
  for (const candidate of candidates) {
    const next = await setting.measureWith([...kept, candidate]);
    const { subject } = candidate;
    let useful = reachesMore(next, current);
    if (useful) survivors.clear();
    else {
      const all = survivors.get(subject) ?? (await mutantsIn(context, new Map([[subject, lines.get(subject)]])));
      const before = survivors.has(subject) ? new Set() : await caught(context, current, all);
      const alive = all.filter((mutant) => !before.has(keyOf(mutant)));
      const killed = await caught(context, next, alive.slice(0, MOST_MUTANTS_PER_TEST));
      survivors.set(
        subject,
        alive.filter((mutant) => !killed.has(keyOf(mutant))),
      );
      useful = killed.size > 0;
    }
    if (useful) {
      kept.push(candidate);
      current = next;
    } else rejections.push({ candidate, gate: 'useful', reason: REASON });
  }
  return rejections;
}

function reachesMore(next: Measurement, current: Measurement): boolean {
  const [after, before] = [totalsOf(next.files.values()), totalsOf(current.files.values())];
  return after.lines.covered > before.lines.covered || after.branches.covered > before.branches.covered;
}
