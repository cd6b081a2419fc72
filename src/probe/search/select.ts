// From all that the search found, picks few and small tests that reach every goal and kill every mutant they can.

import type { Program } from '../../domain/search/program.js';
import type { Setup } from '../../domain/search/protocol.js';
import type { Specimen } from './archive.js';
import { hugBoundaries } from './boundaries.js';
import { now } from './channel.js';
import { says } from './compare.js';
import { isDegenerate } from './cost.js';
import type { Hunter, Quarry } from './hunt.js';
import type { Chosen, Examined, Judge } from './judge.js';
import type { Search } from './search.js';
import { shrink } from './shrink.js';

/** Programs to try for each surviving mutant of a function, and for a function at most. */
const HUNT = { each: 60, most: 400, few: 4000 };

/** Whether a test asserts something that a function with an empty body would not also do. */
function isTelling({ observation: { outcomes, calls, changed }, run }: Examined, { functions, goals }: Setup): boolean {
  const { value, error } = outcomes.at(-1) ?? {};
  const entered = goals[run.goals[run.marks.at(-1) ?? 0] ?? -1]?.owner;
  const isAnswer =
    says(value) && (value?.kind !== 'literal' || value.value !== undefined || !!functions[entered ?? -1]?.answers);
  return isAnswer || error !== undefined || changed.length > 0 || calls.some(({ count }) => count > 0);
}

export class Selection {
  readonly chosen: Chosen[] = [];
  readonly #covered = new Set<number>();
  readonly #alive: Map<number, Quarry>;

  constructor(
    private readonly search: Search,
    private readonly judge: Judge,
    private readonly hunter: Hunter,
  ) {
    const { mutants, banned } = search.lab.setup;
    this.#alive = new Map(
      mutants.filter(({ id }) => !banned.includes(`mutant:${id}`)).map((quarry) => [quarry.id, quarry]),
    );
  }

  async run(): Promise<Chosen[]> {
    const { archive, lab } = this.search;
    const began = now();
    const held = lab.setup.goals.flatMap(({ wanted, owner }, goal) => {
      const specimen = wanted ? archive.forGoal(goal) : undefined;
      return specimen ? [{ goal, owner, specimen }] : [];
    });
    held.sort((one, other) => one.specimen.cost - other.specimen.cost);
    const cover = async (accepts: (test: Examined) => boolean): Promise<void> => {
      for (const { goal, owner, specimen } of held) {
        if (this.#covered.has(goal)) continue;
        const test = await this.hunter.testOf(specimen);
        if (test?.run.goals.includes(goal) && accepts(test))
          await this.#choose(test, owner, { inHaste: lab.isLate(0.55, began) });
      }
    };
    // A test that can only say that nothing was returned is the last resort.
    await cover((test) => isTelling(test, lab.setup));
    const survivors = new Map<number, Set<Specimen>>();
    for (const quarry of this.#alive.values()) {
      if (lab.isLate(0.85, began)) break;
      if (await this.#creditAtLoad(quarry.id, this.chosen)) continue;
      const { killer, near } = await this.hunter.amongKnown(quarry);
      if (killer) await this.#choose(killer, quarry.owner, { prey: quarry.id });
      else survivors.set(quarry.owner, new Set([...(survivors.get(quarry.owner) ?? []), ...near]));
    }
    await this.#hunt(survivors, began);
    await cover(() => true);
    await this.#dropRedundant(began);
    if (!lab.isLate()) await hugBoundaries(this.chosen, this.hunter);
    return this.chosen;
  }

  /** Any test may catch a mutant in a module's own code, so those already chosen get the first try. */
  async #creditAtLoad(id: number, chosen: readonly Chosen[]): Promise<boolean> {
    if (!this.search.lab.loadTimeMutants.has(id)) return false;
    for (const { test, kills } of chosen.slice(0, 60)) {
      if (!(await this.judge.kills(test, id))) continue;
      kills.push(id);
      return this.#alive.delete(id);
    }
    return false;
  }

  /** Goes round the functions in turn, so that each has had its share if time runs out. */
  async #hunt(survivors: ReadonlyMap<number, ReadonlySet<Specimen>>, began: number): Promise<void> {
    const { lab } = this.search;
    const scale = lab.setup.effort * Math.max(1, HUNT.few / HUNT.most / Math.max(survivors.size, 1));
    for (let round = 0; round < HUNT.most * scale; round += 20) {
      for (const [owner, specimens] of survivors) {
        const near = [...specimens];
        for (let attempt = 0; attempt < 20 && near.length > 0; attempt++) {
          const quarries = [...this.#alive.values()].filter((quarry) => quarry.owner === owner);
          if (lab.isLate(0.85, began)) return;
          if (round >= quarries.length * HUNT.each * scale) break;
          const found = await this.hunter.nearby(quarries, near);
          if (!found || (await this.#creditAtLoad(found.id, this.chosen.toReversed()))) continue;
          if (found.killer.cost < (near[0]?.cost ?? 0) + 60)
            await this.#choose(found.killer, owner, { prey: found.id });
        }
      }
    }
  }

  async #killsOf(test: Examined, prey: number | undefined): Promise<number[]> {
    const reached = await this.hunter.reachOf(test);
    const kills: number[] = [];
    for (const quarry of this.#alive.values()) {
      const isInPlay = reached.has(quarry.id) || quarry.id === prey;
      if (isInPlay && (await this.judge.kills(test, quarry.id))) kills.push(quarry.id);
    }
    return kills;
  }

  async #choose(
    start: Examined,
    owner: number,
    { inHaste, prey }: { inHaste?: boolean; prey?: number },
  ): Promise<void> {
    const { goals } = this.search.lab.setup;
    const gainsOf = (test: Examined): number[] =>
      [...new Set(test.run.goals)].filter((goal) => goals[goal]?.wanted && !this.#covered.has(goal));
    const [gains, kills] = [gainsOf(start), inHaste ? [] : await this.#killsOf(start, prey)];
    if (gains.length + kills.length === 0) return;
    // A test keeps to its own function. What it happens to do for others is left to tests of theirs.
    const ownGains = gains.filter((goal) => goals[goal]?.owner === owner);
    const ownKills = kills.filter((id) => this.#alive.get(id)?.owner === owner);
    const keeps = ownGains.length + ownKills.length > 0 ? ([ownGains, ownKills] as const) : ([gains, kills] as const);
    const mustTell = isTelling(start, this.search.lab.setup);
    const check = async (program: Program): Promise<Examined | undefined> => {
      const smaller = await this.hunter.stillDoes(program, ...keeps);
      return smaller && (!mustTell || isTelling(smaller, this.search.lab.setup)) ? smaller : undefined;
    };
    const test = await shrink(
      start,
      this.search.generator,
      check,
      inHaste ? (this.search.lab.isLate() ? 0.02 : 0.08) : Math.min(this.search.lab.setup.effort * 3, 1),
    );
    const chosen = {
      test,
      owner,
      gains: gainsOf(test),
      kills: test === start || inHaste ? kills : await this.#killsOf(test, prey),
    };
    for (const goal of chosen.gains) this.#covered.add(goal);
    for (const id of chosen.kills) this.#alive.delete(id);
    this.chosen.push(chosen);
  }

  /** Drops a test if later ones happen to do all that it was chosen for, and hands them its duties. */
  async #dropRedundant(began: number): Promise<void> {
    const { lab } = this.search;
    for (const candidate of this.chosen.toReversed()) {
      const others = this.chosen.filter((other) => other !== candidate);
      if (this.#isPlainest(candidate) || lab.isLate(0.95, began)) continue;
      const heirs = candidate.gains.map((goal) => others.find(({ test }) => test.run.goals.includes(goal)));
      const killers: Chosen[] = [];
      for (const id of heirs.every(Boolean) ? candidate.kills : []) {
        const killer = await this.#killerAmong(others, id);
        if (!killer) break;
        killers.push(killer);
      }
      if (!heirs.every(Boolean) || killers.length < candidate.kills.length) continue;
      for (const [index, goal] of candidate.gains.entries()) heirs[index]?.gains.push(goal);
      for (const [index, id] of candidate.kills.entries()) killers[index]?.kills.push(id);
      this.chosen.splice(this.chosen.indexOf(candidate), 1);
    }
  }

  /** A function's first test is its plainest use, which a reader wants to see, unless it is long and another shows as much. */
  #isPlainest(candidate: Chosen): boolean {
    const [first, ...others] = this.chosen.filter(({ owner }) => owner === candidate.owner);
    const pathOf = ({ test }: Chosen): string => String([...new Set(test.run.goals)].sort());
    const { program, cost } = candidate.test;
    if (first !== candidate || candidate.kills.length < 2 || isDegenerate(program)) return false;
    const isOneLine = program.steps.length === 1 && program.steps[0]?.args.every(({ kind }) => kind === 'literal');
    return isOneLine || !others.some((other) => pathOf(other) === pathOf(candidate) && other.test.cost < cost * 2);
  }

  async #killerAmong(tests: readonly Chosen[], id: number): Promise<Chosen | undefined> {
    for (const chosen of tests) {
      if ((await this.hunter.reachOf(chosen.test)).has(id) && (await this.judge.kills(chosen.test, id))) return chosen;
    }
    return undefined;
  }
}
