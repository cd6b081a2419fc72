import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most tests start real runners, and the first one of each kind installs its packages.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
    // Node 20 parses these certificates at every start, which triples its cost. Only installs need them.
    env: { NODE_EXTRA_CA_CERTS: '', INSTALL_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? '' },
    coverage: { include: ['src/**'] },
  },
});
