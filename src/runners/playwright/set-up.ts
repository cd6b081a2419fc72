import { UserError } from '../../domain/errors.js';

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
