import { posix } from 'node:path';
import { UserError } from '../../domain/errors.js';
import type { Suite } from '../../domain/suite.js';
import type { JobContext } from '../../workspace/job-context.js';
import { expandScript } from '../detect/expand-script.js';
import { readPackages } from '../detect/packages.js';
import { CONFIG_NAMES } from './arguments.js';

const WEB_SERVER = "  webServer: { command: 'npm start', url: 'http://localhost:3000' },";
const BASE_URL = "  use: { baseURL: 'http://localhost:3000' },";

const ADDITIONS = {
  package: 'Run:\n  npm install --save-dev @playwright/test\n  npx playwright install chromium',
  config: `Add playwright.config.ts:\nimport { defineConfig } from '@playwright/test';\nexport default defineConfig({\n  testDir: 'e2e',\n${BASE_URL}\n${WEB_SERVER}\n});`,
  webServer: `Add to the config:\n${WEB_SERVER}`,
  baseURL: `Add to the config:\n${BASE_URL}`,
} as const;

/** Says exactly what to add. */
export function notSetUp(cause: string, missing: readonly (keyof typeof ADDITIONS)[]): UserError {
  const hasAddress = missing.some((what) => what !== 'package');
  return new UserError('NO_PLAYWRIGHT', {
    cause: [cause, ...missing.map((what) => ADDITIONS[what])].join('\n'),
    remedy: `Add the above${hasAddress ? ", with your app's own start command and port" : ''}.`,
  });
}

export const noPlaywright = (): UserError =>
  notSetUp('Playwright is not set up in this repository.', ['package', 'config']);

/** To a browser command, a repository with no test runner at all is one without Playwright. */
export function withoutPlaywright(error: unknown): never {
  throw error instanceof UserError && error.code === 'NO_RUNNER' ? noPlaywright() : error;
}

/** The suite that runs browser tests: one of the checks', else that of any script, else a config's own. */
export async function findPlaywrightSuite({ suites, repository, head }: JobContext): Promise<Suite | undefined> {
  const isPlaywright = ({ runner }: Suite): boolean => runner === 'playwright';
  if (suites.some(isPlaywright)) return suites.find(isPlaywright);
  const packages = await readPackages(repository, head);
  for (const owner of packages.values()) {
    const scripts = Object.keys(owner.scripts).filter((name) => /\bplaywright test\b/.test(owner.scripts[name] ?? ''));
    const hasConfig = CONFIG_NAMES.some((name) => head.files.has(posix.join(owner.folder, name)));
    const found = [
      ...scripts.flatMap((script) => expandScript(`npm run ${script}`, owner, script, packages)),
      ...(hasConfig ? expandScript('playwright test', owner, 'test', packages) : []),
    ].find(isPlaywright);
    if (found) return { ...found, backing: suites[0]?.backing };
  }
  return undefined;
}
