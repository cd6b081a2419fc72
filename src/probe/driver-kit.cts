import net = require('node:net');
import path = require('node:path');
import readline = require('node:readline');

import type { DriverRequest } from '../domain/probe-protocol.js' with { 'resolution-mode': 'import' };
import type { TestResult } from '../domain/test-results.js' with { 'resolution-mode': 'import' };

import type Recorder = require('./recorder.cjs');

const recorder = (globalThis as unknown as { __assayer: Recorder }).__assayer;

/** Handles the host's requests one at a time, and ends the process when the host hangs up or one fails. */
async function serve(handle: (request: DriverRequest) => Promise<void>): Promise<never> {
  const { exit } = process;
  const channel = new net.Socket({ fd: 3 });
  try {
    for await (const line of readline.createInterface({ input: channel })) {
      recorder.refresh();
      await handle(JSON.parse(line));
      recorder.flush();
      channel.write('\n');
    }
  } catch (error) {
    console.error(error);
    exit(1);
  }
  return exit(0);
}

/** A failed test, placed at the innermost line of its own file that the stack names. */
function failure(name: string, file: string, message: string, stack: string, fallbackLine?: number): TestResult {
  // Mocha shortens the paths in a stack to start from its folder.
  const short = path.relative(process.cwd(), file);
  const places = [file, encodeURI(file), `(${short}`, ` ${short}`, `///${encodeURI(short)}`].map(
    (spelling) => stack.split(`${spelling}:`)[1],
  );
  const line = Number.parseInt(places.find((place) => place !== undefined) ?? '', 10) || fallbackLine;
  return { name, status: 'failed', message, line };
}

/** An error's kind and message. */
function describe(thrown: unknown): string {
  const error = thrown as { name?: string; message?: string } | undefined;
  if (typeof error?.message !== 'string') return String(thrown);
  return error.name && !error.message.startsWith(error.name) ? `${error.name}: ${error.message}` : error.message;
}

const relativeAll = (files: Iterable<string>): string[] => [...files].flatMap((file) => recorder.relative(file) || []);

export = { recorder, serve, failure, describe, relativeAll };
