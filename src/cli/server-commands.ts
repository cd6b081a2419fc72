import type { ProcessRole } from '../app/server/config.js';

/** After draining, the time left for jobs to clean up and for the database to close. */
const CLOSING_SECONDS = 25;

/** The App: webhooks, run pages and jobs. Resolves when a signal has shut it down. */
export function serve(): Promise<void> {
  return runUntilSignalled('serve');
}

/** More jobs, from a PostgreSQL queue that `serve` fills. */
export function worker(): Promise<void> {
  return runUntilSignalled('worker');
}

export async function setup(): Promise<void> {
  const { startSetup } = await import('../app/server/setup/setup.js');
  const { url, done } = await startSetup(process.env);
  console.log(`Open this address in a browser to register the App on GitHub:\n\n  ${url}\n`);
  const { file, installUrl } = await done;
  console.log(`The App is registered, and its credentials are in ${file}.`);
  console.log(`Start it with "assayer serve", then install it on your repositories: ${installUrl}`);
}

async function runUntilSignalled(role: ProcessRole): Promise<void> {
  // Listening from the start, so that a signal during start-up still closes the database.
  const signalled = new Promise<void>((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => resolve());
  });
  const { startServer } = await import('../app/server/serve.js');
  const server = await startServer(process.env, { role });
  const { log } = server.services;
  // Node's own report of a crash would print secrets that the log hides.
  process.on('uncaughtException', (error) => {
    log.fatal({ err: error }, 'Crashed. Unfinished jobs resume when a worker starts');
    process.exit(1);
  });
  await signalled;
  setTimeout(
    () => {
      log.warn('Did not shut down in time. Unfinished jobs resume when a worker starts');
      process.exit(1);
    },
    (server.drainSeconds + CLOSING_SECONDS) * 1000,
  ).unref();
  await server.close();
  log.info('Stopped');
  process.exit();
}
