import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import type { Request } from '../commands/requests.js';
import { parseRequest } from '../commands/requests.js';
import { run } from '../commands/run.js';
import { hostFromEnvironment } from '../config/host.js';
import type { Job } from '../domain/job.js';
import { EXIT_CODES } from '../domain/report.js';
import { interruptSignal, runInOtherNode } from './process-control.js';
import { jsonPublisher, terminalPublisher } from './publishers.js';

/** Runs one command in the terminal, and returns its exit code. */
export async function runCommand(command: string, values: Record<string, unknown>): Promise<number> {
  const directory = resolve(String(values.C ?? '.'));
  const otherCode = await runInOtherNode(directory);
  if (otherCode !== undefined) return otherCode;

  const signal = interruptSignal();
  const interactive = process.stdin.isTTY === true && process.stdout.isTTY === true && !values.json;
  const host = hostFromEnvironment(process.env);

  let request: Request | undefined = parseRequest(command, values);
  let code = 0;
  while (request) {
    const job: Job = { id: randomBytes(4).toString('hex'), request, directory, host, interactive };
    const publisher = values.json ? jsonPublisher() : terminalPublisher();
    const report = await run(job, { signal, emit: publisher.progress });
    await publisher.publish(report);
    code = EXIT_CODES[report.outcome];
    request = report.choices?.prompted ? await (await import('./prompts.js')).nextRequest(request, report) : undefined;
  }
  return code;
}
