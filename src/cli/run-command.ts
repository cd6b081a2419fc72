import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { otherNodeFor } from '../commands/job-node.js';
import type { Request } from '../commands/requests.js';
import { parseRequest } from '../commands/requests.js';
import { run } from '../commands/run.js';
import { hostFromEnvironment } from '../config/host.js';
import type { Job } from '../domain/job.js';
import { EXIT_CODES } from '../domain/report.js';
import { jsonPublisher, terminalPublisher } from './publishers.js';

const INTERRUPTED_EXIT = 130;

async function runAgainIn(node: string): Promise<number> {
  const child = spawn(node, process.argv.slice(1), { stdio: 'inherit' });
  // A terminal sends Ctrl-C to both processes, and a second one would cut the clean-up short.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, 'exit');
  return code ?? INTERRUPTED_EXIT;
}

/** Runs one command in the terminal, and returns its exit code. */
export async function runCommand(command: string, values: Record<string, unknown>): Promise<number> {
  const directory = resolve(String(values.C ?? '.'));
  const otherNode = await otherNodeFor({ directory }, process.env);
  if (otherNode) return runAgainIn(otherNode);

  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    // The first asks the job to clean up. A second one does not wait for that.
    process.on(signal, () => (interrupt.signal.aborted ? process.exit(INTERRUPTED_EXIT) : interrupt.abort()));
  }
  const interactive = process.stdin.isTTY === true && process.stdout.isTTY === true && !values.json;
  const host = hostFromEnvironment(process.env);

  let request: Request | undefined = parseRequest(command, values);
  let code = 0;
  while (request) {
    const job: Job = { id: randomBytes(4).toString('hex'), request, directory, host, interactive };
    const publisher = values.json ? jsonPublisher() : terminalPublisher();
    const report = await run(job, { signal: interrupt.signal, emit: publisher.progress });
    await publisher.publish(report);
    code = EXIT_CODES[report.outcome];
    request = report.choices?.prompted ? await (await import('./prompts.js')).nextRequest(request, report) : undefined;
  }
  return code;
}
