import type { Program, Step, Value } from '../../domain/search/program.js';
import type { Setup, Variant } from '../../domain/search/protocol.js';
import type { Miss } from './build.js';
import { announce, now } from './channel.js';
import { real, resetClock } from './clock.js';
import { execute, type Run } from './execute.js';
import { guard, repairOtherPrototypes } from './guards.js';
import { Modules } from './loader.js';
import { startTrace, trace } from './trace.js';
import { DEFAULT_TIME } from './typical.js';
import { arrayOf, literal, visitProgram } from './values.js';
import { interceptor, patchMethods } from './world.js';

const LOADING_FUEL = 20_000_000;
export const AMPLE_FUEL = 300_000;
/** Coordinates and color channels. Other one-letter names are a minifier's. */
const SHORT_NAMES = /^[xyzwrgbahsl]$/;

/** The switch that mutated code reads. */
const mutation: { mutant: number | undefined; reach?: (id: number) => void } = { mutant: undefined };
Reflect.set(globalThis, '__assayer', mutation);

export interface Trial {
  variant?: Variant;
  mutant?: number;
  /** Collects the mutants whose code the run passes. */
  reached?: Set<number>;
  observe?: boolean;
  /** `all` also undoes what was added to built-in prototypes. `no` keeps the modules even if they have state. */
  fresh?: 'all' | 'modules' | 'no';
  fuel?: number;
  patience?: number;
  provide?(key: string): Value;
  beforeStep?(step: Step, receiver: unknown): void;
  misses?: Miss[];
}

function defaultFor(key: string): Value {
  if (key === 'clock') return { kind: 'built-in', type: 'Date', items: [literal(DEFAULT_TIME)] };
  if (key === 'random') return arrayOf([literal(0.5)]);
  return key.startsWith('env:') ? literal(undefined) : { kind: 'fake', id: -Number(key.slice(5)) - 1, replies: [] };
}

/** Runs programs against the loaded code, and counts the work done. */
export class Lab {
  /** What one run does can change the next, so each needs modules of its own. */
  stateful = false;
  /** In runs, with long ones and reloads counted as several. Decisions rest on this and not on the time. */
  work = 0;
  reloadWork = 0;
  /** How long a promise may take that waits for real work, such as hashing. */
  patience = 0;
  /** When versions are compared, a new crash is the very thing to find. */
  pinsAccidents = false;
  /** Mutants in code that runs while a module loads. */
  readonly loadTimeMutants = new Set<number>();
  readonly #modules = new Map<Variant, Modules>();
  readonly #privateNames: ReadonlySet<string>;

  constructor(readonly setup: Setup) {
    this.#privateNames = new Set(setup.privateNames);
    trace.counts = new Uint32Array(setup.goals.length);
    if (setup.loopback) this.patience = 2000;
  }

  /** Whether more than this share of the time that was left at `since` has passed. */
  isLate(share = 1, since = 0): boolean {
    return now() > since + (this.setup.deadline - since) * share;
  }

  isPublic = (owner: object, key: string): boolean => {
    if (this.#privateNames.has(key) || /^[_$]|_$/.test(key)) return false;
    return key.length > 1 || Object.keys(owner).every((other) => other.length > 1 || SHORT_NAMES.test(other));
  };

  /** The modules, with these files loaded. Throws what loading throws. */
  async load(files: Iterable<string>, variant: Variant = 'traced', fresh = false): Promise<Modules> {
    let modules = fresh ? undefined : this.#modules.get(variant);
    const sizeBefore = modules?.size ?? 0;
    startTrace(LOADING_FUEL);
    guard.breach = undefined;
    mutation.reach = (id): void => void this.loadTimeMutants.add(id);
    if (!modules) {
      modules = new Modules(this.setup, variant, interceptor(this.setup.stubs));
      this.#modules.set(variant, modules);
      patchMethods(this.setup.stubs, modules);
    }
    try {
      for (const file of files) modules.file(file);
      if (modules.pending.length > 0) {
        const limit = new Promise((resolve) => real.setTimeout(resolve, 2000));
        await Promise.race([Promise.all(modules.pending.splice(0)), limit]);
      }
      return modules;
    } finally {
      const cost = modules.size - sizeBefore + (LOADING_FUEL - trace.fuel) / 400;
      [this.work, this.reloadWork] = [this.work + cost, this.reloadWork + cost];
      resetClock();
    }
  }

  /** Undefined if the program's modules do not load. */
  async run(program: Program, trial: Trial = {}): Promise<Run | undefined> {
    const { mutant } = trial;
    const variant = trial.variant ?? (mutant !== undefined || trial.reached ? 'mutants' : 'traced');
    const atLoad = mutant !== undefined && this.loadTimeMutants.has(mutant);
    const fresh = trial.fresh ?? (this.stateful || atLoad ? 'all' : 'no');
    const files = new Set<string>();
    visitProgram(program, (value) => {
      if (value.kind === 'export') files.add(value.file);
    });
    if (!trial.beforeStep) announce(mutant !== undefined && this.setup.careful ? `mutant:${mutant}` : undefined);
    if (fresh === 'all') repairOtherPrototypes();
    mutation.mutant = mutant;
    try {
      const modules = await this.load(files, variant, fresh !== 'no');
      mutation.reach = trial.reached && ((id): void => void trial.reached?.add(id));
      const run = await execute(program, {
        modules,
        fuel: trial.fuel ?? AMPLE_FUEL,
        patience: trial.patience ?? this.patience,
        provide: trial.provide ?? defaultFor,
        beforeStep: trial.beforeStep,
        context: trial.observe
          ? { root: this.setup.root, isPublic: this.isPublic, whole: this.setup.harnessed }
          : undefined,
        misses: trial.misses,
        pinsAccidents: this.pinsAccidents && variant === 'traced',
      });
      this.work += 1 + run.fuelUsed / 1000 + (run.waited ? 20 : 0);
      return run;
    } catch {
      return undefined;
    } finally {
      mutation.mutant = undefined;
      if (atLoad) this.#modules.delete(variant);
    }
  }
}
