import childProcess = require('node:child_process');
import fs = require('node:fs');
import net = require('node:net');
import os = require('node:os');
import path = require('node:path');
import threads = require('node:worker_threads');
import callersOf = require('./callers.cjs');
import intercept = require('./intercept.cjs');
import pathArgument = require('./path-argument.cjs');

import type Recorder = require('./recorder.cjs');

/** Functions that write, with the position of the path that they write. */
const WRITERS = {
  writeFile: 0,
  appendFile: 0,
  createWriteStream: 0,
  truncate: 0,
  rm: 0,
  rmdir: 0,
  unlink: 0,
  mkdir: 0,
  chmod: 0,
  rename: 1,
  copyFile: 1,
  cp: 1,
  symlink: 1,
  link: 1,
};
const LOOPBACK = /^(localhost|127\.[\d.]+|::1?|0\.0\.0\.0|::ffff:127\.[\d.]+)$/;

/** Notices the writes, spawns and sockets of the repository's code, and lets the probe follow it into child processes. */
function watchEffects(recorder: Recorder, preload: string): void {
  const notice = (kind: 'write' | 'spawn' | 'socket', target: string, allowed = false): boolean => {
    if (!callersOf(recorder).involved) return false;
    recorder.effect(kind, target);
    if (recorder.control.refuse && !allowed) throw new Error(`Assayer refused a ${kind} by invented code: ${target}`);
    return true;
  };

  const noticeWrite = (argument: unknown): void => {
    const file = pathArgument(argument);
    if (file === undefined || file.startsWith(recorder.control.scratch) || file.startsWith('/dev/')) return;
    notice(
      'write',
      recorder.relative(file) ?? file,
      recorder.relative(file) !== undefined || file.startsWith(os.tmpdir() + path.sep),
    );
  };
  for (const [owner, suffix] of [
    [fs, ''],
    [fs, 'Sync'],
    [fs.promises, ''],
  ] as const) {
    for (const [name, position] of Object.entries(WRITERS))
      intercept(owner, name + suffix, (args) => noticeWrite(args[position]));
    intercept(owner, `open${suffix}`, ([file, flags]) => {
      if (typeof flags === 'string' && /[wa+]/.test(flags)) noticeWrite(file);
    });
  }

  intercept(net.Socket.prototype, 'connect', ([first, second]) => {
    const options = (Array.isArray(first) ? first[0] : first) as { host?: string; port?: number } | number;
    const host = (typeof options === 'object' ? options?.host : typeof second === 'string' && second) || 'localhost';
    // A test may talk to a server of its own. `fetch` connects later, when its caller has left the stack.
    if (LOOPBACK.test(host) || recorder.file === '') return;
    recorder.effect('socket', host);
    if (recorder.control.refuse) throw new Error(`Assayer refused a socket by invented code: ${host}`);
  });

  let children = 0;
  /** The variables that make a child of a test report as part of that test. */
  const follow = (program: string, variables: Record<string, string | undefined>): Record<string, string> => {
    // A library may start the process for the test after an await, with the test no longer on the stack.
    const byTest =
      notice('spawn', program) ||
      (recorder.file !== '' && !/\/(esbuild|jest-worker|tinypool)/.test(program + callersOf(recorder).files[0]));
    if (!byTest || (variables.ASSAYER_PROBE ?? recorder.controlFile) !== recorder.controlFile) return {};
    const child = `${process.pid}.${threads.threadId}.${children++}`;
    const isNode = program === process.execPath || program === 'node';
    if (isNode) recorder.log({ type: 'child', file: recorder.file, child });
    else recorder.incomplete = `it starts ${path.basename(program.split(' ')[0] ?? '')}`;
    const options = variables.NODE_OPTIONS ?? '';
    const NODE_OPTIONS = options.includes(preload) ? options : `--require ${JSON.stringify(preload)} ${options}`;
    return {
      NODE_OPTIONS,
      ASSAYER_PROBE: recorder.controlFile,
      ASSAYER_TEST_FILE: recorder.file,
      ASSAYER_CHILD: isNode ? child : '',
    };
  };
  intercept(childProcess.ChildProcess.prototype, 'spawn', ([options]) => {
    const spawning = options as { file: string; envPairs: string[] };
    const variables = Object.fromEntries(spawning.envPairs.map((pair) => pair.split(/=(.*)/s)));
    spawning.envPairs = Object.entries({ ...variables, ...follow(spawning.file, variables) }).map((pair) =>
      pair.join('='),
    );
  });
  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    intercept(childProcess, name, (args) => {
      const position = Array.isArray(args[1]) || args.length > 2 ? 2 : 1;
      const options = (args[position] ?? {}) as childProcess.SpawnSyncOptions;
      const variables = options.env ?? process.env;
      const program = name === 'execSync' || options.shell ? `sh -c ${args[0]}` : String(args[0]);
      args[position] = { ...options, env: { ...variables, ...follow(program, variables) } };
    });
  }
  intercept(threads, 'Worker', () => {
    if (recorder.file !== '') recorder.incomplete = 'it starts a worker thread';
  });
}

export = watchEffects;
