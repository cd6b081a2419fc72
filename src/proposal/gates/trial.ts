import type { Candidate, PlacedTest, Placement, Rejection } from '../../domain/candidate.js';
import type { Suite } from '../../domain/suite.js';
import type { FileResult } from '../../domain/test-results.js';
import { attribute } from './attribute.js';
import type { TestBench, Zone } from './test-bench.js';

/** Runs spent on finding which tests break a whole file. Past this, the suspects are withheld together. */
const MOST_SEARCH_RUNS = 24;

/** What a file's old tests arrange for themselves, and new ones were not written for. */
const SET_UP = /^((vi|jest)\.(mock|spyOn|useFakeTimers|stub\w+)|before(Each|All)?)\(/m;

export interface TrialSetting {
  bench: TestBench;
  placement: Placement;
  suiteOf(subject: string): Suite;
  zone: Zone;
}

/** Runs candidates confined, and returns those that fail or touch the outside world. Each is judged alone. */
export function tryOut(candidates: readonly Candidate[], setting: TrialSetting): Promise<Rejection[]> {
  return new Trial(setting).run(candidates);
}

class Trial {
  #searchRuns = 0;

  constructor(private readonly setting: TrialSetting) {}

  /** `inherited` is the fault that the set which these came from had. */
  async run(candidates: readonly Candidate[], inherited?: string): Promise<Rejection[]> {
    const { bench, placement, suiteOf, zone } = this.setting;
    const draft = await placement.place(candidates);
    const rejections: Rejection[] = [];
    for (const suite of new Set(candidates.map(({ subject }) => suiteOf(subject)))) {
      const tests = draft.tests.filter(({ candidate }) => suiteOf(candidate.subject) === suite);
      const files = [...new Set(tests.map(({ file }) => file))];
      const results = await bench.run(suite, draft.files, files, zone);
      for (const file of files) {
        const result = results.find((each) => each.file === file) ?? absent(file);
        const own = tests.filter((test) => test.file === file);
        const found = await this.#judge(suite, result, own, inherited);
        const maySuffer = found.length > 0 && SET_UP.test(draft.files.get(file) ?? '');
        rejections.push(...(maySuffer ? await this.#betterApart(own, file, found) : found));
      }
    }
    return rejections;
  }

  async #judge(suite: Suite, result: FileResult, tests: PlacedTest[], inherited?: string): Promise<Rejection[]> {
    const { rejections, strays } = attribute(result, tests);
    if (strays.size === 0) return rejections;
    const before = await this.setting.bench.straysOf(suite, result.file, this.setting.zone);
    const [, fault] = [...strays].find(([key]) => !before.has(key)) ?? [];
    if (!fault) return rejections;

    const rejected = new Set(rejections.map(({ candidate }) => candidate));
    const suspects = tests.map(({ candidate }) => candidate).filter((candidate) => !rejected.has(candidate));
    if (suspects.length === 0) return rejections;
    const exhausted = ++this.#searchRuns > MOST_SEARCH_RUNS;
    // A failing test can take others with it, so the rest get a run without it first.
    if (!exhausted && rejections.length > 0) return [...rejections, ...(await this.run(suspects))];
    const fileAtFault = before.size > 0 || result.end === 'finished' || suspects.length === 1;
    if (fileAtFault && this.setting.placement.moveApart(result.file))
      return [...rejections, ...(await this.#apart(suspects, result.file))];
    if (exhausted || suspects.length === 1)
      return [...rejections, ...suspects.map((candidate) => ({ candidate, ...fault }))];
    return this.#halve(suspects, fault, inherited);
  }

  /** Moves the tests to a file of their own if more of them pass there. */
  async #betterApart(tests: PlacedTest[], file: string, rejections: Rejection[]): Promise<Rejection[]> {
    const { placement } = this.setting;
    if (++this.#searchRuns > MOST_SEARCH_RUNS || !placement.moveApart(file)) return rejections;
    const apart = await this.run(tests.map(({ candidate }) => candidate));
    if (apart.length < rejections.length) return apart;
    placement.moveBack(file);
    return rejections;
  }

  /** Tries tests in a file of their own. If some fail there too, the existing file may not have been the cause. */
  async #apart(suspects: Candidate[], file: string): Promise<Rejection[]> {
    const rejections = await this.run(suspects);
    if (rejections.length === 0) return [];
    this.setting.placement.moveBack(file);
    const rest = suspects.filter((suspect) => !rejections.some(({ candidate }) => candidate === suspect));
    return [...rejections, ...(await this.run(rest))];
  }

  async #halve(
    suspects: Candidate[],
    fault: Pick<Rejection, 'gate' | 'reason'>,
    inherited?: string,
  ): Promise<Rejection[]> {
    // When the subject itself cannot be loaded, every test fails alike. Two single runs show that.
    if (inherited !== fault.reason && suspects.length > 4) {
      const ends = [
        ...(await this.run(suspects.slice(0, 1), fault.reason)),
        ...(await this.run(suspects.slice(-1), fault.reason)),
      ];
      if (ends.length === 2 && ends.every(({ reason }) => reason === fault.reason)) {
        return suspects.map((candidate) => ({ candidate, ...fault }));
      }
    }
    const middle = suspects.length >> 1;
    return [
      ...(await this.run(suspects.slice(0, middle), fault.reason)),
      ...(await this.run(suspects.slice(middle), fault.reason)),
    ];
  }
}

function absent(file: string): FileResult {
  const trace = { hits: {}, loaded: [], read: [], listed: [], reached: {}, effects: [] };
  return { file, end: 'broken', tests: [], seconds: 0, trace };
}
