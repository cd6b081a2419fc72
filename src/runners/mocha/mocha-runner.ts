import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SuiteListing } from '../../domain/test-results.js';
import { ownScript } from '../../sandbox/own-files.js';
import { coverageToolSettings } from '../coverage-settings.js';
import { installedRunner } from '../installed.js';
import { type Attempt, ProbedRunner } from '../probed-runner.js';

/** Mocha cannot unload ES modules, so each run is a process of its own. */
export class MochaRunner extends ProbedRunner {
  protected attempt(): Attempt {
    const { suite } = this.setting;
    const program = join(installedRunner(this.setting).folder, 'bin/mocha');
    const args = suite.args.filter((word) => !/^(-w|--watch|-p|--parallel|-b|--bail)$/.test(word));
    const ours = ['--require', ownScript('runners/mocha/probe/driver.cjs'), '--no-parallel', '--no-watch', '--exit'];
    const running = this.link.start([
      process.execPath,
      ...suite.nodeArgs,
      existsSync(`${program}.js`) ? `${program}.js` : program,
      ...args,
      ...ours,
    ]);
    return { done: running.exit, stop: running.stop };
  }

  override async list(): Promise<SuiteListing> {
    const plain = { testFiles: [], supportFiles: [], sharesProcess: true, checksTypes: false };
    const listing = await super.list().catch((error: Error) => {
      if (error.message.includes('No test files found')) return plain;
      throw error;
    });
    return { ...listing, coverage: coverageToolSettings(this.setting) };
  }

  async close(): Promise<void> {}
}
