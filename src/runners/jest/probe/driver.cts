// Keeps the repository's own Jest loaded, and runs the files that the host asks for.
import fs = require('node:fs');
import Module = require('node:module');
import path = require('node:path');
import kit = require('../../../probe/driver-kit.cjs');

const { recorder, relativeAll } = kit;

type Argv = Record<string, unknown> & { projects?: string[] };
interface ProjectConfig {
  rootDir: string;
  testRunner: string;
  setupFiles: string[];
  setupFilesAfterEnv: string[];
  coveragePathIgnorePatterns: string[];
  transform: [pattern: string, module: string, options?: { diagnostics?: unknown; isolatedModules?: boolean }][];
}
interface Configs {
  configs: ProjectConfig[];
  globalConfig: {
    rootDir: string;
    maxWorkers: number;
    collectCoverageFrom?: string[];
    globalSetup?: string;
    globalTeardown?: string;
  };
}

const [jestFolder = '', cacheDirectory = '', workers = '', ...args] = process.argv.slice(2);
process.env.NODE_ENV ??= 'test';

// Each package is looked up from the one that depends on it, as pnpm requires.
const fromJest = Module.createRequire(path.join(jestFolder, 'package.json'));
const cliFolder = path.dirname(fromJest.resolve('jest-cli/package.json'));
const fromCli = Module.createRequire(path.join(cliFolder, 'package.json'));
const { runCLI } = fromCli('@jest/core') as { runCLI(argv: Argv, projects: string[]): Promise<unknown> };
const { readConfigs } = fromCli('jest-config') as { readConfigs(argv: Argv, projects: string[]): Promise<Configs> };
const cliModule = ['build/run.js', 'build/cli/index.js', 'build/index.js']
  .map((file) => path.join(cliFolder, file))
  .find(fs.existsSync);
const { buildArgv } = fromCli(cliModule ?? 'jest-cli') as { buildArgv(args: string[]): Promise<Argv> };

const OVERRIDES: Argv = {
  coverage: false,
  collectCoverage: false,
  watch: false,
  watchAll: false,
  watchman: false,
  onlyChanged: false,
  changedSince: undefined,
  updateSnapshot: false,
  forceExit: false,
  bail: 0,
  json: false,
  outputFile: undefined,
  passWithNoTests: true,
  // Otherwise Jest holds a test's output in memory, however much there is.
  verbose: true,
  cacheDirectory,
};

async function list(argv: Argv, projects: string[]): Promise<void> {
  const { configs, globalConfig } = await readConfigs(argv, projects);
  const { log } = console;
  let testFiles: string[] = [];
  // Printing is the only way in which Jest gives its list out.
  console.log = (text: string): void => {
    if (text.startsWith('[')) testFiles = JSON.parse(text);
  };
  await runCLI({ ...argv, listTests: true, json: true }, projects).finally(() => Object.assign(console, { log }));

  const folder = recorder.relative(globalConfig.rootDir) ?? '';
  const patterns = globalConfig.collectCoverageFrom ?? [];
  const globs = (negated: boolean): string[] =>
    patterns
      .filter((glob) => glob.startsWith('!') === negated)
      .map((glob) => path.posix.join(folder, glob.replace(/^!/, '')));
  const ignored = configs.flatMap((config) => config.coveragePathIgnorePatterns);
  const support = configs.flatMap((config) => [...config.setupFiles, ...config.setupFilesAfterEnv]);
  recorder.log({
    type: 'listing',
    listing: {
      testFiles: relativeAll(testFiles),
      supportFiles: relativeAll([...support, globalConfig.globalSetup ?? '', globalConfig.globalTeardown ?? '']),
      coverage: {
        include: globs(false).length > 0 ? globs(false) : undefined,
        exclude: globs(true),
        excludeMatching: ignored.map((pattern) => pattern.replace(recorder.control.root, '^').replace('^^', '^')),
      },
      sharesProcess: false,
      checksTypes: configs.some(({ transform }) =>
        transform.some(
          ([, module, options]) =>
            module.includes('ts-jest') && options?.diagnostics !== false && !options?.isolatedModules,
        ),
      ),
    },
  });
}

async function run(argv: Argv, projects: string[], files: string[]): Promise<void> {
  fs.rmSync(path.join(recorder.control.scratch, 'failed'), { force: true });
  const own = (name: string): string => path.join(__dirname, name);
  const testNamePattern = recorder.control.testPattern ?? argv.testNamePattern;
  const exact = {
    _: files,
    runTestsByPath: true,
    testPathPattern: undefined,
    testPathPatterns: undefined,
    testNamePattern,
  };
  const hooks = {
    reporters: [own('reporter.cjs')],
    testRunner: own('test-runner.cjs'),
    testSequencer: own('sequencer.cjs'),
  };
  await runCLI({ ...argv, ...exact, ...hooks, testLocationInResults: true }, projects);
}

let parsed: Argv | undefined;
void kit.serve(async () => {
  const isFirst = !parsed;
  // With no arguments at all, Jest would read this process's own.
  parsed ??= { ...(await buildArgv(['--no-watchman', ...args])), ...OVERRIDES };
  const projects = parsed.projects ?? [process.cwd()];
  if (isFirst) {
    const { configs, globalConfig } = await readConfigs(parsed, projects);
    process.env.ASSAYER_JEST_RUNNER ??= configs[0]?.testRunner;
    // Never more than the repository allows: its tests may share a database.
    if (workers)
      Object.assign(parsed, { maxWorkers: Math.min(Number(workers), globalConfig.maxWorkers), runInBand: undefined });
  }
  const { files } = recorder.control;
  await (files ? run(parsed, projects, files) : list(parsed, projects));
});
