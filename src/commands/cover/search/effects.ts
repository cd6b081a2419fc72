// Says what a call did besides returning: the calls that it made, and the state that it left.
import type { FoundTest, Observation } from '../../../domain/search/program.js';
import { says } from '../../../probe/search/compare.js';
import type { Script } from '../../../search/writing/script.js';
import { brief, kindOf } from './value-words.js';

/** The asserted calls that the test's own step caused, and not its set-up. */
const causedBy = ({ observation, focus }: FoundTest): Observation['calls'] =>
  observation.calls.filter(({ count, lastAt = focus }) => count > 0 && lastAt >= focus);

function statusOf({ finding, labels }: Script): number | undefined {
  const isSetter = ({ fake }: { fake: number }): boolean =>
    /^(status|sendStatus|code|writeHead)$/.test(labels.get(fake) ?? '');
  const [status] = causedBy(finding).find(isSetter)?.args[0] ?? [];
  return status?.kind === 'literal' && typeof status.value === 'number' ? status.value : undefined;
}

/** A handler's `return next()` or `return res.status(401)` only ends it. */
export function handlesRequest(script: Script): boolean {
  const { finding, labels, subject } = script;
  const takesNext = subject.functions[finding.callee ?? -1]?.parameters.at(-1)?.name === 'next';
  const callsNext = takesNext === true && causedBy(finding).some(({ fake }) => labels.get(fake) === 'next');
  return callsNext || statusOf(script) !== undefined;
}

/** Of the calls that a test asserts, the one that says most: a status, else a command before a question. */
function callOf(script: Script): string {
  const { finding, labels } = script;
  const made = causedBy(finding);
  const status = statusOf(script);
  if (status !== undefined) return `responds ${status}`;
  const commands = made.filter(({ fake }) => !/^(get|find|has|is|read|load|exists)/.test(labels.get(fake) ?? ''));
  const { fake = 0, args: [args = []] = [] } = commands[0] ?? made[0] ?? {};
  const isFailure = args[0]?.kind === 'partial' && args[0].className?.endsWith('Error');
  // A callback's first argument is null when all went well.
  const told = args.filter((each, at) => at > 0 || each.kind !== 'literal' || each.value !== null).map(brief);
  const what = isFailure ? 'an error' : told.length === 1 && (told[0] ?? '').length <= 24 ? told[0] : undefined;
  return `calls ${labels.get(fake) ?? 'the callback'}${what ? ` with ${what}` : ''}`;
}

export function effectOf(script: Script): string | undefined {
  const { finding, labels, subject } = script;
  const { program, observation, focus } = finding;
  const later = observation.outcomes.findLastIndex(({ value }, at) => at > focus && says(value));
  const [observer, seen] = [program.steps[later]?.member, observation.outcomes[later]?.value];
  if (causedBy(finding).length > 0) return callOf(script);
  if (seen && observer === undefined) return `gives a function that returns ${brief(seen) ?? kindOf(seen, undefined)}`;
  if (observer && seen) {
    const state =
      observer === '@@iterator' ? 'its items' : observer.replace(/^get(.)/, (_, first: string) => first.toLowerCase());
    const asked = program.steps[later]?.args.map(brief) ?? [];
    if (asked.length > 0) return `makes ${observer}(${asked.join(', ')}) return ${brief(seen) ?? 'it'}`;
    return brief(seen) ? `leaves ${state} as ${brief(seen)}` : `updates ${state}`;
  }
  const [change] = observation.changed;
  if (change)
    return `changes ${subject.functions[finding.callee ?? -1]?.parameters[change.index]?.name ?? 'its argument'} in place`;
  const [idle] = observation.calls;
  return idle && `does not call ${labels.get(idle.fake) ?? 'the callback'}${idle.count > 0 ? ' again' : ''}`;
}
