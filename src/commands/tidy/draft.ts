import { posix } from 'node:path';
import type { Draft } from '../../domain/candidate.js';
import { groupBy } from '../../domain/group-by.js';
import type { Tidying } from '../../domain/reports/maintenance.js';
import { plural } from '../../domain/words.js';
import { modelsOf } from '../../llm/models.js';
import type { Measurement } from '../../measure/selection/measurement.js';
import type { TestBench } from '../../proposal/test-bench.js';
import { abilitiesOf } from '../../runners/frameworks.js';
import { isWithin } from '../../source/file-kind.js';
import { foldersAbove } from '../../source/folders.js';
import { moduleKey } from '../../test-code/style/specifier.js';
import type { JobContext } from '../../workspace/job-context.js';
import { reviewFactories, reviewTables } from './review.js';
import { edited, removal } from './rewrites/code-text.js';
import { type Duplicate, findDuplicates } from './rewrites/duplicates.js';
import { type Factory, filesOf, findFactories } from './rewrites/factories.js';
import { nameFactories } from './rewrites/factory-names.js';
import { findTables } from './rewrites/tables.js';
import { readTestSource, type TestSource } from './rewrites/test-source.js';
import { withoutUnusedImports } from './rewrites/unused-imports.js';
import type { ParameterNames } from './rewrites/values.js';
import { fixturesFile, withFactories } from './rewrites/write-factories.js';
import { type Table, writeTables } from './rewrites/write-tables.js';

const MOST_NOTES = 5;

/** `shared` is a factory in a file of its own. */
export type RewriteKind = 'duplicate' | 'factory' | 'shared' | 'table';

export interface TidyInput {
  context: JobContext;
  before: Measurement;
  bench: TestBench;
  sources: readonly TestSource[];
  parameters: ParameterNames;
}

export interface TidyDraft extends Draft {
  rewrites: (Tidying['rewrites'][number] & { exactly: RewriteKind })[];
  /** The full names of the tests that are removed, by file. */
  removed: { file: string; name: string }[];
}

/** A new file beside the tests that need it, which their runner does not take for a test that has to pass. */
async function homeFor(
  { context, before, bench }: TidyInput,
  factories: readonly Factory[],
  taken: readonly string[],
): Promise<string | undefined> {
  const files = factories.flatMap(filesOf);
  const [sample = ''] = files;
  const common = foldersAbove(sample).find((folder) => files.every((file) => isWithin(folder, file))) ?? '';
  const folders = /(^|\/)(tests?|specs?|__tests__)(\/|$)/.test(common) ? [common] : [];
  folders.push(
    posix.join(common.replace(/(^|\/)__tests__(\/.*)?$/, ''), 'test'),
    posix.join(common, '../__fixtures__'),
  );
  const known = new Set(
    [...context.head.files.keys(), ...taken].flatMap((file) => [moduleKey(file), ...foldersAbove(file)]),
  );
  const paths = folders
    .flatMap((folder) =>
      ['fixtures', 'factories', 'shared-fixtures'].map((name) => posix.join(folder, name + posix.extname(sample))),
    )
    .filter((path) => !path.startsWith('../') && !known.has(moduleKey(path)));
  const suite = before.suiteOf(sample);
  const refused = abilitiesOf(suite).loadsWholeFolder ? new Set() : await bench.picksUp(suite, paths);
  return paths.find((path) => !refused.has(path));
}

function describeDuplicate({ source, test, original }: Duplicate): TidyDraft['rewrites'][number] {
  const where = original.source === source ? '' : ` in \`${original.source.path}\``;
  const message =
    test.title === original.test.title
      ? `Removed a second copy of "${test.title}"${where}.`
      : `Removed "${test.title}": its code is that of "${original.test.title}"${where}.`;
  return { kind: 'duplicate', exactly: 'duplicate', files: [source.path], message };
}

function describeFactory(factory: Factory, home: string | undefined): TidyDraft['rewrites'][number] {
  const { name, sites, isShared } = factory;
  const message = `\`${name}\`${home ? ` in \`${home}\`` : ''} replaces ${plural(sites.length, 'copy', 'copies')} of the same ${sites[0].isHelper ? 'helper' : 'set-up'}.`;
  return { kind: 'factory', exactly: isShared ? 'shared' : 'factory', files: filesOf(factory), message };
}

function describeTable({ source, rows }: Table): TidyDraft['rewrites'][number] {
  return {
    kind: 'table',
    exactly: 'table',
    files: [source.path],
    message: `${rows.length} tests from "${rows[0]?.test.title}" on are one table.`,
  };
}

/** Plans what the files will share, and then rewrites each. `allows` rules out what a gate has refused. */
export async function draftRewrites(
  input: TidyInput,
  allows: (file: string, kind: RewriteKind) => boolean,
): Promise<TidyDraft> {
  const { context, sources: originals, parameters } = input;
  const models = modelsOf(context);
  const reread = (source: TestSource, text: string): TestSource =>
    text === source.text ? source : readTestSource(source, text);
  const allowing = (sources: readonly TestSource[], kind: RewriteKind): TestSource[] =>
    sources.filter(({ path }) => allows(path, kind));
  const tablesIn = (sources: readonly TestSource[]): Table[] =>
    allowing(sources, 'table').flatMap((source) => findTables(source, parameters));

  const copies = findDuplicates(originals);
  for (const { source, test, original } of copies.filter(({ isUnfinished }) => isUnfinished).slice(0, MOST_NOTES))
    context.note(
      `${source.path}:${source.lineAt(test.call.start)}: "${test.title}" has the very code of "${original.test.title}", so one of them does not test what it says.`,
    );
  const duplicates = copies.filter(({ source, isUnfinished }) => !isUnfinished && allows(source.path, 'duplicate'));
  const distinct = originals.map((source) => {
    // From the bottom up, and one at a time, since each removal decides which blank line the next one takes.
    const own = duplicates
      .filter((each) => each.source === source)
      .sort((a, b) => b.statement.start - a.statement.start);
    const text = own.reduce(
      (sofar, { statement }) => edited({ ...source, text: sofar }, [removal({ ...source, text: sofar }, statement)]),
      source.text,
    );
    return reread(source, text);
  });

  const found = findFactories(allowing(distinct, 'factory'), tablesIn(distinct), (file) => allows(file, 'shared'));
  nameFactories(found, parameters);
  const named = (await reviewFactories(models, found)).filter(({ name }) => name !== '');
  const files = new Map<string, string>();
  const homes = new Map<Factory, string>();
  for (const shared of groupBy(
    named.filter(({ isShared }) => isShared),
    ({ sites }) => sites[0].source.dialect,
  )) {
    const home = await homeFor(input, shared, [...files.keys()]);
    if (home === undefined) continue;
    files.set(home, await fixturesFile(home, shared));
    for (const factory of shared) homes.set(factory, home);
  }
  const factories = named.filter((factory) => !factory.isShared || homes.has(factory));
  const users = new Set(factories.flatMap(filesOf));
  const factored = await Promise.all(
    distinct.map(async (source) =>
      users.has(source.path) ? reread(source, await withFactories(source, factories, homes)) : source,
    ),
  );

  const tables = await reviewTables(models, tablesIn(factored));
  for (const [index, source] of factored.entries()) {
    const original = originals[index] as TestSource;
    const tabled = reread(source, edited(source, writeTables(tables.filter((table) => table.source === source))));
    if (tabled !== original) files.set(source.path, withoutUnusedImports(tabled, original));
  }
  const written = await context.repository.readTexts(context.head, files.keys());
  const hasCrlf = (file: string): boolean =>
    (written.has(file) ? [written.get(file)] : [...written.values()]).every((text) => text?.includes('\r\n'));
  return {
    files: new Map([...files].map(([file, text]) => [file, hasCrlf(file) ? text.replaceAll('\n', '\r\n') : text])),
    tests: [],
    trusted: true,
    rewrites: [
      ...factories.map((factory) => describeFactory(factory, homes.get(factory))),
      ...tables.map(describeTable),
      ...duplicates.map(describeDuplicate),
    ],
    removed: duplicates.map(({ source, test }) => ({ file: source.path, name: test.name })),
  };
}
