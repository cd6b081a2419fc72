// The line to the host. It blocks, because `require` must wait for a compiled module.
import fs from 'node:fs';
import type { Message } from '../../domain/search/protocol.js';
import { decode, encode } from './wire.js';

const { readSync, writeSync } = fs;
const CHANNEL = 3;
const HEARTBEAT_MILLISECONDS = 200;
const pause = new Int32Array(new SharedArrayBuffer(4));
const chunk = Buffer.alloc(1 << 16);

/** The real clock, which the code under test does not see. */
export const now: () => number = Date.now;

const [exit, reallyExit] = [process.exit.bind(process), Reflect.get(process, 'reallyExit')];

/** Ends the process, which the code under test may not do. */
export function quit(code: number): never {
  Reflect.set(process, 'reallyExit', reallyExit);
  process.removeAllListeners('exit');
  return exit(code);
}

function retrying(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') quit(1);
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

export function send(message: Message): void {
  const bytes = Buffer.from(`${encode(message)}\n`);
  for (let at = 0; at < bytes.length; ) at += retrying(() => writeSync(CHANNEL, bytes, at));
}

export function receive<Answer>(): Answer {
  const parts: Buffer[] = [];
  for (;;) {
    const size = retrying(() => readSync(CHANNEL, chunk));
    if (size === 0) quit(1);
    parts.push(Buffer.from(chunk.subarray(0, size)));
    if (chunk[size - 1] === 10) return decode(Buffer.concat(parts).toString()) as Answer;
  }
}

export function ask<Answer>(message: Message): Answer {
  send(message);
  return receive();
}

let [lastCulprit, lastBeat]: [string | undefined, number] = [undefined, 0];

/** Tells the host that the process lives, and what to blame if it dies now. */
export function announce(culprit: string | undefined, patient = false): void {
  const time = now();
  if (culprit === lastCulprit && !patient && time - lastBeat < HEARTBEAT_MILLISECONDS) return;
  [lastCulprit, lastBeat] = [culprit, patient ? 0 : time];
  send({ kind: 'alive', culprit, patient });
}
