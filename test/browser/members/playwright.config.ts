import { defineConfig, devices } from '@playwright/test';

export default defineConfig({
  testDir: 'tests',
  use: { baseURL: 'http://127.0.0.1:4310' },
  projects: [
    { name: 'firefox', use: devices['Desktop Firefox'] },
    { name: 'chromium', use: devices['Desktop Chrome'] },
  ],
  webServer: [
    { command: 'maildev --ip 127.0.0.1 --web-ip 127.0.0.1 --silent', port: 1080 },
    { command: 'node server.mjs', port: 4310 },
  ],
});
