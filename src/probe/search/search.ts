import type { Program } from '../../domain/search/program.js';
import { Archive, type Specimen } from './archive.js';
import type { Miss } from './build.js';
import { Catalog } from './catalog.js';
import { ask, now, send } from './channel.js';
import { Draft } from './draft.js';
import type { Run } from './execute.js';
import { attach } from './fields.js';
import { Generator } from './generate.js';
import { seedInverses } from './inverses.js';
import type { Lab } from './lab.js';
import { Mutator } from './mutate.js';
import { Random } from './random.js';
import type { Route } from './route.js';
import { LEAN_FUEL, Scout } from './scout.js';
import { solve } from './solve.js';
import { tableKeys } from './tables.js';
import { trace } from './trace.js';
import { copyProgram, freshIds, slotsOf } from './values.js';
import { loadKeyOf, variables } from './variables.js';
import { learnText, learnVocabulary } from './vocabulary.js';

/** What is found with less work than this is found again sooner than it is saved. */
const WORTH_SAVING = 3000;
const LONGEST_PROGRAM = 60;
/** How much work may pass without a new goal, at least and for each open one, and at most. */
const STALE = { least: 4000, perGoal: 1500, most: 45_000 };

/** Looks for programs that reach the wanted goals. */
export class Search {
  readonly catalog: Catalog;
  readonly archive: Archive;
  readonly random: Random;
  readonly generator: Generator;
  readonly mutator: Mutator;
  readonly scout: Scout;
  #lastGain = 0;
  #rounds = 0;
  #watcher: ((specimen: Specimen, run: Run) => void) | undefined;
  readonly #sampled = new Set<string>();

  constructor(readonly lab: Lab) {
    const { setup } = lab;
    learnVocabulary(setup);
    this.random = new Random(setup.seed);
    this.catalog = new Catalog(lab);
    this.archive = new Archive(setup);
    this.generator = new Generator(setup, this.catalog, this.random);
    this.scout = new Scout(lab, this.catalog, this.generator);
    this.mutator = new Mutator(setup, this.catalog, this.generator, this.random);
  }

  /** Searches until nothing is left, nothing new comes, or this share of the time is gone. */
  async explore(timeShare: number): Promise<void> {
    const { lab, archive } = this;
    const began = now();
    for (const seed of lab.setup.seeds) await this.#restore(seed);
    if (lab.setup.task.kind === 'write-tests') await seedInverses(this);
    while (!lab.isLate(timeShare, began) && this.catalog.routes.size > 0) {
      const stale = lab.work - this.#lastGain;
      const limit =
        archive.open.size === 0
          ? 1500 + 60 * this.catalog.routes.size
          : STALE.least + STALE.perGoal * archive.open.size;
      if (stale > Math.min(limit, STALE.most) * lab.setup.effort && !this.untried()) break;
      await this.round();
    }
  }

  /** Shows every run, with its results, to a watcher that itself deals with the state that runs leave behind. */
  watch(watcher: (specimen: Specimen, run: Run) => void): void {
    this.#watcher = watcher;
    this.scout.observes = true;
  }

  /** Takes up a program that an earlier process found. */
  async #restore(program: Program): Promise<void> {
    const draft = new Draft({ program, tags: new Map() });
    if (!(await this.scout.run(draft))) return;
    for (const step of draft.program.steps) {
      const parameters = this.catalog.routeOf(step, draft.tags)?.parameters ?? [];
      for (const [index, argument] of step.args.entries()) attach(argument, parameters[index] ?? parameters.at(-1));
    }
    for (const [key, value] of draft.program.world) attach(value, this.generator.fieldOfSetting(key));
    await this.attempt(new Draft({ program: copyProgram(draft.program, freshIds()), tags: new Map() }), true);
  }

  untried(): Route | undefined {
    for (const route of this.catalog.routes.values()) {
      const examples = route.relevant ? (this.lab.setup.functions[route.callee ?? -1]?.examples.length ?? 0) : 0;
      if (route.tries < 3 + examples) return route;
    }
    return undefined;
  }

  #samplePatterns(): void {
    const { string: texts } = this.generator.scalars.constants;
    texts.push(...[...tableKeys].filter((key) => !texts.includes(key)));
    for (const [source, { flags }] of trace.patterns) {
      if (this.#sampled.has(source) || source.length > 5000) continue;
      this.#sampled.add(source);
      const samples = ask<string[]>({ kind: 'samples', source, flags });
      this.generator.scalars.constants.string.push(...samples);
      for (const sample of samples) learnText(sample);
    }
  }

  /** Tries one or a few programs. */
  async round(): Promise<void> {
    if (this.#rounds++ % 50 === 0) this.#samplePatterns();
    const { random, archive, lab } = this;
    const roll = random.next();
    const untried = this.untried();
    if (untried || roll < 0.12) {
      const routes = [...this.catalog.routes.values()];
      return this.#callAfresh(
        untried ?? random.weighted(routes, (route) => (route.relevant ? 5 : 1) / (1 + route.tries / 200)),
      );
    }
    if (roll < 0.3) {
      for (let draw = 0; draw < 8; draw++) {
        const id = random.below(lab.setup.comparisons.length);
        if (!lab.setup.comparisons[id]?.wanted && draw < 6) continue;
        const specimen = archive.unsolved(id, (all) => random.pickEarly(all));
        const known = specimen?.comparisons.get(id);
        if (specimen && known) return solve(specimen, id, known, random, (draft) => this.attempt(draft));
      }
    }
    const goal =
      archive.open.size > 0 && roll < 0.9 ? random.pick([...archive.open]) : random.below(lab.setup.goals.length);
    return this.#pursue(lab.setup.goals[goal]?.owner ?? -1);
  }

  /** Works on one function: calls it anew, or varies a program that reaches it or one of its callers. */
  async #pursue(owner: number): Promise<void> {
    const { random, lab } = this;
    let [aim, parent] = [owner, undefined as Specimen | undefined];
    for (let hops = 0; hops < 4 && !parent; hops++) {
      parent = this.archive.pickIn(aim, (features) => random.pickEarly(features));
      const routes = random.chance(parent ? 0.25 : 0.7)
        ? [...this.catalog.routes.values()].filter(({ callee }) => callee === aim)
        : [];
      if (routes.length > 0) return this.#callAfresh(random.pick(routes));
      const signature = lab.setup.functions[aim];
      if (!parent)
        aim = random.pick([
          ...(signature?.callers ?? []),
          signature?.parent ?? random.below(lab.setup.functions.length),
        ]);
    }
    if (!parent) return this.#callAfresh(random.pick([...this.catalog.routes.values()]));
    for (let child = 0; child < 4; child++) await this.attempt(await this.vary(parent, owner));
  }

  /** A program near `parent`, made for the function `aim`. */
  async vary(parent: Pick<Specimen, 'program' | 'tags'>, aim: number): Promise<Draft> {
    const draft = new Draft(parent);
    draft.aim = aim;
    if (this.#varyLoading(draft)) return draft;
    if (this.random.chance(0.12) && slotsOf(draft.program).some(({ value }) => value.kind === 'object')) {
      const misses: Miss[] = [];
      await this.lab.run(
        { ...draft.program, world: [...draft.program.world] },
        { misses, fuel: LEAN_FUEL, patience: 0 },
      );
      if (this.mutator.supply(misses, draft)) return draft;
    }
    this.mutator.mutate(draft);
    return draft;
  }

  /** Now and then, sets a variable that the code reads while it loads. Each time costs a new copy of the modules. */
  #varyLoading(draft: Draft): boolean {
    const { random, lab, generator } = this;
    if (this.#watcher) return false;
    if (variables.readAtLoad.size === 0 || lab.reloadWork > 2000 + lab.work / 3 || !random.chance(0.03)) return false;
    const key = loadKeyOf(random.pick([...variables.readAtLoad]));
    const field = generator.fieldOfSetting(key);
    if (!field) return false;
    const others = draft.program.world.filter(([other]) => other !== key);
    draft.program.world = [...others, [key, generator.value(field, draft, 0)]];
    return true;
  }

  async #callAfresh(route: Route): Promise<void> {
    const draft = new Draft();
    this.generator.plain = route.tries === 0;
    route.tries++;
    const isMade = this.generator.call(route, draft, undefined, route.tries - 2);
    if (isMade && route.tries > 3 && route.yields && this.random.chance(0.4)) this.mutator.extend(draft);
    if (isMade) await this.attempt(draft);
    this.generator.plain = false;
  }

  /** Runs a draft, and keeps it if it does something new. */
  async attempt(draft: Draft, isSeed = false): Promise<Run | undefined> {
    const { lab, archive } = this;
    if (draft.program.steps.length > LONGEST_PROGRAM) return undefined;
    let found = await this.scout.run(draft);
    let worth = found && archive.worthOf(found.specimen, found.run);
    if (found && worth === 'new' && !lab.stateful && !this.#watcher && lab.reloadWork < 2000 + lab.work / 3) {
      // What is new may be owed to state that earlier runs left behind.
      const again = await this.scout.run(draft, 'all');
      if (again && String(again.run.goals) !== String(found.run.goals) && lab.reloadWork < 2000 + lab.work / 3)
        lab.stateful = true;
      [found, worth] = [again, again && archive.worthOf(again.specimen, again.run)];
    }
    if (!found) return undefined;
    const { specimen, run } = found;
    this.#watcher?.(specimen, run);
    if (worth && archive.add(specimen, run)) {
      this.#lastGain = lab.work;
      if (!isSeed && lab.work > WORTH_SAVING) send({ kind: 'progress', program: specimen.program });
    }
    if (!run.flaw) this.scout.noteMakers(specimen, run, worth !== undefined);
    const mayWait = run.unfinished && !run.threw && !run.flaw && draft.program.steps.at(-1)?.action !== 'wait';
    if (mayWait && !lab.setup.loopback && (worth || this.random.chance(0.3))) {
      const longer = new Draft(specimen);
      this.mutator.wait(longer, run.observation.usesTimers ? (run.due ?? this.random.pick([1000, 100, 60_000])) : 0);
      await this.attempt(longer);
    }
    return run;
  }
}
