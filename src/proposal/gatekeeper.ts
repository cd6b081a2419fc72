import type { Candidate, Draft, Polish, Rejection, Task } from '../domain/candidate.js';
import type { GateResult } from '../domain/reports/proposal.js';
import { measure } from '../measure/selection/measure.js';
import type { Measurement } from '../measure/selection/measurement.js';
import { joinCoverage } from '../source/file-coverage.js';
import { whyUnbuildable } from '../test-code/placement/builds.js';
import { Placer } from '../test-code/placement/placer.js';
import type { JobContext } from '../workspace/job-context.js';
import { attribute } from './gates/attribute.js';
import { blame } from './gates/blame.js';
import { tryInCompany } from './gates/company.js';
import { StaticChecks } from './gates/static-checks.js';
import { TestBench, type Zone } from './gates/test-bench.js';
import { tryOut } from './gates/trial.js';
import { alreadyDone, withoutGain } from './gates/useful.js';
import { isSame, Ledger } from './ledger.js';

/** Each round withholds what failed, and checks the rest again. */
const MOST_ROUNDS = 8;
/** After these, a file that still fails is withheld whole, so that it does not cost the others. */
const PATIENT_ROUNDS = 5;

/** Tests that passed every gate together, exactly as they are written in `draft`. */
export interface Certified {
  draft: Draft;
  after: Measurement;
  staticGates: GateResult[];
  polish: Polish;
}

/** Takes candidates through the gates, cheapest first, and keeps the record. */
export class Gatekeeper {
  readonly ledger = new Ledger();
  readonly #checks: StaticChecks;

  private constructor(
    private readonly context: JobContext,
    private readonly before: Measurement,
    private readonly tasks: readonly Task[],
    private readonly bench: TestBench,
    readonly placer: Placer,
  ) {
    this.#checks = new StaticChecks(context);
  }

  static async open(context: JobContext, before: Measurement, tasks: readonly Task[]): Promise<Gatekeeper> {
    const bench = new TestBench(context);
    const subjects = [...new Set(tasks.map(({ file }) => file))];
    const placer = await Placer.open(context, before, subjects, (suite, paths) => bench.picksUp(suite, paths));
    return new Gatekeeper(context, before, tasks, bench, placer);
  }

  /** Builds, passes and stays contained. Nothing is recorded. */
  async tryOut(candidates: readonly Candidate[]): Promise<Rejection[]> {
    const unbuilt: Rejection[] = [];
    const built: Candidate[] = [];
    for (const candidate of candidates) {
      const reason = await whyUnbuildable(candidate, this.placer.styleOf(candidate.subject));
      if (reason) unbuilt.push({ candidate, gate: 'builds', reason });
      else built.push(candidate);
    }
    return [...unbuilt, ...(await this.#run(built, 'east'))];
  }

  /** The candidates that pass, and pass again on another day in the opposite order. */
  async stable(candidates: readonly Candidate[]): Promise<Candidate[]> {
    const passing = this.ledger.drop(candidates, await this.tryOut(candidates));
    const unstable = (await this.#run(passing, 'west')).map(({ candidate, reason }): Rejection => {
      return { candidate, gate: 'stable', reason: `It fails in another time zone, order or run: ${reason}` };
    });
    return this.ledger.drop(passing, unstable);
  }

  /** The candidates that add something to the existing tests and to `sofar`. */
  async useful(candidates: readonly Candidate[], sofar: Certified | undefined, budget?: number): Promise<Candidate[]> {
    const { context } = this;
    const measurement = sofar?.after ?? this.before;
    const left = this.ledger.drop(candidates, await alreadyDone(candidates, { context, measurement, budget }));
    const [stated, unstated] = [left.filter(({ gain }) => gain), left.filter(({ gain }) => !gain)];
    if (unstated.length === 0) return left;
    const earlier = [...(sofar?.draft.tests.map(({ candidate }) => candidate) ?? []), ...stated];
    const measureWith = async (more: readonly Candidate[]): Promise<Measurement> =>
      this.#measure(await this.placer.place([...earlier, ...more]));
    const idle = await withoutGain(unstated, {
      context,
      budget,
      measurement: stated.length > 0 ? await measureWith([]) : measurement,
      measureWith,
      lines: new Map(this.tasks.map(({ file, lines }) => [file, lines])),
    });
    return this.ledger.drop(left, idle);
  }

  /**
   * Writes the files in their final form, and runs the tests, the type check and the linter on exactly that.
   * `proven` have passed all this before, without the `candidates`.
   */
  async certify(candidates: readonly Candidate[], proven: readonly Candidate[]): Promise<Certified | undefined> {
    let [left, fix] = [[...proven, ...candidates], false];
    for (let round = 0; left.length > 0 && round < MOST_ROUNDS; round++) {
      const options = { fix };
      const polish: Polish = (files, originals) => this.#checks.polish(files, originals, options);
      const draft = await this.placer.place(left, polish);
      const [after, results, shared] = await Promise.all([
        this.#measure(draft),
        this.#checks.check(draft.files),
        tryInCompany(draft, { bench: this.bench, placement: this.placer, before: this.before }),
      ]);
      const lintFails = results.some(({ name, verdict }) => name === 'lint' && verdict === 'fail');
      // The linter gets one chance to mend its own complaints.
      const final = results.filter(({ name }) => name !== 'lint' || fix);
      const rejections = [
        ...(await this.#failures(draft, after)),
        ...shared,
        ...final.flatMap((result) => blame(draft, result)),
      ];
      if (rejections.length === 0 && !lintFails) {
        return {
          draft,
          after,
          polish,
          staticGates: results.map(({ name, verdict, detail }) => ({ name, verdict, detail })),
        };
      }
      fix ||= lintFails;
      const blamed = round < PATIENT_ROUNDS ? rejections : withTheirFiles(rejections, draft);
      left = this.ledger.drop(left, sparing(proven, blamed));
    }
    const reason = `Its file still failed a gate after ${MOST_ROUNDS} rounds.`;
    this.ledger.drop(
      left,
      left.map((candidate) => ({ candidate, gate: 'verified', reason })),
    );
    return undefined;
  }

  #run(candidates: readonly Candidate[], zone: Zone): Promise<Rejection[]> {
    const { bench, placer, before } = this;
    const placement = zone === 'east' ? placer : placer.backwards();
    return tryOut(candidates, { bench, placement, zone, suiteOf: (subject) => before.suiteOf(subject) });
  }

  async #measure({ files }: Draft): Promise<Measurement> {
    const { context, before } = this;
    const after = await measure(context, await context.repository.withEdits(context.head, files), {
      from: before,
      confined: true,
    });
    // An old test may not get as far in the sandbox. The code is the same, so what it reached before still counts.
    for (const [file, coverage] of after.files) after.files.set(file, joinCoverage(coverage, before.files.get(file)));
    return after;
  }

  async #failures(draft: Draft, after: Measurement): Promise<Rejection[]> {
    const rejections: Rejection[] = [];
    for (const file of draft.files.keys()) {
      const tests = draft.tests.filter((test) => test.file === file);
      const suite = this.before.suiteOf(tests[0]?.candidate.subject ?? file);
      // A measurement may answer from its store, and then has no result to look into.
      const [result] = after.results.some((each) => each.file === file)
        ? after.results.filter((each) => each.file === file)
        : await this.bench.run(suite, draft.files, [file], 'east');
      const { rejections: own, strays } = result ? attribute(result, tests) : { rejections: [], strays: undefined };
      const known = strays?.size ? await this.bench.straysOf(suite, file, 'east') : new Map();
      const broke = !strays || [...strays.keys()].some((key) => !known.has(key));
      const reason = 'Its file fails in the final run, though it passed before.';
      rejections.push(
        ...(own.length === 0 && broke ? tests.map(({ candidate }) => ({ candidate, reason })) : own).map(unstable),
      );
    }
    return rejections;
  }
}

/** A fault that a proven test shares with a new one is put down to the new one. If it stays, the next round shows it. */
function sparing(proven: readonly Candidate[], rejections: readonly Rejection[]): Rejection[] {
  const isProven = ({ candidate }: Rejection): boolean => proven.some((other) => isSame(candidate, other));
  const ofNew = new Set(rejections.filter((rejection) => !isProven(rejection)).map(({ reason }) => reason));
  return rejections.filter((rejection) => !isProven(rejection) || !ofNew.has(rejection.reason));
}

function withTheirFiles(rejections: readonly Rejection[], { tests }: Draft): Rejection[] {
  return rejections.flatMap((rejection) => {
    const file = tests.find(({ candidate }) => candidate === rejection.candidate)?.file;
    return tests.filter((test) => test.file === file).map(({ candidate }) => ({ ...rejection, candidate }));
  });
}

const unstable = ({ candidate, reason }: Omit<Rejection, 'gate'>): Rejection => ({ candidate, gate: 'stable', reason });
