// The errands that answer a question about the code, and write no test.
import { inspect, isDeepStrictEqual } from 'node:util';
import { compileFunction } from 'node:vm';
import type { Observation, Program } from '../../domain/search/program.js';
import type { Errand, RawEvaluation } from '../../domain/search/protocol.js';
import type { Specimen } from './archive.js';
import { announce, send } from './channel.js';
import { real } from './clock.js';
import { agreed, holds } from './compare.js';
import { guard } from './guards.js';
import type { Hunter } from './hunt.js';
import type { Examined, Judge } from './judge.js';
import type { Lab } from './lab.js';
import { exportOf, isEsm } from './loader.js';
import type { Search } from './search.js';
import { shrink } from './shrink.js';
import { snapshot } from './snapshot.js';
import { OUT_OF_FUEL, startTrace, trace } from './trace.js';

const ATTEMPTS = { perMutant: 400, perFunction: 500 };

export async function tellMutants(search: Search, judge: Judge, hunter: Hunter): Promise<void> {
  const { lab } = search;
  for (const quarry of lab.setup.mutants) {
    if (lab.isLate() || lab.setup.banned.includes(`mutant:${quarry.id}`)) continue;
    let { killer, near } = await hunter.amongKnown(quarry);
    for (let attempt = 0; !killer && near.length > 0 && attempt < ATTEMPTS.perMutant && !lab.isLate(); attempt++) {
      killer = (await hunter.nearby([quarry], near))?.killer;
    }
    if (!killer) continue;
    const test = await shrink(killer, search.generator, (program) => hunter.stillDoes(program, [], [quarry.id]));
    const after = await judge.underMutant(test, quarry.id);
    const difference = {
      program: test.program,
      before: test.observation,
      after,
      callee: quarry.owner,
      mutant: quarry.id,
    };
    send({ kind: 'difference', difference });
  }
}

export async function compareVersions(
  search: Search,
  judge: Judge,
  hunter: Hunter,
  onlyNewThrows: boolean,
): Promise<void> {
  const { lab, archive } = search;
  type Differing = Examined & { before: Observation };
  const differing = async (test: Examined | undefined): Promise<Differing | undefined> => {
    const earlier = async (): Promise<Observation | undefined> => {
      const run =
        test &&
        (await lab.run({ ...test.program, world: [...test.program.world] }, { variant: 'earlier', observe: true }));
      return run && !run.flaw ? run.observation : undefined;
    };
    if (onlyNewThrows && !test?.run.threw) return undefined;
    const first = await earlier();
    if (onlyNewThrows && first?.outcomes.some(({ error }) => error)) return undefined;
    if (!test || !first || (holds(first, test.observation) && holds(test.observation, first))) return undefined;
    const second = await earlier();
    const before = second && agreed(first, second);
    return before && !holds(before, test.observation) ? { ...test, before } : undefined;
  };
  const check = async (program: Program): Promise<Differing | undefined> => differing(await judge.examine(program));
  const changed = new Set(lab.setup.goals.flatMap(({ wanted, owner }) => (wanted ? [owner] : [])));
  const reaching = changed.size > 0 ? [...changed].flatMap((owner) => archive.specimens(owner)) : archive.specimens();
  const callees = new Set(reaching.map(({ callee }) => callee));
  for (const callee of callees) {
    if (lab.isLate()) return;
    const near: Specimen[] = archive.specimens().filter((specimen) => specimen.callee === callee);
    let found: Differing | undefined;
    for (const specimen of near) found ??= await differing(await hunter.testOf(specimen));
    for (let attempt = 0; !found && attempt < ATTEMPTS.perFunction && !lab.isLate(); attempt++) {
      const tried = await search.scout.run(await search.vary(search.random.pickEarly(near), callee ?? -1));
      const isFair = tried && !tried.run.flaw && tried.specimen.callee === callee;
      if (isFair) found = await differing(await hunter.testOf(tried.specimen));
    }
    if (!found) continue;
    const { program, before, observation } = await shrink(found, search.generator, check);
    send({ kind: 'difference', difference: { program, before, after: observation, callee } });
  }
}

type Example = Extract<Errand, { kind: 'evaluate' }>['examples'][number];

/** Equal but for the classes of objects and the last bits of fractions, which documentation leaves out. */
function isAlike(actual: unknown, expected: unknown): boolean {
  const plain = (value: unknown, depth: number): unknown => {
    if (typeof value === 'number') return Number(value.toPrecision(12)) + 0;
    if (typeof value !== 'object' || value === null || depth > 8) return value;
    if (Array.isArray(value)) return Array.from(value, (item) => plain(item, depth + 1));
    if (Object.prototype.toString.call(value) !== '[object Object]') return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item, depth + 1)]));
  };
  return isDeepStrictEqual(plain(actual, 0), plain(expected, 0));
}

async function evaluation(lab: Lab, { body, alias }: Example): Promise<Omit<RawEvaluation, 'functions'>> {
  const [file = ''] = lab.setup.entries;
  const exports = (await lab.load([file], 'traced', true)).file(file);
  const scope: Record<string, unknown> = { ...Object(exports) };
  const main = isEsm(exports) ? exportOf(exports, 'default') : exports;
  if (typeof main === 'function' && main.name) scope[main.name] ??= main;
  if (alias) scope[alias] ??= main ?? exports;
  const evaluate = compileFunction(`return (async () => {${body}\n})();`, [], { contextExtensions: [scope] });
  startTrace(5_000_000);
  try {
    const limit = new Promise((_, reject) => real.setTimeout(reject, 1500, OUT_OF_FUEL));
    const [value, ...expected] = (await Promise.race([evaluate(), limit])) as unknown[];
    if (guard.breach) return { kind: 'failed', message: `The code ${guard.breach}` };
    const written = snapshot(value, { results: new Map(), root: lab.setup.root, isPublic: lab.isPublic });
    const matches = expected.length > 0 ? isAlike(value, expected[0]) : undefined;
    return { kind: 'value', value: written, message: inspect(value, { breakLength: Infinity }).slice(0, 300), matches };
  } catch (error) {
    const isOurs = error === OUT_OF_FUEL || guard.breach !== undefined || trace.goals.length === 0;
    return {
      kind: isOurs || error instanceof ReferenceError ? 'failed' : 'threw',
      message: String(error).slice(0, 300),
    };
  }
}

export async function evaluateExamples(lab: Lab, examples: readonly Example[]): Promise<void> {
  const { goals, banned } = lab.setup;
  for (const [index, example] of examples.entries()) {
    if (banned.includes(`example:${index}`)) continue;
    announce(`example:${index}`);
    const result = await evaluation(lab, example).catch((error) => ({
      kind: 'failed' as const,
      message: String(error),
    }));
    const functions = trace.goals.flatMap((goal) => (goals[goal]?.entry ? [goals[goal].owner] : []));
    send({ kind: 'evaluation', index, evaluation: { ...result, functions } });
  }
}
