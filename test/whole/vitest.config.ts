import { defineConfig } from 'vitest/config';

// These take minutes together, so they have commands of their own beside `npm test`.
export default defineConfig({
  test: {
    include: ['test/whole/*.whole.ts'],
    testTimeout: 900_000,
    hookTimeout: 600_000,
    fileParallelism: false,
    maxConcurrency: 2,
  },
});
