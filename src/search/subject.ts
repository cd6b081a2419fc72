import type { CompilerOptions } from 'typescript';
import type { Errand, Setup, Signature, Variant } from '../domain/search/protocol.js';
import type { Field, StubTarget } from '../domain/search/shape.js';
import { listMutants } from '../measure/mutation/list-mutants.js';
import type { Mutant } from '../measure/mutation/mutant.js';
import { switchMutants } from '../measure/mutation/switch-mutants.js';
import { parseSource } from '../source/ast.js';
import { stubsOf } from './analysis/outside.js';
import { Analysis } from './analysis/signatures.js';
import { environmentOf, listenerParametersOf } from './analysis/surroundings.js';
import { compilerOptionsOf } from './analysis/types.js';
import { toCommonJs } from './compile.js';
import { type Probes, withFuel, withProbes } from './instrument.js';
import { Sources, type Workplace } from './sources.js';

/** A file under test. Without `lines`, all of it. */
export interface Target {
  file: string;
  /** Mutants on these lines are worth a test. */
  lines?: readonly number[];
  /** Statements and branches on these lines are. */
  uncovered?: readonly number[];
  exports?: readonly string[];
}

/** A module that drives the code, for code that tests do not call directly. Only its exports are searched. */
export interface Harness {
  /** A repository path, where no file need be. */
  file: string;
  source: string;
  /** A module that runs once, before any other. */
  setUp?: string;
  parameters: Record<string, Field[]> | ((analysis: Analysis) => Record<string, Field[]>);
  /** Timers are real, and loopback sockets are allowed. */
  loopback?: boolean;
  /** Scales how many programs are tried. Default: 1. */
  effort?: number;
  /** The parsed files whose nodes `parameters` asks about. */
  sources?: Sources;
}

export interface SubjectOptions {
  worktree: Workplace;
  files: readonly Target[];
  /** The suite's folder. */
  folder?: string;
  harness?: Harness;
  /** Repository files that may show how the code is called. */
  examples?: readonly string[];
  /** Earlier versions of files. */
  earlier?: ReadonlyMap<string, string>;
  /** No inputs will be made, so types need not be read. */
  untyped?: boolean;
  /** Mutants include forgotten statements and bounds. */
  omissions?: boolean;
  canMock?(target: Omit<StubTarget, 'callee'>): boolean;
}

/** The files under test, analysed and compiled for the confined process. */
export class Subject {
  readonly sources: Sources;
  readonly analysis: Analysis;
  readonly probes: Probes = { goals: [], comparisons: [], functions: [] };
  readonly mutants: Mutant[] = [];
  readonly functions: Signature[];
  readonly stubs: StubTarget[];
  /** The files that compile. */
  readonly files: string[];
  /** How long all this took, in milliseconds. */
  readonly preparation: number;
  readonly #shared: Pick<Setup, 'env' | 'events' | 'properties' | 'privateNames' | 'constants'>;
  readonly #traced = new Map<string, string>();
  readonly #compiled = new Map<string, string>();
  readonly #setUpFile: string | undefined;
  #compilerOptions: CompilerOptions | undefined;

  constructor(readonly options: SubjectOptions) {
    const { worktree, harness, folder, earlier } = options;
    const began = Date.now();
    this.#setUpFile = harness?.setUp === undefined ? undefined : harness.file.replace(/\.\w+$/, '-set-up$&');
    const virtual = new Map(harness ? [[harness.file, harness.source]] : []);
    if (this.#setUpFile) virtual.set(this.#setUpFile, harness?.setUp ?? '');
    const sources = new Sources(worktree, virtual, folder, harness?.sources);
    this.sources = sources;
    this.files = options.files
      .map(({ file }) => file)
      .filter((file) => sources.parsed(file) && !sources.parsed(file)?.error);
    for (const file of [...this.files, ...(harness ? [harness.file] : [])]) {
      const source = sources.parsed(file);
      const target = options.files.find((each) => each.file === file);
      if (source) this.#traced.set(file, withProbes(source, this.probes));
      if (source && target)
        this.mutants.push(
          ...listMutants(source, {
            lines: target.lines,
            firstId: this.mutants.length + 1,
            omissions: options.omissions,
          }),
        );
    }
    this.analysis = new Analysis(sources, this.files, options.untyped);
    const documents = [
      sources.nearest('README.md', this.files[0]),
      sources.nearest('readme.md', this.files[0]),
      ...(options.examples ?? []),
    ];
    const texts = documents.flatMap((file) => (file && sources.text(file)) ?? []);
    const driven = typeof harness?.parameters === 'function' ? harness.parameters(this.analysis) : harness?.parameters;
    this.functions = this.analysis.signatures(this.probes.functions, texts).map((signature) => {
      const parameters = signature.file === harness?.file ? driven?.[signature.name] : undefined;
      return signature.file === harness?.file
        ? { ...signature, parameters: parameters ?? [], hidden: !parameters, examples: [], constants: [] }
        : signature;
    });
    this.stubs = stubsOf(this.analysis, options.canMock ?? (() => true));
    const earlierConstants = [...(earlier?.values() ?? [])].flatMap(
      (text) => text.match(/\b\d+(\.\d+)?\b/g)?.map(Number) ?? [],
    );
    this.#shared = {
      env: environmentOf(this.analysis),
      events: listenerParametersOf(this.analysis),
      properties: this.analysis.properties(),
      privateNames: this.analysis.privateNames(),
      constants: [...this.analysis.moduleConstants(), ...new Set(earlierConstants)],
    };
    this.preparation = Date.now() - began;
  }

  /** The index of the innermost function around a mutant, or -1. */
  ownerOf({ file, start, end }: Mutant): number {
    return this.probes.functions.findLastIndex(
      ({ source, node }) => source.path === file && node.start <= start && end <= node.end,
    );
  }

  /** `path` and `text` come from the confined process. */
  compile(path: string, text: string, variant: Variant): string {
    const file = this.sources.fileOf(path) ?? path;
    const earlier = variant === 'earlier' ? this.options.earlier?.get(file) : undefined;
    const mutants = variant === 'mutants' ? this.mutants.filter((mutant) => mutant.file === file) : [];
    const traced = variant === 'traced' ? this.#traced.get(file) : undefined;
    const key = `${(traced ?? earlier ?? mutants[0]) ? variant : ''}\0${file}`;
    let code = this.#compiled.get(key);
    if (code !== undefined) return code;
    const original =
      earlier ??
      (this.#traced.has(file) || this.sources.virtual.has(file) ? this.sources.text(file) : undefined) ??
      text;
    const probed = traced ?? withFuel(parseSource(file, switchMutants(original, mutants)));
    code = toCommonJs(file, probed, () => {
      this.#compilerOptions ??= compilerOptionsOf(this.sources, this.files[0]);
      return this.#compilerOptions;
    });
    this.#compiled.set(key, code);
    return code;
  }

  #isAsked(file: string, line: number, which: 'lines' | 'uncovered'): boolean {
    const target = this.options.files.find((each) => each.file === file);
    return target !== undefined && ((target[which] ?? target.lines)?.includes(line) ?? true);
  }

  isWanted(goal: number): boolean {
    const { file = '', line = 0, owner = -1 } = this.probes.goals[goal] ?? {};
    return owner >= 0 && this.#isAsked(file, line, 'uncovered');
  }

  /** `owns` picks the functions whose goals and mutants this process is to work on. */
  setup(
    errand: Errand,
    limits: Pick<Setup, 'seed' | 'deadline'>,
    owns: (owner: number, file: string) => boolean = () => true,
  ): Setup {
    const { harness, files } = this.options;
    const { goals, comparisons } = this.probes;
    return {
      ...{
        errand,
        ...limits,
        ...this.#shared,
        functions: this.functions,
        stubs: this.stubs,
        seeds: [],
        banned: [],
        careful: false,
      },
      root: this.sources.root,
      entries: harness ? [harness.file] : this.files,
      only: Object.fromEntries(files.flatMap(({ file, exports }) => (exports ? [[file, [...exports]]] : []))),
      preload: this.#setUpFile ? [this.#setUpFile] : [],
      loopback: harness?.loopback ?? false,
      harnessed: harness !== undefined,
      effort: harness?.effort ?? 1,
      goals: goals.map(({ owner, kind, file }, goal) => ({
        owner,
        entry: kind === 'entry',
        wanted: owns(owner, file) && this.isWanted(goal),
      })),
      comparisons: comparisons.map(({ owner, ordered, file, line }) => ({
        owner,
        ordered,
        wanted: owns(owner, file) && this.#isAsked(file, line, 'lines'),
      })),
      mutants: this.mutants
        .map((mutant) => ({ id: mutant.id, owner: this.ownerOf(mutant), file: mutant.file }))
        .filter(({ owner, file }) => owns(owner, file)),
    };
  }
}
