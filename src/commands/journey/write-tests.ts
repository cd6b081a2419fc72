import { type App, couldNotRun, runSpecs } from '../../browser/app.js';
import type { Live } from '../../browser/live.js';
import { declareHelpers } from '../../browser/player.js';
import { type SpecStyle, specText } from '../../browser/spec-file.js';
import { usesEmail } from '../../domain/browser-steps.js';
import type { Candidate, Draft, Rejection } from '../../domain/candidate.js';
import type { GateResult } from '../../domain/reports/proposal.js';
import type { Finding } from '../../domain/reports/verification.js';
import { modelsOf } from '../../llm/models.js';
import { finishFiles } from '../../proposal/acceptance/browser-files.js';
import { attribute } from '../../proposal/gates/attribute.js';
import { blame } from '../../proposal/gates/blame.js';
import { Ledger } from '../../proposal/ledger.js';
import type { WrittenScenario } from '../../requirements/steps/plan-file.js';
import { parseSource } from '../../source/ast.js';
import { testCallsOf } from '../../source/test-calls.js';
import { makeFinding } from '../../verifier/finding.js';
import { generateTest, type Obstacle, understand } from './generator.js';
import { departure, expectsServerError, passesWithoutItsAction } from './judge-scenario.js';

const MOST_ROUNDS = 4;

export const headingFor = (plan: string): string =>
  `Tests for the plan ${plan}. Edit that, and "assayer journey" writes them again.`;

/** Takes a plan's scenarios through the Generator, the Verifier and the gates, and keeps the record. */
export class JourneyTests {
  readonly ledger = new Ledger();
  readonly findings: Finding[] = [];
  readonly #written = new Map<WrittenScenario, Candidate>();

  constructor(
    private readonly app: App,
    private readonly plan: { path: string; text: string; title: string },
    private readonly style: SpecStyle,
  ) {}

  async write(live: Live, scenario: WrittenScenario): Promise<void> {
    const { path, title } = this.plan;
    const taken = [...this.#written.values()].some(({ name }) => name === scenario.title) || scenario.title === '';
    const name = taken ? `${scenario.title} (${scenario.number})`.trim() : scenario.title;
    const candidate: Candidate = {
      subject: path,
      group: title,
      scenario: 'integration',
      name,
      code: `// ${name}`,
      imports: [],
      preamble: [],
      reaches: [],
      author: 'generator',
    };
    const made = await this.#verified(live, scenario, name);
    if ('code' in made) return void this.#written.set(scenario, { ...candidate, ...made });
    const { gate, problem, line, isAboutApp } = made;
    this.ledger.drop([], [{ candidate, gate, reason: `${path}:${line}: ${problem}` }]);
    const finding = {
      kind: 'requirement-mismatch' as const,
      file: path,
      line,
      message: `"${name}" does not hold. ${problem}`,
    };
    if (isAboutApp) this.findings.push(makeFinding(finding, [name, problem]));
  }

  async #verified(
    live: Live,
    scenario: WrittenScenario,
    name: string,
  ): Promise<{ code: string } | (Obstacle & Pick<Rejection, 'gate'>)> {
    const { context, seed } = this.app;
    const { mailbox } = this.style;
    const understood = await understand(scenario, {
      models: modelsOf(context),
      plan: this.plan.text,
      isSeeded: seed !== undefined,
    });
    if ('problem' in understood) return { ...understood, gate: 'builds' };
    const { steps } = understood;
    const refuse = (problem: string, isAboutApp = false): Obstacle & Pick<Rejection, 'gate'> => ({
      gate: 'verified',
      problem,
      line: scenario.line,
      isAboutApp,
    });
    if (expectsServerError(steps)) return refuse('It expects a server error, which is a fault and no result.', true);
    const generated = await generateTest(live, mailbox, name, understood);
    if ('problem' in generated) return { ...generated, gate: 'passes' };
    const departs = departure(generated.code, steps);
    if (departs) return refuse(departs);
    await live.visit();
    if (mailbox && steps.some(usesEmail)) await declareHelpers(live, mailbox);
    const isIdle = await passesWithoutItsAction(live, generated.code, steps);
    return isIdle
      ? refuse('Its expected results hold without its last step too, so it would miss a fault there.')
      : generated;
  }

  isKept(scenario: WrittenScenario, { tests }: Pick<Draft, 'tests'>): boolean {
    return tests.some(({ candidate }) => candidate === this.#written.get(scenario));
  }

  /** Writes the file in its final form, and runs each test twice against one app, with the type check and the linter. */
  async certify(file: string): Promise<{ draft: Draft; gates: GateResult[] } | undefined> {
    let left = [...this.#written.values()];
    for (let round = 0; round < MOST_ROUNDS && left.length > 0; round++) {
      const text = await specText(
        file,
        headingFor(this.plan.path),
        left.map(({ code }) => code),
        this.style,
      );
      const { files, results } = await finishFiles(this.app.context, new Map([[file, text]]));
      const source = parseSource(file, files.get(file) ?? '');
      const tests = testCallsOf(source).flatMap(({ name, call }) => {
        const candidate = left.find((each) => each.name === name);
        return candidate
          ? { candidate, file, name, firstLine: source.lineAt(call.start), lastLine: source.lineAt(call.end) }
          : [];
      });
      const draft = { files, tests };
      const [run] = await runSpecs(this.app, files, { repeat: 2, keepsArtifacts: true, impatient: false });
      const { rejections, strays } = run ? attribute(run, tests) : { rejections: [], strays: undefined };
      if (!strays || strays.size > 0)
        throw couldNotRun([...(strays?.values() ?? [])][0]?.reason ?? `${file} did not run.`);
      const failed = [
        ...rejections.map(
          (rejection): Rejection => ({
            ...rejection,
            gate: 'stable',
            reason: `It fails in one of two runs: ${rejection.reason}`,
          }),
        ),
        ...results.flatMap((result) => blame(draft, result)),
      ];
      if (failed.length === 0) return { draft, gates: results };
      left = this.ledger.drop(left, failed);
    }
    this.ledger.drop(
      left,
      left.map((candidate) => ({
        candidate,
        gate: 'stable',
        reason: `Its file still failed after ${MOST_ROUNDS} rounds.`,
      })),
    );
    return undefined;
  }
}
