import type { Candidate, Judgement, Plan, Rejection, Untestable } from '../domain/candidate.js';
import type { Finding, TraceRow } from '../domain/reports/verification.js';
import { plural } from '../domain/words.js';
import type { Measurement } from '../measure/selection/measurement.js';
import { ranked } from '../verifier/finding.js';
import { reviewCandidates } from '../verifier/review.js';
import type { JobContext } from '../workspace/job-context.js';
import type { Author } from './author.js';
import { dispatch } from './dispatch.js';
import { type Certified, Gatekeeper } from './gatekeeper.js';
import { distinct, isSame } from './ledger.js';

/** One pass of plan, write and judge. Each starts from what those before it certified. */
export interface Round {
  plan(measurement: Measurement): Promise<Plan>;
  authors: readonly Author[];
  seconds: number;
  /** Looks at the candidates that passed the gates and the review, and at the attempts that failed. */
  judge?(candidates: readonly Candidate[], failed: readonly Rejection[]): Promise<Judgement>;
}

interface LoopOptions {
  seed: number;
  /** The user's `--budget`, in seconds. */
  budget?: number;
}

/** Three roles and one loop: what is planned is written, and only what survives the gates and the Verifier is kept. */
export class Loop {
  certified: Certified | undefined;
  readonly plans: Plan[] = [];
  readonly untestable: Untestable[] = [];
  findings: Finding[] = [];
  readonly traceability: TraceRow[] = [];

  private constructor(
    private readonly context: JobContext,
    private readonly before: Measurement,
    private readonly scope: Plan,
    readonly gates: Gatekeeper,
    private readonly options: LoopOptions,
  ) {}

  /** Every round's tasks must lie within those of `scope`. */
  static async open(context: JobContext, before: Measurement, scope: Plan, options: LoopOptions): Promise<Loop> {
    return new Loop(context, before, scope, await Gatekeeper.open(context, before, scope.tasks), options);
  }

  get kept(): Candidate[] {
    return this.certified?.draft.tests.map(({ candidate }) => candidate) ?? [];
  }

  get measurement(): Measurement {
    return this.certified?.after ?? this.before;
  }

  /** Returns how many tests the round added. */
  async run(round: Round): Promise<number> {
    const { context, gates, measurement, kept } = this;
    const tasks = (await round.plan(measurement)).tasks.filter(({ file }) => gates.placer.has(file));
    if (tasks.length === 0) return 0;
    this.plans.push({ tasks });
    context.emit({ step: 'Writing tests', detail: plural(tasks.length, 'task') });
    const authored = await dispatch({ tasks }, round.authors, {
      context,
      measurement,
      seed: this.options.seed,
      deadline: Date.now() + round.seconds * 1000,
      styleOf: (file) => gates.placer.styleOf(file),
      tryOut: (candidates) => gates.tryOut(candidates),
    });
    this.untestable.push(...authored.untestable);
    gates.ledger.drop([], authored.rejected);
    const written = distinct(authored.candidates, kept).filter(({ subject }) => gates.placer.has(subject));
    if (written.length + authored.rejected.length === 0 && this.plans.length > 1) return 0;

    context.emit({ step: 'Trying the tests', detail: plural(written.length, 'candidate') });
    const accepted = await this.#verified(written, authored.rejected, round);
    if (accepted.length === 0) return 0;
    context.emit({ step: 'Running the gates', detail: plural(accepted.length, 'test') });
    this.certified = await gates.certify(accepted, kept);
    return this.kept.length - kept.length;
  }

  async #verified(written: readonly Candidate[], failed: readonly Rejection[], { judge }: Round): Promise<Candidate[]> {
    const { context, gates } = this;
    const [review, useful] = await Promise.all([
      reviewCandidates(context, {
        candidates: written,
        tasks: this.scope.tasks,
        seed: this.options.seed,
        styleOf: (file) => gates.placer.styleOf(file),
      }),
      gates.stable(written).then((stable) => gates.useful(stable, this.certified, this.options.budget)),
    ]);
    this.#record(review);
    const reason = 'The Verifier found it weak, or its value depends on code that breaks a requirement.';
    const refused = useful.filter((candidate) => !review.accepted.some((other) => isSame(candidate, other)));
    const left = gates.ledger.drop(
      useful,
      refused.map((candidate) => ({ candidate, gate: 'verified', reason })),
    );
    const reviewed = left.map((candidate) => review.accepted.find((other) => isSame(candidate, other)) ?? candidate);

    // Tests that only restate a requirement join a file that is being changed anyway.
    const subjects = new Set(reviewed.map(({ subject }) => subject));
    const stated = distinct(review.accepted, [
      ...written,
      ...this.kept,
      ...gates.ledger.rejections.map(({ candidate }) => candidate),
    ]);
    const added = await gates.stable(stated.filter(({ subject }) => subjects.has(subject)));
    if (!judge) return [...added, ...reviewed];
    const judgement = await judge(reviewed, failed);
    this.#record(judgement);
    gates.ledger.drop([], judgement.rejections);
    return [...added, ...judgement.accepted];
  }

  #record({ findings, traceability }: Pick<Judgement, 'findings' | 'traceability'>): void {
    this.findings = ranked([...this.findings, ...findings]);
    for (const row of traceability) {
      const same = this.traceability.findIndex(
        (other) => other.requirement === row.requirement && (!other.test || !row.test || other.test === row.test),
      );
      if (same === -1) this.traceability.push(row);
      else if (row.test && this.traceability[same]?.verdict !== 'fail') this.traceability[same] = row;
    }
  }
}
