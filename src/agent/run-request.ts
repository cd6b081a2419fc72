import { randomBytes } from 'node:crypto';
import { parseRequest } from '../commands/requests.js';
import { run } from '../commands/run.js';
import { hostFromEnvironment } from '../config/host.js';
import { describeError } from '../domain/errors.js';
import type { JobControls } from '../domain/progress.js';
import type { Report } from '../domain/report.js';

/** Runs a command for an agent, exactly as the terminal would. Like `run`, it never throws. */
export async function runRequest(
  command: string,
  values: Record<string, unknown>,
  { directory, ...controls }: JobControls & { directory: string },
): Promise<Report> {
  try {
    const request = parseRequest(command, values);
    const host = hostFromEnvironment(process.env);
    return await run({ id: randomBytes(4).toString('hex'), request, directory, host }, controls);
  } catch (error) {
    return { version: 1, outcome: 'error', command, error: describeError(error) };
  }
}
