import { defineConfig } from 'vitest/config';

// Each of these takes minutes or downloads programs, so they have commands of their own beside `npm test`.
export default defineConfig({
  test: {
    include: ['test/**/*.whole.ts'],
    testTimeout: 900_000,
    hookTimeout: 600_000,
    maxWorkers: 2,
    maxConcurrency: 2,
  },
});
