import { defineConfig } from 'vitest/config';

// These need a real model, so `npm test` leaves them out.
export default defineConfig({ test: { include: ['test/live/*.live.ts'], testTimeout: 3_600_000 } });
