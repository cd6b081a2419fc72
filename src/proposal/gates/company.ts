import type { Candidate, Draft, Placement, Rejection } from '../../domain/candidate.js';
import type { Suite } from '../../domain/suite.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import { attribute } from './attribute.js';
import type { TestBench } from './test-bench.js';

interface Company {
  bench: TestBench;
  placement: Placement;
  before: Measurement;
}

/**
 * Where test files share a process, they share the modules' state. This runs a draft in the runner's own order, together
 * with the old files that load the same code, and returns the new tests that fail there or make an old one fail.
 */
export async function tryInCompany(draft: Draft, company: Company): Promise<Rejection[]> {
  const { before } = company;
  const rejections: Rejection[] = [];
  for (const suite of before.suites.filter((each) => before.listingOf(each).sharesProcess)) {
    const candidates = draft.tests
      .map(({ candidate }) => candidate)
      .filter(({ subject }) => before.suiteOf(subject) === suite);
    if (candidates.length > 0) rejections.push(...(await trySuite(suite, candidates, company)));
  }
  return rejections;
}

async function trySuite(
  suite: Suite,
  candidates: Candidate[],
  { bench, placement, before }: Company,
): Promise<Rejection[]> {
  const { testFiles } = before.listingOf(suite);
  const reached = new Set(candidates.flatMap(({ subject, reaches }) => [subject, ...reaches.map(({ file }) => file)]));
  const old = [...reached].flatMap((file) => before.testsReaching(file)).filter((file) => testFiles.includes(file));
  const run = async (some: Candidate[]): Promise<{ own: Rejection[]; broken: string[] }> => {
    const { files, tests } = await placement.place(some);
    const order = [...new Set([...old, ...files.keys()])].sort();
    const results = order.length > (some.length > 0 ? 1 : 0) ? await bench.run(suite, files, order, 'east') : [];
    const verdicts = results.map((result) =>
      attribute(
        result,
        tests.filter(({ file }) => file === result.file),
      ),
    );
    return {
      own: verdicts.flatMap(({ rejections }) => rejections),
      broken: verdicts.flatMap(({ strays }) => [...strays.keys()]),
    };
  };

  const { own, broken } = await run(candidates);
  if (own.length > 0)
    return own.map(({ candidate, reason }) => ({
      candidate,
      gate: 'stable',
      reason: `It fails after the suite's other files: ${reason}`,
    }));
  const anyway = new Set(broken.length > 0 ? (await run([])).broken : []);
  const victim = broken.find((name) => !anyway.has(name));
  if (victim === undefined) return [];
  // The shortest run of candidates that does the harm ends with the one to blame.
  let [harmless, harmful] = [0, candidates.length];
  while (harmful - harmless > 1) {
    const middle = (harmless + harmful) >> 1;
    if ((await run(candidates.slice(0, middle))).broken.includes(victim)) harmful = middle;
    else harmless = middle;
  }
  return candidates
    .slice(harmless, harmful)
    .map((candidate) => ({ candidate, gate: 'stable', reason: `It leaves state behind that makes "${victim}" fail.` }));
}
