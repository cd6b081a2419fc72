import { runSpecs } from '../../browser/app.js';
import type { Outcome } from '../../domain/report.js';
import { plural } from '../../domain/words.js';
import { readChecklists, ticked } from '../../proposal/acceptance/checklist.js';
import { productionUntouched } from '../../proposal/gates/production-untouched.js';
import { proposeFiles } from '../../proposal/propose.js';
import { uncommittedIn } from '../../proposal/uncommitted.js';
import { parseSource } from '../../source/ast.js';
import { skippedTests, unskipped } from '../../source/unskip.js';
import type { JobContext } from '../../workspace/job-context.js';

const numberOf = (name: string): number => Number(/\bAC(\d+):/.exec(name)?.[1]);

/** Runs the skipped tests of the checklists, and proposes to unskip those that pass. */
export async function offerUnskipping(context: JobContext): Promise<Pick<Outcome, 'nowPassing' | 'proposal'>> {
  const { repository, head } = context;
  const { texts: checklists, entries } = await readChecklists(context);
  const texts = await repository.readTexts(head, new Set(entries.map(({ file }) => file)));
  const waiting = [...texts]
    .map(([file, text]) => parseSource(file, text))
    .map((source) => {
      const isListed = ({ name }: { name: string }): boolean =>
        entries.some(({ file, number }) => file === source.path && number === numberOf(name));
      return { source, tests: skippedTests(source).filter(isListed) };
    })
    .filter(({ tests }) => tests.length > 0);
  const suite = waiting.length > 0 ? context.browserSuite : undefined;
  if (!suite) return {};

  context.emit({ step: 'Trying the skipped tests' });
  const trial = new Map(waiting.map(({ source, tests }) => [source.path, unskipped(source, tests)]));
  const testNames = waiting.flatMap(({ tests }) => tests.map(({ name }) => name));
  const results = await runSpecs({ context, suite }, trial, { impatient: true }, testNames);
  const ready = waiting
    .map(({ source, tests }) => {
      const outcomes = results.find(({ file }) => file === source.path)?.tests ?? [];
      const passes = ({ name }: { name: string }): boolean =>
        outcomes.some((each) => each.name === name && each.status === 'passed');
      return { source, tests: tests.filter(passes) };
    })
    .filter(({ tests }) => tests.length > 0)
    .sort((a, b) => a.source.path.localeCompare(b.source.path));
  const nowPassing = ready.flatMap(({ source, tests }) =>
    tests.map(({ name, call }) => ({ file: source.path, line: source.lineAt(call.start), name })),
  );
  if (nowPassing.length === 0) return {};

  const files = new Map(ready.map(({ source, tests }) => [source.path, unskipped(source, tests)]));
  for (const [checklist, text] of checklists) {
    const done = entries.filter(
      (entry) =>
        entry.checklist === checklist &&
        nowPassing.some(({ file, name }) => file === entry.file && numberOf(name) === entry.number),
    );
    const edited = ticked(
      text,
      done.map(({ number }) => number),
    );
    if (edited !== text) files.set(checklist, edited);
  }
  const isUncommitted = await uncommittedIn(context);
  // The commit would carry the user's own edits with it.
  if ([...files.keys()].some(isUncommitted)) return { nowPassing };
  const count = plural(nowPassing.length, 'acceptance test');
  const proposed = await proposeFiles(context, {
    command: 'red',
    files,
    subject: `Unskip ${count}`,
    body: `The feature is built, and ${nowPassing.length === 1 ? 'it passes' : 'they pass'}.`,
    name: 'unskip',
  });
  const proposal = {
    ...proposed,
    gates: [
      { name: 'tests-pass', verdict: 'pass' as const, detail: `Ran ${count} without the skip.` },
      productionUntouched([...files.keys()], new Set()),
    ],
    tests: nowPassing.map(({ file, name }, index) => ({
      number: index + 1,
      file,
      name,
      expected: 'requirement' as const,
    })),
    needs: [...head.files.keys()].filter(isUncommitted),
  };
  return { nowPassing, proposal };
}
