import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most tests start real runners, and the first one of each kind installs its packages.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
    coverage: { include: ['src/**'] },
  },
});
