import type { Failure } from '../../domain/reports/measurement.js';
import type { FileResult } from '../../domain/test-results.js';
import { abilitiesOf } from '../../runners/frameworks.js';
import { emptyTrace, mergeTraces } from '../../runners/traces.js';
import type { SnapshotDifference } from './difference.js';
import type { SuitePlan } from './plan.js';
import type { Footprint, PatternTable, SuiteRecord, TestRecord } from './recording.js';
import type { SuiteRun } from './run-suite.js';
import { importCreditor } from './shared-imports.js';
import type { Stage } from './stage.js';
import { untracedVariablesOf } from './variables.js';
import { keyOfSuite } from './whole-suite.js';

export function failuresOf({ file, tests, end }: FileResult): Failure[] {
  const ending = end === 'timeout' ? { timedOut: true } : {};
  return tests.flatMap(({ name, status, line, message = '' }) =>
    status === 'failed' ? { file, line, name, message, ...ending } : [],
  );
}

function join(a: Footprint, b: Footprint | undefined): Footprint {
  const union = <Item>(first: Item[], second: Item[] = []): Item[] => [...new Set([...first, ...second])];
  return {
    hits: union(a.hits, b?.hits),
    files: union(a.files, b?.files),
    listed: union(a.listed, b?.listed),
    variables: union(a.variables, b?.variables),
  };
}

/** A suite's new record: fresh results for the files that ran, and the earlier ones for the rest. */
export async function mergeRecord(
  { suite, listing, kept, chosen }: SuitePlan,
  run: SuiteRun | undefined,
  difference: SnapshotDifference | undefined,
  stage: Stage,
  table: PatternTable,
): Promise<SuiteRecord> {
  const tests: Record<string, TestRecord> = {};
  const rerun = new Set(chosen.map(({ file }) => file));
  for (const file of listing.testFiles) {
    const known = kept?.tests[file];
    if (known && difference && !rerun.has(file)) tests[file] = difference.carry(known, table);
  }
  // Mocha's set-up files and root hooks run in the tests' own process, and so are part of each file's run.
  const { hasRootHooks } = abilitiesOf(suite);
  const setUp = hasRootHooks && run ? run.shared : emptyTrace();
  const lent = listing.sharesProcess ? run?.importTraces : undefined;
  const credit = lent && importCreditor(lent, await stage.graph(), stage.shapes);
  for (const result of run?.results ?? []) {
    const own = credit?.(result) ?? result.trace;
    const trace = hasRootHooks ? mergeTraces([own, { ...emptyTrace(), hits: setUp.hits }]) : own;
    const passed = result.tests.filter(({ status }) => status === 'passed').length;
    const leftovers = listing.sharesProcess ? result.trace.leftovers : undefined;
    tests[result.file] = {
      ...table.footprintOf(trace),
      seconds: result.seconds,
      passed,
      failures: failuresOf(result),
      leftovers,
    };
  }

  const isTest = new Set(listing.testFiles);
  const shared = run?.shared ?? emptyTrace();
  const fresh = table.footprintOf({ ...shared, loaded: shared.loaded.filter((file) => !isTest.has(file)) });
  // A module reads a variable once as it loads, and every file in its process then has the result.
  const readAtImport = [...(lent?.values() ?? [])].flatMap(({ variables = [] }) => variables);
  fresh.variables = [...fresh.variables, ...readAtImport, ...untracedVariablesOf(suite)];
  const reported =
    run?.reported && [...run.reported].map(([file, { lines, branches }]) => [file, [...lines], branches]);
  return {
    key: keyOfSuite(suite),
    listing,
    shared: join(fresh, kept && difference?.carry(kept.shared, table)),
    tests,
    failure: listing.failure ?? run?.failure?.message,
    reported: reported as SuiteRecord['reported'],
  };
}
