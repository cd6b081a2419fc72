// Loaded by Mocha's own `--require`, so that its config and flags apply as they always do.
import Module = require('node:module');
import path = require('node:path');
import kit = require('../../../probe/driver-kit.cjs');

import type { TestResult } from '../../../domain/test-results.js' with { 'resolution-mode': 'import' };

const { recorder, failure, describe, relativeAll } = kit;

interface Runnable {
  file?: string;
  parent?: Runnable;
  duration?: number;
  titlePath(): string[];
}
interface Suite extends Runnable {
  tests: Runnable[];
  suites: Suite[];
}
interface Mocha {
  files: string[];
  suite: Suite & Record<`_${'before' | 'after'}${'All' | 'Each'}`, unknown[]>;
  loadFilesAsync(): Promise<void>;
  run(done: unknown): unknown;
  reporter(reporter: unknown): void;
  grep(pattern: RegExp): void;
}
interface Runner {
  on(event: string, listener: (runnable: Runnable, error: Error) => void): void;
}

const { prototype } = Module.createRequire(path.resolve('package.json'))('mocha') as { prototype: Mocha };
const { loadFilesAsync, run } = prototype;
const wanted = new Set(recorder.control.files);

function log(file: string | undefined, tests: TestResult[], more: object = { partial: true }): void {
  recorder.log({ type: 'result', file: recorder.relative(file ?? '') ?? '', tests, ...more });
}

/** Loads the files one at a time, so that one which throws fails alone, and the work of each is known. */
prototype.loadFilesAsync = async function (this: Mocha): Promise<void> {
  const files = this.files.map((file) => path.resolve(file));
  if (!recorder.control.files) {
    const listing = { testFiles: relativeAll(files), supportFiles: [], coverage: { exclude: [] }, sharesProcess: true };
    const checksTypes = Object.keys(require.cache).some((file) =>
      /ts-node\/(register\/index|register|esm)\.[cm]?js$/.test(file),
    );
    recorder.log({ type: 'listing', listing: { ...listing, checksTypes } });
    process.exit(0);
  }
  const { suite } = this;
  const hookCount = (): number =>
    [suite._beforeAll, suite._beforeEach, suite._afterEach, suite._afterAll].flat().length;
  const testCount = (): number => suite.tests.length + suite.suites.length;
  const { alsoLoad } = recorder.control;
  for (const file of files.filter((item) => wanted.has(item) || (alsoLoad?.includes(item) ?? true))) {
    const [hooks, tests] = [hookCount(), testCount()];
    recorder.flush();
    recorder.begin(file);
    this.files = [file];
    try {
      await loadFilesAsync.call(this);
      if (hookCount() > hooks || testCount() === tests) recorder.useForAll(file);
    } catch (error) {
      if (wanted.delete(file))
        log(file, [failure('(the whole file)', file, describe(error), String((error as Error)?.stack))], {
          broken: true,
        });
    }
    recorder.end({ importing: true });
  }
  this.files = files;
};

function Reporter(runner: Runner): void {
  const seconds = new Map<string | undefined, number>();
  const fileOf = (runnable?: Runnable): string | undefined => runnable && (topLevel(runnable).file ?? runnable.file);
  const topLevel = (runnable: Runnable): Runnable => (runnable.parent?.parent ? topLevel(runnable.parent) : runnable);
  const nameOf = (runnable: Runnable): string => runnable.titlePath().join(' > ');
  let current: string | undefined;
  const enter = (file: string | undefined): void => {
    if (file === current) return;
    if (current) recorder.end();
    else recorder.flush();
    current = file;
    if (file) recorder.begin(file);
  };
  const finish = (test: Runnable, result: TestResult): void => {
    const file = fileOf(test) ?? current;
    seconds.set(file, (seconds.get(file) ?? 0) + (test.duration ?? 0) / 1000);
    log(file, [result]);
  };
  runner.on('suite', (suite) => {
    recorder.test = '';
    enter(fileOf(suite));
  });
  runner.on('test', (test) => {
    enter(fileOf(test));
    recorder.test = nameOf(test);
  });
  runner.on('test end', () => Object.assign(recorder, { test: '' }));
  runner.on('pass', (test) => finish(test, { name: nameOf(test), status: 'passed' }));
  runner.on('pending', (test) => finish(test, { name: nameOf(test), status: 'skipped' }));
  runner.on('fail', (test, error) =>
    finish(test, failure(nameOf(test), fileOf(test) ?? '', describe(error), String(error?.stack))),
  );
  runner.on('end', () => {
    enter(undefined);
    for (const file of wanted) {
      if (seconds.has(file) || !recorder.control.failFast) log(file, [], { seconds: seconds.get(file) ?? 0 });
    }
  });
}

prototype.run = function (this: Mocha, done: unknown): unknown {
  const { testPattern, failFast = false } = recorder.control;
  const isWanted = ({ file }: Runnable): boolean => wanted.has(path.resolve(file ?? ''));
  Object.assign(this.suite, { tests: this.suite.tests.filter(isWanted), suites: this.suite.suites.filter(isWanted) });
  if (testPattern) this.grep(new RegExp(testPattern));
  const setBail = (suite: Suite): void => {
    Object.assign(suite, { _bail: failFast });
    suite.suites.forEach(setBail);
  };
  setBail(this.suite);
  this.reporter(Reporter);
  // A test that runs Mocha itself must get the real thing.
  Object.assign(prototype, { loadFilesAsync, run });
  return run.call(this, done);
};
