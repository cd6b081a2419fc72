import { digest } from '../../domain/digest.js';
import type { Failure } from '../../domain/reports/measurement.js';
import { passingIn } from '../../domain/test-results.js';
import { failuresOf } from '../../measure/selection/merge.js';
import { parseSource } from '../../source/ast.js';
import { isCode, isTestSide } from '../../source/file-kind.js';
import { specifiersOf } from '../../source/imports.js';
import { resolveRelative } from '../../test-code/modules.js';
import { BUILD, fateIn, filesOf, type Inquest, type Results } from './inquest.js';
import { gistOf } from './messages.js';
import { changedCodeOf } from './repairs/changed-code.js';
import type { Breakage, Repair, Repairer } from './repairs/repairer.js';
import { whyNotTheSameTest } from './same-expectations.js';

type Texts = ReadonlyMap<string, string>;

const MOST_STEPS = 20;
const MOST_TRIALS = 60;

/** A repair that was kept, and the test files that it got further. */
export interface Step {
  repair: Repair;
  invented: boolean;
  helped: string[];
  /** Of those, the ones in which a test now passes that did not. */
  proved: string[];
  /** Every file as it is after this step. */
  texts: Texts;
  results: Results;
  failures: Failure[];
}

/** Repairs one group's files, a step at a time, as a person would: mend what stops them, run them, and look again. */
export class Mending {
  readonly steps: Step[] = [];
  /** Repairs that would have changed what a test does, and why. */
  readonly refused: { file: string; reason: string }[] = [];
  readonly #tried = new Map<string, Step | undefined>();

  private constructor(
    private readonly inquest: Inquest,
    readonly failures: Failure[],
    readonly originals: Texts,
  ) {}

  static async of(inquest: Inquest, failures: Failure[], repairers: readonly Repairer[]): Promise<Mending> {
    const mending = new Mending(inquest, failures, await withHelpers(inquest, filesOf(failures)));
    while (mending.#now.failures.length > 0 && mending.steps.length < MOST_STEPS) {
      const step =
        (await mending.#next(repairers.filter(({ invents }) => !invents))) ??
        (await mending.#next(repairers.filter(({ invents }) => invents)));
      if (!step) break;
      mending.steps.push(step);
    }
    return mending;
  }

  get #now(): Pick<Step, 'texts' | 'failures' | 'results'> {
    return this.steps.at(-1) ?? { texts: this.originals, failures: this.failures, results: this.inquest.head?.results };
  }

  /** The texts that differ from the head's. */
  editsIn(texts: Texts): Map<string, string> {
    return new Map([...texts].filter(([file, text]) => this.originals.get(file) !== text));
  }

  /** The first repair that makes a test pass, or else the first that gets one to another failure. */
  async #next(repairers: readonly Repairer[]): Promise<Step | undefined> {
    const { inquest } = this;
    const { texts, failures } = this.#now;
    const breakage: Breakage = {
      context: inquest.context,
      change: inquest.change,
      suite: inquest.suiteOf(this.failures[0]?.file ?? ''),
      failures,
      texts,
      run: async (file, edits) =>
        (await inquest.run([file], { overlay: this.editsIn(new Map([...texts, ...edits])) }))?.[0],
    };
    let tentative: Step | undefined;
    for (const repairer of repairers) {
      for (const repair of inquest.hasTime() ? await repairer.offer(breakage) : []) {
        const key = digest(JSON.stringify([[...texts], [...repair.files]]));
        // What took long to invent is not thrown away for that.
        if (!this.#tried.has(key) && this.#tried.size < MOST_TRIALS && (repairer.invents || inquest.hasTime()))
          this.#tried.set(key, await this.#try(repair, repairer.invents ?? false));
        const step = this.#tried.get(key);
        if (step?.proved.length) return step;
        // Only what the change itself shows is trusted before a test has passed with it.
        if (!repairer.invents && repair.requirement === undefined) tentative ??= step;
      }
    }
    return tentative;
  }

  async #try(repair: Repair, invented: boolean): Promise<Step | undefined> {
    const { inquest } = this;
    const now = this.#now;
    const tests = filesOf(this.failures);
    const code = await changedCodeOf(inquest.context, inquest.change);
    const isRepeat = (file: string): boolean =>
      this.steps.some((step) => step.repair.reason === repair.reason && step.repair.files.has(file));
    const edits = new Map<string, string>();
    for (const [file, text] of repair.files) {
      const old = now.texts.get(file);
      if (old === undefined || isRepeat(file) || (tests.includes(file) && !filesOf(now.failures).includes(file)))
        continue;
      const reason = whyNotTheSameTest(
        parseSource(file, old),
        parseSource(file, text),
        code,
        repair.requirement !== undefined,
      );
      if (reason === undefined) edits.set(file, text);
      else this.refused.push({ file, reason });
    }
    const editsHelper = [...edits.keys()].some((file) => !tests.includes(file));
    const files = editsHelper ? tests : [...edits.keys()];
    if (files.length === 0) return undefined;

    const confined = invented || this.steps.some((step) => step.invented);
    const results = await inquest.run(files, { overlay: this.editsIn(new Map([...now.texts, ...edits])), confined });
    const symptoms = (failures: readonly Failure[], file: string): string =>
      failures.flatMap((failure) => (failure.file === file ? failure.name + gistOf(failure.message) : [])).join();
    const isBuild = now.failures.some(({ name }) => name === BUILD);
    // While a build fails, it shows no progress, so each repair that the change suggests is kept until it passes.
    if (!results && !isBuild) return undefined;
    const failures = isBuild ? (results ? [] : now.failures) : (results ?? []).flatMap(failuresOf);
    const harmed = files.filter((file) =>
      passingIn(now.results, file).some((name) => fateIn(results, { file, name }) !== 'passed'),
    );
    const unharmed = files.filter((file) => !harmed.includes(file));
    const gains = (file: string): boolean =>
      isBuild ? results !== undefined : passingIn(results, file).length > passingIn(now.results, file).length;
    const stillLoads = (file: string): boolean =>
      !results?.some(
        (result) =>
          result.file === file &&
          result.end !== 'finished' &&
          now.results?.some((old) => old.file === file && old.end === 'finished'),
      );
    const helped =
      isBuild && results
        ? tests
        : unharmed.filter(
            (file) =>
              isBuild || gains(file) || (symptoms(failures, file) !== symptoms(now.failures, file) && stillLoads(file)),
          );
    if (helped.length === 0 || (editsHelper && harmed.length > 0)) return undefined;

    const kept = new Map([...edits].filter(([file]) => helped.includes(file) || !tests.includes(file)));
    const isHelped = ({ file }: { file: string }): boolean => helped.includes(file);
    return {
      repair: { ...repair, files: kept },
      invented,
      helped,
      proved: helped.filter(gains),
      texts: new Map([...now.texts, ...kept]),
      results: isBuild
        ? undefined
        : [...(now.results ?? []).filter((result) => !isHelped(result)), ...(results ?? []).filter(isHelped)],
      failures: [...now.failures.filter((failure) => !isHelped(failure)), ...failures.filter(isHelped)],
    };
  }
}

/** The files' texts, and those of the test helpers and set-up that they use. */
async function withHelpers({ context, head, lab }: Inquest, files: readonly string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const isHelper = (file: string): boolean =>
    isCode(file) && isTestSide(file) && !head?.testFiles.includes(file) && !head?.files.has(file);
  const own = files.filter((file) => head !== undefined || isTestSide(file));
  for (let next = [...own, ...files.flatMap((file) => [...lab.usedBy(file)]).filter(isHelper)]; next.length > 0; ) {
    const read = await context.repository.readTexts(context.head, new Set(next));
    for (const [file, text] of read) texts.set(file, text);
    next = [...read]
      .flatMap(([file, text]) =>
        specifiersOf(parseSource(file, text)).flatMap(
          (specifier) => resolveRelative(specifier, file, context.head) ?? [],
        ),
      )
      .filter((file) => isHelper(file) && !texts.has(file));
  }
  return texts;
}
