// The sandbox keeps the machine safe. These guards notice the attempt, since a test that makes one is unfit to keep.
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { burn } from './trace.js';

type Callable = (...args: unknown[]) => unknown;
const builtin = createRequire(import.meta.url);
const FILE_WRITES =
  /^(write|append|mk|rm|unlink|rename|copy|cp|l?ch(mod|own)|truncate|symlink|link|l?utimes|createWrite)/;
const FILE_READS = /^(read|open|l?stat|exists|access|realpath|watch|createRead|glob)/;
/** Natives that can fill the memory in one call, which no probe would see. */
const LARGE = 100_000;

export const guard = {
  /** While a module loads, it may read files. */
  loading: 0,
  /** What the running program tried to do to the outside. */
  breach: undefined as string | undefined,
};

export function refuse(what: string): never {
  guard.breach ??= what;
  throw new Error(`Refused: the code ${what}`);
}

function replace(owner: object, name: string, wrap: (original: Callable) => Callable): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  const replacement = wrap(original as Callable);
  for (const key of Object.keys(original)) Reflect.set(replacement, key, Reflect.get(original, key));
  Reflect.set(owner, name, replacement);
}

function forbid(owner: object, names: readonly string[], what: string, allowed = (): boolean => false): void {
  for (const name of names) {
    replace(owner, name, (original) => {
      return function (this: unknown, ...args: unknown[]): unknown {
        return allowed() ? original.apply(this, args) : refuse(what);
      };
    });
  }
}

function meter(owner: object, name: string, sizeOf: (self: ArrayLike<unknown>, first: unknown) => unknown): void {
  replace(owner, name, (original) => {
    return function (this: ArrayLike<unknown>, ...args: unknown[]): unknown {
      const size = Number(sizeOf(this, args[0]));
      if (size > LARGE && guard.loading === 0) burn(size);
      return original.apply(this, args);
    };
  });
}

export function installGuards(loopback: boolean): void {
  const fs = builtin('node:fs');
  const isLoading = (): boolean => guard.loading > 0;
  for (const owner of [fs, fs.promises]) {
    const named = (pattern: RegExp): string[] => Object.keys(owner).filter((name) => pattern.test(name));
    forbid(owner, named(FILE_WRITES), 'writes files');
    forbid(owner, named(FILE_READS), 'reads files', () => loopback || isLoading());
  }
  const starters = ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'];
  forbid(builtin('node:child_process'), starters, 'starts a process');
  forbid(builtin('node:worker_threads'), ['Worker'], 'starts a thread');
  forbid(process, ['exit', 'reallyExit', 'abort', 'kill'], 'ends the process');
  forbid(process, ['chdir'], 'changes the working folder');
  const os = builtin('node:os');
  const machine = ['homedir', 'hostname', 'userInfo', 'cpus', 'networkInterfaces', 'totalmem', 'tmpdir', 'release'];
  forbid(os, machine, 'depends on the machine', () => loopback || isLoading());
  forbid(builtin('node:dgram'), ['createSocket'], 'uses the network');
  if (!loopback) {
    const net = builtin('node:net');
    forbid(net.Socket.prototype, ['connect'], 'uses the network');
    forbid(net.Server.prototype, ['listen'], 'listens on a port');
    forbid(builtin('node:dns'), ['lookup', 'resolve'], 'uses the network');
    for (const name of ['node:http', 'node:https']) forbid(builtin(name), ['request', 'get'], 'uses the network');
  }
  Reflect.set(globalThis, 'fetch', () => refuse('uses the network'));
  for (const stream of [process.stdout, process.stderr]) stream.write = (): boolean => true;
  for (const name of Object.keys(console)) if (name !== 'Console') replace(console, name, () => (): void => {});
  meter(Array.prototype, 'fill', (self) => self.length);
  meter(Array.prototype, 'concat', (self) => self?.length);
  meter(Array, 'from', (_, source) => (source as ArrayLike<unknown> | undefined)?.length);
  for (const name of ['repeat', 'padStart', 'padEnd']) meter(String.prototype, name, (_, size) => size);
  syncBuiltinESMExports();
}

const VITAL = [Object.prototype, Array.prototype, Function.prototype];
const OTHERS = [String.prototype, Number.prototype, Date.prototype, Promise.prototype, RegExp.prototype];

function removeAdditions(prototypes: readonly object[]): boolean {
  let found = false;
  for (const prototype of prototypes) {
    for (const key in prototype) found = Reflect.deleteProperty(prototype, key) || found;
  }
  return found;
}

/** Undoes additions to the prototypes that the search itself relies on, and says whether there were any. */
export const repairVitalPrototypes = (): boolean => removeAdditions(VITAL);
export const repairOtherPrototypes = (): boolean => removeAdditions(OTHERS);
