import type { GateResult } from '../../domain/reports/proposal.js';
import { measure } from '../../measure/selection/measure.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import type { JobContext } from '../../workspace/job-context.js';
import { productionUntouched } from './production-untouched.js';
import { StaticChecks } from './static-checks.js';

type Texts = ReadonlyMap<string, string>;

/** Why the edit of one file cannot be proposed. */
export interface Fault {
  file: string;
  gate: string;
  reason: string;
}

/** One gate's answer on some edits. */
export interface Audit {
  gate: GateResult;
  faults: Fault[];
}

export interface Checked {
  /** As the repository's formatter leaves them. */
  files: Texts;
  /** With everything that the edits affect run again. */
  after: Measurement;
  audits: Audit[];
}

/** The gates that every edit of existing tests must pass, whatever it is for. */
export class RewriteGates {
  readonly #checks: StaticChecks;

  /** `before` is unset where the head does not build. */
  constructor(
    private readonly context: JobContext,
    private readonly before: Measurement | undefined,
  ) {
    this.#checks = new StaticChecks(context);
  }

  async check(edits: Texts, confined = false): Promise<Checked> {
    const { context, before } = this;
    const originals = await context.repository.readTexts(context.head, edits.keys());
    const { files, results } = await this.#checks.finish(edits, originals);
    const snapshot = await context.repository.withEdits(context.head, files);
    const after = await measure(context, snapshot, { from: before, all: !before, confined, examinesFlakes: true });
    const paths = [...files.keys()];
    const touched = (some: string[]): GateResult =>
      productionUntouched(some, before?.files ?? new Set(), after.testFiles);
    const audits: Audit[] = [
      {
        gate: touched(paths),
        faults: paths.flatMap((file) =>
          touched([file]).verdict === 'pass'
            ? []
            : { file, gate: 'production-untouched', reason: 'It counts as production code.' },
        ),
      },
      ...results.map(({ problems, ...gate }) => ({
        gate,
        // A problem in a file that was not edited may come from any that was.
        faults: problems.flatMap(({ file, line, message }) =>
          (files.has(file) ? [file] : paths).map((each) => ({
            file: each,
            gate: gate.name,
            reason: `${file}${line ? `:${line}` : ''}: ${message}`,
          })),
        ),
      })),
    ];
    return { files, after, audits };
  }
}

export function auditOf(name: string, faults: readonly Omit<Fault, 'gate'>[], detail: string, complete = true): Audit {
  const [first] = faults;
  return {
    gate: { name, verdict: first ? 'fail' : complete ? 'pass' : 'unknown', detail: first?.reason ?? detail },
    faults: faults.map((fault) => ({ ...fault, gate: name })),
  };
}
