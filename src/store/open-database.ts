import { join } from 'node:path';
import { runMigrations } from 'bullmq';
import { Database } from './database.js';
import { migrate } from './migrations.js';

export interface DatabaseOptions {
  /** Unset: the embedded database under `home`. */
  url: string | undefined;
  home: string;
  onError: (error: Error) => void;
}

/** Connects, and migrates both BullMQ's schema and ours. */
export async function openDatabase({ url, home, onError }: DatabaseOptions): Promise<Database> {
  const driver = url
    ? await (await import('./postgres-driver.js')).openPostgres(url, onError)
    : await (await import('./embedded-driver.js')).openEmbedded(join(home, 'database'));
  const database = new Database(driver);
  try {
    await migrate(database);
    await driver.withConnection((connection) => runMigrations(connection));
  } catch (error) {
    await driver.close();
    throw error;
  }
  return database;
}
