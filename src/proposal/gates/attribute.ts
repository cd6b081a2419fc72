import type { PlacedTest, Rejection } from '../../domain/candidate.js';
import type { Effect, FileResult } from '../../domain/test-results.js';
import { firstLines } from '../../domain/words.js';
import { parseDiagnostics } from './diagnostics.js';

const DOINGS: Readonly<Record<Effect['kind'], string>> = { write: 'writes', spawn: 'starts', socket: 'connects to' };

const describeEffect = ({ kind, target }: Effect): string => `It ${DOINGS[kind]} ${target}, with no stub.`;

/** Finds the placed test that a result's name belongs to. */
function ownerFinder(tests: readonly PlacedTest[]): (name: string) => PlacedTest | undefined {
  const exact = new Map(tests.map((test) => [test.name, test]));
  const tables = tests
    .filter(({ candidate }) => /^(for\b|\w+\.each\b)/.test(candidate.code))
    .map((test) => ({ test, parts: test.name.replaceAll('%%', '%').split(/\$[\w.]+|%[sdifjop#]/) }))
    // The name with the most fixed text is the most exact.
    .sort((a, b) => b.parts.join('').length - a.parts.join('').length);
  return (name) => exact.get(name) ?? tables.find(({ parts }) => fits(name, parts))?.test;
}

function fits(name: string, parts: readonly string[]): boolean {
  let at = 0;
  for (const part of parts) {
    const found = name.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return name.startsWith(parts[0] ?? '') && name.endsWith(parts.at(-1) ?? '');
}

export interface Attribution {
  rejections: Rejection[];
  /** What went wrong and belongs to no new test, by a key that is the same in every run. */
  strays: Map<string, Pick<Rejection, 'gate' | 'reason'>>;
}

/** Sorts one file's result into the faults of single new tests, and the rest. */
export function attribute(result: FileResult, tests: readonly PlacedTest[]): Attribution {
  const ownerOf = ownerFinder(tests);
  const rejections = new Map<PlacedTest, Rejection>();
  const strays: Attribution['strays'] = new Map();
  const blame = (name: string | undefined, key: string, fault: Pick<Rejection, 'gate' | 'reason'>): void => {
    const owner = name === undefined ? undefined : ownerOf(name);
    if (!owner) strays.set(key, fault);
    else if (!rejections.has(owner)) rejections.set(owner, { candidate: owner.candidate, ...fault });
  };
  for (const effect of result.trace.effects) {
    blame(effect.test, `${effect.kind} ${effect.test}`, { gate: 'contained', reason: describeEffect(effect) });
  }
  for (const { name, status, message } of result.tests) {
    if (status === 'failed')
      blame(name, name, { gate: 'passes', reason: firstLines(message) || `The run ended as ${result.end}.` });
  }
  // A runner that checks types fails the whole file, and says on which lines.
  const output = result.end === 'broken' ? result.tests.map(({ message }) => message).join('\n') : '';
  for (const { file, line = 0, message } of parseDiagnostics(output, '/', '')) {
    const owner = tests.find((test) => test.file.endsWith(file) && test.firstLine <= line && line <= test.lastLine);
    if (owner && message.startsWith('error TS'))
      rejections.set(owner, { candidate: owner.candidate, gate: 'typecheck', reason: message });
  }
  const ran = new Set(result.tests.filter(({ status }) => status !== 'skipped').map(({ name }) => ownerOf(name)));
  if (tests.some((test) => !ran.has(test)))
    strays.set('not run', { gate: 'passes', reason: 'The runner did not run it.' });
  return { rejections: [...rejections.values()], strays };
}
