// Keeps the best program for each way in which the versions differ, and picks those that are worth cutting down.
import type { ProgramStep } from '../../../domain/search/program.js';
import { type Mark, ODD, type Symptom, type VersionDifference } from '../../../domain/search/versions.js';
import type { Random } from '../random.js';
import { type Corpus, pathOf } from './corpus.js';
import type { Pair } from './pairing.js';
import { severityOf } from './symptom.js';
import type { WrittenValues } from './written.js';

const MOST_KEPT = 1500;

export interface Witness {
  pair: Pair;
  symptom: Symptom;
  origin: VersionDifference['origin'];
}

/** It could be a regression, as opposed to a fix or a feature. */
export function isAlarming({ pair, symptom }: Witness): boolean {
  return pair.newWord === undefined && (severityOf(symptom) > severityOf('acts') || symptom === 'accepts');
}

/** The class and the first word of what the head threw. The rest of a message may quote the input. */
export function errorKindOf({ after }: Pair): string {
  const error = after.observation.outcomes.at(-1)?.error;
  return error ? `${error.type} ${/[a-z]+/i.exec(error.message ?? '')?.[0]}` : '';
}

function priorityOf(witness: Witness): number {
  const { pair, symptom, origin } = witness;
  const isBelievable = pair.oddness < ODD;
  const tier = Number(isAlarming(witness)) + Number(isBelievable) * 1.5 + Number(origin !== 'invented');
  return tier * 100 + severityOf(symptom) - pair.cost;
}

export class Witnesses {
  readonly #best = new Map<string, Witness>();
  readonly #alarming: string[] = [];

  constructor(
    private readonly corpus: Corpus,
    private readonly written: WrittenValues,
    private readonly random: Random,
  ) {}

  /** The changed goals that a program reaches, the likeliest cause of a difference first. */
  causesOf({ marks }: Pair): Mark[] {
    return marks.toSorted((one, other) => this.corpus.shareAt(other) - this.corpus.shareAt(one));
  }

  /** Whether `add` would keep it. */
  wants(pair: Pair): boolean {
    const witness = this.#witnessOf(pair);
    if (!witness) return false;
    const held = this.#best.get(this.#keyOf(witness));
    return held ? pair.cost < held.pair.cost : this.#best.size < MOST_KEPT;
  }

  /** Returns whether no program has differed in this way before. */
  add(pair: Pair): boolean {
    const witness = this.#witnessOf(pair);
    if (!witness || !this.wants(pair)) return false;
    const key = this.#keyOf(witness);
    const isNew = !this.#best.has(key);
    this.#best.set(key, witness);
    if (isNew && isAlarming(witness)) this.#alarming.push(key);
    return isNew;
  }

  /** One to vary, since a more ordinary input may lie next to it. */
  pick(): Pair | undefined {
    return this.#best.get(this.random.pick(this.#alarming))?.pair;
  }

  /** The best of each cause and symptom come first, then the second best, and so on. */
  ranked(): Witness[] {
    const seen = new Map<string, number>();
    const inOrder = [...this.#best.values()].sort((one, other) => priorityOf(other) - priorityOf(one));
    const scored = inOrder.map((witness) => {
      const { pair, symptom, origin } = witness;
      const group = [this.causesOf(pair)[0], symptom, errorKindOf(pair), origin === 'shown', pair.newWord].join();
      const repeats = seen.get(group) ?? 0;
      seen.set(group, repeats + 1);
      return { witness, score: priorityOf(witness) - repeats * 90 };
    });
    return scored.sort((one, other) => other.score - one.score).map(({ witness }) => witness);
  }

  #witnessOf(pair: Pair): Witness | undefined {
    if (!pair.contrast) return undefined;
    const origin = this.written.originOf(pair.program.steps.at(-1) as ProgramStep, pair.route);
    return { pair, symptom: pair.contrast.symptom, origin };
  }

  #keyOf({ pair, symptom, origin }: Witness): string {
    if (pair.newWord !== undefined) return `${pair.route.key} ${pair.newWord}`;
    return [pair.route.key, symptom, errorKindOf(pair), origin, pathOf(pair), pair.program.steps.length > 1].join();
  }
}
