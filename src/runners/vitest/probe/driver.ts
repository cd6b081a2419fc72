// Keeps the repository's own Vitest warm, with its transforms cached, and runs the files that the host asks for.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { DriverRequest } from '../../../domain/probe-protocol.js';
import kit from '../../../probe/driver-kit.cjs';
import type { Project, Specification, Task, Vitest, VitestModule } from './api.js';
import { failureOf, resultsOf } from './results.js';

const { recorder, relativeAll } = kit;
const [bridgeFolder = '', version = '', workers = '', ...args] = process.argv.slice(2);
const [major = 0, minor = 0] = version.split('.').map(Number);
// Output goes to the log in any case, and a file list of ours replaces every way of narrowing the run by git.
const REPLACED_OPTIONS = [
  'reporter',
  'outputFile',
  'changed',
  'related',
  'shard',
  'ui',
  'update',
  'coverage',
  '--',
  'exclude',
];

/** A file in the repository's node_modules, from where its own Vitest can be imported by name. */
function bridge(name: string, code: string): string {
  mkdirSync(bridgeFolder, { recursive: true });
  const file = join(bridgeFolder, `${process.pid}-${name}.mjs`);
  writeFileSync(file, code);
  return file;
}

function installRunner(project: Project, index: number): void {
  if (project.config.browser?.enabled) return;
  const builtIn =
    major > 4 || (major === 4 && minor >= 1)
      ? "{ TestRunner as Base } from 'vitest'"
      : "{ VitestTestRunner as Base } from 'vitest/runners'";
  const base = project.config.runner ? `Base from ${JSON.stringify(project.config.runner)}` : builtIn;
  // The function comes through the recorder, since a vm pool would load a second copy of any module named here.
  project.config.runner = bridge(
    `runner-${index}`,
    `import ${base};\nexport default globalThis.__assayer.load('../runners/vitest/probe/test-runner.cjs')(Base);\n`,
  );
}

const reported = new Set<Task>();
function report(task: Task | undefined, evenIfUnfinished = false): void {
  if (!task?.filepath || reported.has(task) || !recorder.control.files?.includes(task.filepath)) return;
  const { state = task.mode, errors = [], duration = 0 } = task.result ?? {};
  if (!['pass', 'fail'].includes(state) && !(evenIfUnfinished && ['skip', 'todo'].includes(state))) return;
  reported.add(task);
  const file = recorder.relative(task.filepath) ?? '';
  recorder.log({
    type: 'result',
    file,
    tests: resultsOf(task.filepath, task),
    broken: errors.length > 0,
    seconds: duration / 1000,
  });
}

/** The likeliest failures come first in the host's list. */
class InGivenOrder {
  shard = (specifications: Specification[]): Specification[] => specifications;
  sort = this.shard;
}

Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
const api: VitestModule = await import(pathToFileURL(bridge('api', "export * from 'vitest/node';\n")).href);
const { filter, options } = api.parseCLI?.(['vitest', ...args], { allowUnknownOptions: true }) ?? {
  filter: [],
  options: {},
};
const { include, exclude } = (options.coverage ?? {}) as { include?: string | string[]; exclude?: string | string[] };
const vitest: Vitest = await api.createVitest('test', {
  ...Object.fromEntries(Object.entries(options).filter(([name]) => !REPLACED_OPTIONS.includes(name))),
  ...(options.exclude ? { cliExclude: [options.exclude].flat() } : {}),
  ...(options.dom ? { environment: 'happy-dom' } : {}),
  ...(workers ? { minWorkers: 1 } : {}),
  ...(workers === '1' ? { maxWorkers: 1, fileParallelism: false } : {}),
  run: true,
  watch: false,
  api: false,
  disableConsoleIntercept: true,
  coverage: {
    enabled: false,
    ...(include && { include: [include].flat() }),
    ...(exclude && { exclude: [exclude].flat() }),
  },
  reporters: [
    { onTaskUpdate: (packs: [string][]): void => packs.forEach(([id]) => void report(vitest.state.idMap.get(id))) },
  ],
});
const everyConfig = [vitest, ...vitest.projects];
const servers = everyConfig.flatMap((project) => project.vite ?? project.server ?? []);
const ownPattern = vitest.config.testNamePattern;
vitest.projects.forEach(installRunner);
// Never more than the repository allows: its tests may share a database.
const allowed = [Number(workers), vitest.config.maxWorkers ?? 0].filter((count) => count > 0);
vitest.config.maxWorkers = allowed.length > 0 ? Math.min(...allowed) : availableParallelism();
Object.assign((vitest.config as { sequence?: object }).sequence ?? {}, { sequencer: InGivenOrder });
for (const { config } of servers) for (const file of config.configFileDependencies) recorder.useForAll(file);
recorder.flush({ importing: true });

const fileOf = (specification: Specification): string => specification.moduleId ?? specification[1] ?? '';
let specifications: Specification[] | undefined;
const seen = new Set<string>();

function forget(changed: readonly string[]): void {
  const graphs = servers.flatMap((server) =>
    [server, ...Object.values(server.environments ?? {})].map(({ moduleGraph }) => moduleGraph),
  );
  // A file that came or went can change what any import resolves to.
  const everything = changed.some((file) => !existsSync(file));
  for (const graph of graphs) {
    if (everything) graph.invalidateAll();
    else for (const file of changed) graph.onFileChange(file);
  }
  if (everything || changed.some((file) => !seen.has(file))) specifications = undefined;
  for (const file of changed) seen.add(file);
}

async function find(): Promise<Specification[]> {
  if (specifications) return specifications;
  for (const project of vitest.projects) project.testFilesList = null;
  specifications = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest, filter);
  return specifications;
}

function list(found: Specification[]): void {
  const folder = recorder.relative(vitest.config.root) ?? '';
  const fromRoot = (pattern: string): string =>
    pattern.startsWith('/') ? (recorder.relative(pattern) ?? pattern) : posix.join(folder, pattern);
  const patterns = vitest.config.coverage.include?.filter((pattern) => pattern !== '**');
  const support = everyConfig.flatMap(({ config }) => [...config.setupFiles, ...[config.globalSetup ?? []].flat()]);
  recorder.log({
    type: 'listing',
    listing: {
      testFiles: relativeAll(new Set(found.map(fileOf))),
      supportFiles: relativeAll(support),
      coverage: {
        include: patterns?.length ? patterns.map(fromRoot) : undefined,
        exclude: (vitest.config.coverage.exclude ?? []).map(fromRoot),
      },
      sharesProcess: vitest.projects.some(
        ({ config }) =>
          !config.pool.startsWith('vm') && (config.poolOptions?.[config.pool]?.isolate ?? config.isolate) === false,
      ),
      checksTypes: false,
    },
  });
}

async function run(found: Specification[], files: string[]): Promise<void> {
  const { testPattern, failFast } = recorder.control;
  const testNamePattern = testPattern ? new RegExp(testPattern) : ownPattern;
  vitest.configOverride.testNamePattern = testNamePattern;
  for (const { config } of everyConfig) Object.assign(config, { testNamePattern, bail: failFast ? 1 : 0 });
  const order = new Map(files.map((file, index) => [file, index]));
  const rank = (specification: Specification): number => order.get(fileOf(specification)) ?? -1;
  const chosen = found.filter((item) => rank(item) >= 0).sort((a, b) => rank(a) - rank(b));
  for (const task of vitest.state.getFiles()) reported.add(task);
  vitest.state.clearErrors();
  if (chosen.length > 0) await (vitest.runTestSpecifications ?? vitest.runFiles).call(vitest, chosen, false);
  for (const task of vitest.state.getFiles()) report(task, !failFast);
  for (const error of vitest.state.getUnhandledErrors()) {
    const source = error.VITEST_TEST_PATH;
    const tests = [failureOf('(an unhandled error)', source ?? '', [error])];
    recorder.log({ type: 'result', file: recorder.relative(source ?? '') ?? '', tests, partial: true });
  }
}

await kit.serve(async ({ changed }: DriverRequest) => {
  forget(changed);
  const { files } = recorder.control;
  if (files) await run(await find(), files);
  else list(await find());
});
