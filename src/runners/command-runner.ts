import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import stripBom from 'strip-bom';
import { messageOf, UserError } from '../domain/errors.js';
import { inMebibytes, LIMITS } from '../domain/limits.js';
import type { FileResult, SuiteListing, Trace } from '../domain/test-results.js';
import type { FileCoverage } from '../source/file-coverage.js';
import { isTestFile } from '../source/file-kind.js';
import { watchWrites } from '../workspace/builder.js';
import { coverageToolSettings } from './coverage-settings.js';
import { endingOf } from './endings.js';
import { testLocator } from './locate-test.js';
import { ProbeLink, type RunnerSetting } from './probe-link.js';
import { parseCoverageReport } from './reports/read-report.js';
import { RunLog } from './run-log.js';
import type { RunRequest, TestRunner } from './test-runner.js';
import { emptyTrace } from './traces.js';

const COVERAGE_REPORT = /(^|\/)(coverage-final\.json|lcov\.info|[^/]*\.lcov)$/;
const WHOLE = 'its runner is run whole';

/** Any other test command. It runs whole, whichever files are asked for, and the reports that it writes are read. */
export class CommandRunner implements TestRunner {
  readonly #link: ProbeLink;
  #coverage: Map<string, FileCoverage> | undefined;

  constructor(private readonly setting: RunnerSetting) {
    this.#link = new ProbeLink({ ...setting, options: { ...setting.options, traced: false } });
  }

  async list(): Promise<SuiteListing> {
    const { suite, worktree } = this.setting;
    const found = worktree
      .filesIn(suite.folder)
      .filter((file) => isTestFile(file) || /^tests?\/[^/]*\.[cm]?[jt]s$/.test(file));
    const testFiles = (found.length > 0 ? found : ['package.json']).map((file) => posix.join(suite.folder, file));
    return {
      testFiles,
      supportFiles: [],
      coverage: coverageToolSettings(this.setting),
      sharesProcess: false,
      checksTypes: false,
    };
  }

  async run(request: RunRequest): Promise<FileResult[]> {
    const { suite, worktree, context } = this.setting;
    const { testFiles } = await this.list();
    const [first = ''] = testFiles;
    const timeoutSeconds = request.timeoutSeconds ?? context.settings.timeout;
    const writtenSince = watchWrites(worktree, suite.folder);
    this.#link.instruct(request);
    const env = { ASSAYER_TEST_FILE: first };
    const exit = await this.#link.start(['sh', '-c', suite.command], { timeoutSeconds, signal: request.signal, env })
      .exit;
    context.signal.throwIfAborted();
    if (exit.reason === 'stopped') return [];

    const log = new RunLog(worktree.root);
    for (const event of this.#link.events()) log.add(event);
    const written = writtenSince();
    const { coverage, junit } = suite.reports ?? {};
    const reports = written.filter((file) => (coverage ? file === coverage : COVERAGE_REPORT.test(file)));
    const preferred = reports.find((file) => file.endsWith('.json')) ?? reports[0];
    this.#coverage = preferred
      ? this.#read(preferred, (text) => parseCoverageReport(text, worktree.root, suite.folder))
      : undefined;

    // Only this runner needs the XML parser, which is slow to load.
    const { parseJunit } = await import('./reports/junit.js');
    const tests = written
      .filter((file) => (junit ? file === junit : file.endsWith('.xml')))
      .flatMap((file) => this.#read(file, parseJunit));
    const locate = testLocator(this.setting, testFiles);
    const files = new Set(testFiles);
    for (const { hints, ...test } of tests) {
      const { file, line } = locate(hints, test.name);
      files.add(file);
      log.add({ type: 'result', file, tests: [{ ...test, line: line ?? test.line }], partial: true });
    }
    const ending = endingOf(
      exit,
      tests.some((test) => test.status === 'failed'),
      timeoutSeconds,
    );
    const blamed = ending && locate(exit.output.split('\n').filter((line) => /:\d+/.test(line))).file;
    if (blamed) files.add(blamed);
    else if (tests.length === 0) log.of(first).tests.push({ name: suite.command, status: 'passed' });
    return [...files].map((file) => {
      const result = log.resultOf(file, file === blamed ? ending : undefined);
      request.onResult?.(result);
      return { ...result, trace: { ...result.trace, incomplete: WHOLE } };
    });
  }

  reportedCoverage(): Map<string, FileCoverage> | undefined {
    return this.#coverage;
  }

  sharedTrace(): Trace {
    return emptyTrace();
  }

  async close(): Promise<void> {}

  #read<Parsed>(file: string, parse: (text: string) => Parsed): Parsed {
    const { worktree, suite } = this.setting;
    const path = posix.join(suite.folder, file);
    try {
      if (statSync(join(worktree.root, path)).size > LIMITS.reportBytes)
        throw new Error(`it is over ${inMebibytes(LIMITS.reportBytes)}`);
      return parse(stripBom(worktree.read(path)));
    } catch (error) {
      throw new UserError('BAD_REPORT', {
        cause: `"${suite.command}" wrote ${path}, which cannot be read: ${messageOf(error).slice(0, 300)}`,
        remedy: 'Name the right files as "coverage" and "junit" of this suite in the settings.',
      });
    }
  }
}
