import type { Candidate, Rejection, Task } from '../../domain/candidate.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import type { TestBench, Zone } from '../../runners/test-bench.js';
import { whyUnbuildable } from '../../test-code/placement/builds.js';
import type { Placer } from '../../test-code/placement/placer.js';
import type { JobContext } from '../../workspace/job-context.js';
import type { Ledger } from '../ledger.js';
import { Trial } from '../trial.js';
import { tryOut } from './try-out.js';
import { alreadyDone, withoutGain } from './useful.js';

export interface ScreeningOptions {
  context: JobContext;
  before: Measurement;
  tasks: readonly Task[];
  bench: TestBench;
  placer: Placer;
  ledger: Ledger;
  /** The user's `--budget`, in seconds. */
  budget?: number;
}

/** The tests that earlier rounds kept, and what the suite reaches with them. */
export interface KeptTests {
  kept: readonly Candidate[];
  measurement: Measurement;
}

/** Thins out what the authors wrote, each candidate on its own merit, before the Verifier and the gates see the rest. */
export class Screening {
  constructor(private readonly options: ScreeningOptions) {}

  /** Finds the candidates that do not build, pass or stay contained. Nothing is recorded. */
  async tryOut(candidates: readonly Candidate[]): Promise<Rejection[]> {
    const unbuilt: Rejection[] = [];
    const built: Candidate[] = [];
    for (const candidate of candidates) {
      const reason = await whyUnbuildable(candidate, this.options.placer.styleOf(candidate.subject));
      if (reason) unbuilt.push({ candidate, gate: 'builds', reason });
      else built.push(candidate);
    }
    return [...unbuilt, ...(await this.#run(built, 'east'))];
  }

  /** The candidates that pass, and pass again on another day in the opposite order. */
  async stable(candidates: readonly Candidate[]): Promise<Candidate[]> {
    const { ledger } = this.options;
    const passing = ledger.drop(candidates, await this.tryOut(candidates));
    const failures = await this.#run(passing, 'west');
    const unstable = failures.map(({ candidate, reason }) => ({
      candidate,
      gate: 'stable',
      reason: `It fails in another time zone, order or run: ${reason}`,
    }));
    return ledger.drop(passing, unstable);
  }

  /** The candidates that add something to the existing tests and to those kept so far. */
  async useful(candidates: readonly Candidate[], { kept, measurement }: KeptTests): Promise<Candidate[]> {
    const { context, ledger, budget, tasks } = this.options;
    const left = ledger.drop(candidates, await alreadyDone(candidates, { context, measurement, budget }));
    const withGain = left.filter(({ gain }) => gain);
    const toMeasure = left.filter(({ gain }) => !gain);
    if (toMeasure.length === 0) return left;

    const measureWith = (more: readonly Candidate[]) => this.#measure([...kept, ...withGain, ...more]);
    const useless = await withoutGain(toMeasure, {
      context,
      budget,
      measurement: withGain.length > 0 ? await measureWith([]) : measurement,
      measureWith,
      lines: new Map(tasks.map(({ file, lines }) => [file, lines])),
    });
    return ledger.drop(left, useless);
  }

  #run(candidates: readonly Candidate[], zone: Zone): Promise<Rejection[]> {
    const { bench, placer, before } = this.options;
    const placement = zone === 'east' ? placer : placer.backwards();
    return tryOut(candidates, { bench, placement, zone, suiteOf: (subject) => before.suiteOf(subject) });
  }

  async #measure(candidates: readonly Candidate[]): Promise<Measurement> {
    const { context, placer, before, bench } = this.options;
    return new Trial(context, await placer.place(candidates), before, bench).measure();
  }
}
