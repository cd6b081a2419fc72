import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, expect } from 'vitest';
import { type Server, type ServerOptions, startServer } from '../../src/app/server/serve.js';
import { prepareEmbedded } from '../server/support/databases.js';
import { StandIn } from './stand-in/index.mjs';

export async function until(condition: () => unknown) {
  while (!(await condition())) await setTimeout(25);
}

/** The real server on its embedded database, and the stand-in that it takes for GitHub. One serves a whole test file. */
export function useApp(env: Record<string, string>, options: ServerOptions = {}) {
  const home = mkdtempSync(join(tmpdir(), 'assayer-test-'));
  const items: { id: string; repository: string }[] = [];
  const app = {
    home,
    github: undefined as unknown as StandIn,
    server: undefined as unknown as Server,
    log: [] as string[],

    async start() {
      const variables = {
        ...process.env,
        ...app.github.env,
        HOST: '127.0.0.1',
        PORT: '0',
        ASSAYER_HOME: home,
        DATABASE_URL: '',
      };
      const fixed = {
        ASSAYER_DRAIN_SECONDS: '0',
        ASSAYER_PUBLIC_URL: 'https://assayer.example.com',
        ASSAYER_MODEL: '',
      };
      app.server = await startServer(
        { ...variables, ...fixed, ...env },
        { logTo: { write: (line) => app.log.push(line) }, ...options },
      );
      const { queue } = app.server.services;
      const add = queue.add.bind(queue);
      queue.add = async (item) => {
        const isNew = await add(item);
        items.push(item);
        return isNew;
      };
      app.github.webhooks.url = `${app.server.url}/api/github/webhooks`;
    },

    /** Waits until the App has done all that the repository's events led to. */
    async settle(repository) {
      const keys = [`github-${repository.id}`, `installation-${repository.installation}`];
      for (;;) {
        await app.github.webhooks.delivered();
        const item = items.find((candidate) => keys.includes(candidate.repository));
        if (!item) break;
        await until(async () => {
          // Retries would else hide a fault of the App's own behind a timeout.
          expect(app.github.violations).toEqual([]);
          expect(
            app.log.filter((line) => line.includes(item.id) && /"failed"/.test(line) && !line.includes('Injected')),
          ).toEqual([]);
          return !(await app.server.services.queue.isPending(item.id));
        });
        items.splice(items.indexOf(item), 1);
      }
      if (repository.isInstalled) expect(repository.checks.filter(({ status }) => status !== 'completed')).toEqual([]);
    },
  };
  beforeAll(async () => {
    app.github = await StandIn.start();
    await prepareEmbedded(home);
    await app.start();
  });
  afterAll(async () => {
    await app.server?.close();
    await app.github.close();
    rmSync(home, { recursive: true, force: true });
  });
  return app;
}

export function gitIn(folder: string, ...args: string[]) {
  return execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).trim();
}
