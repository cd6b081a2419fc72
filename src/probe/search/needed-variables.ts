// A test sets each environment variable that it depends on, and no other.
import type { Entry, FoundTest } from '../../domain/search/program.js';
import { holds } from './compare.js';
import type { Lab } from './lab.js';
import { isUndefined, literal } from './values.js';
import { isLoadKey, variables } from './variables.js';

/** Whether a variable that only a package reads makes a difference to the test. */
async function matters([key, value]: Entry, { program, observation }: FoundTest, lab: Lab): Promise<boolean> {
  const flipped: Entry = [key, literal(isUndefined(value) ? 'true' : undefined)];
  const world = program.world.map((entry) => (entry[0] === key ? flipped : entry));
  const run = await lab.run({ ...program, world }, { observe: true });
  return !run || run.flaw !== undefined || !holds(observation, run.observation);
}

export async function withItsVariables(finding: FoundTest, lab: Lab): Promise<FoundTest> {
  const isOwn = (key: string): boolean => lab.setup.env.some(({ name }) => key === `env:${name}` || name === '*');
  const world: Entry[] = [];
  for (const entry of finding.program.world) {
    const [key, value] = entry;
    if (isLoadKey(key) && isUndefined(value)) continue;
    if (!key.startsWith('env:') || isOwn(key) || (await matters(entry, finding, lab))) world.push(entry);
  }
  world.push(...variables.required.filter(([key]) => !world.some(([other]) => other === key)));
  const needsOwnModules = world.some(([key]) => isLoadKey(key));
  return { ...finding, program: { ...finding.program, world }, ...(needsOwnModules && { isolated: true }) };
}
