import type { Import } from '../../../../domain/candidate.js';
import type { Stage } from '../../../../domain/search/scene.js';
import { expectedError } from '../../../../search/writing/errors.js';
import { quote } from '../../../../test-code/style/code.js';
import { sentence } from '../../search/value-words.js';
import type { Take, Title } from '../take.js';
import type { ReactSubject } from './find-subjects.js';
import type { Habits, Mounting } from './habits.js';

/** How the harness played a component or a hook, which its tests must repeat. */
export interface Plan {
  subject: ReactSubject;
  entry: Import;
  mounting: Mounting;
  habits: Habits;
  stage: Stage;
}

/** Opens a test. Returns whether it runs on a fake clock, under which Testing Library cannot wait. */
export function arrange(take: Take, { entry, mounting, habits }: Plan): boolean {
  const { script } = take;
  script.imports.push(...habits.imports, ...Object.values(mounting));
  script.preamble.push(...habits.preamble);
  // The harness starts each test with empty storage.
  for (const storage of new Set(take.setting.source.text.match(/\b(local|session)Storage\b/g)))
    script.preamble.push(`${script.style.conventions.words.afterEach}(() => { ${storage}.clear(); });`);
  script.arrangeWorld();
  take.bind(entry);
  const { observation, program } = script.finding;
  return observation.usesTimers || program.world.some(([key]) => key === 'clock');
}

export function waitCode({ script }: Take, milliseconds: number): string {
  return `await act(async () => { ${script.style.doubles.advanceClock(milliseconds)} });`;
}

/** Puts the first check in `waitFor`. By the time that it returns, the rest hold too. */
export function awaiting(take: Take, checks: readonly string[], hasClock: boolean): string[] {
  const [first, ...rest] = checks;
  if (!first) return [];
  return hasClock ? [waitCode(take, 0), ...checks] : [`await waitFor(() => ${first.replace(/;$/, '')});`, ...rest];
}

/** For code that refuses to render. */
export function writeThrow(take: Take, rendering: string): Title | undefined {
  const { script, outcome } = take;
  if (!outcome.error?.message) return undefined;
  script.lines.push(...script.style.assert.throws(rendering, expectedError(script, outcome.error)));
  take.assertsAll();
  return { name: sentence('throws', take.when ?? quote(outcome.error.message.slice(0, 60))), scenario: 'error' };
}
