// The outside as a program sees it: the time, chance, the environment and stubbed functions.
import type { Setup } from '../../domain/search/protocol.js';
import type { StubTarget } from '../../domain/search/shape.js';
import { clock, installClock, RealDate } from './clock.js';
import { guard } from './guards.js';
import { follow, type Intercept, type Modules } from './loader.js';

type Callable = (...args: unknown[]) => unknown;

/** Gives the running program's value for a key of its world. Unset between runs, and while modules load. */
export const world = { read: undefined as ((key: string) => unknown) | undefined, draws: 0 };

const isRunning = (): boolean => world.read !== undefined && guard.loading === 0;
const bare = (from: string): string => from.replace(/^node:/, '');

function stubbed(index: number, original: unknown): Callable {
  return function (this: unknown, ...args: unknown[]): unknown {
    const fake = isRunning() ? world.read?.(`stub:${index}`) : original;
    return (fake as Callable).apply(this, args);
  };
}

function installEnvironment(names: ReadonlySet<string>): void {
  const changes = new Map<string, unknown>();
  const target = process.env;
  process.env = new Proxy(target, {
    get(_, key) {
      if (typeof key !== 'string') return undefined;
      const isRead = names.has(key) || (names.has('*') && /^(?!NODE_|TZ$|to[A-Z]|valueOf|then)\w+$/.test(key));
      if (isRunning() && isRead) return world.read?.(`env:${key}`);
      return changes.has(key) ? changes.get(key) : target[key];
    },
    set(_, key, value) {
      if (isRunning()) guard.breach ??= 'changes environment variables';
      else if (key === 'TZ') target.TZ = value;
      else changes.set(String(key), String(value));
      return true;
    },
  });
}

export function installWorld(setup: Setup): void {
  installClock(!setup.loopback);
  if (!setup.loopback) {
    clock.start = (): number => (isRunning() ? Number(world.read?.('clock')) : RealDate.now());
    const { random } = Math;
    Math.random = (): number => {
      const draws = isRunning() ? (world.read?.('random') as number[]) : [];
      return draws[Math.min(world.draws++, draws.length - 1)] ?? random();
    };
  }
  installEnvironment(new Set(setup.env.map(({ name }) => name)));
  for (const [index, { from, path }] of setup.stubs.entries()) {
    if (from === 'globalThis') patch(follow(globalThis, ['*', ...path.slice(0, -1)]), path.at(-1) ?? '', index);
  }
}

const patched = new WeakMap<object, Set<string>>();

function patch(owner: unknown, name: string, index: number): void {
  const holder = Object(owner);
  const names = patched.get(holder) ?? new Set();
  if (names.has(name) || typeof holder[name] !== 'function') return;
  patched.set(holder, names.add(name));
  Reflect.set(holder, name, stubbed(index, holder[name]));
}

/** Replaces the methods of imported objects, as a spy would. */
export function patchMethods(stubs: readonly StubTarget[], modules: Modules): void {
  for (const [index, { from, local, path, usedBy }] of stubs.entries()) {
    if (from === 'globalThis' || path.length < 2) continue;
    try {
      const exports = local ? modules.file(from) : modules.imported(from, usedBy[0] ?? '');
      patch(follow(exports, path.slice(0, -1)), path.at(-1) ?? '', index);
    } catch {
      // The file under test fails to load for the same reason, and that is reported.
    }
  }
}

/** Replaces imported functions, as a module mock would. */
export function interceptor(stubs: readonly StubTarget[]): Intercept {
  return (_file, from, exports) => {
    const mocks = new Map<string | symbol, Callable>();
    for (const [index, stub] of stubs.entries()) {
      const [name, member] = stub.path;
      if (name === undefined || member !== undefined || bare(stub.from) !== bare(from)) continue;
      mocks.set(name, stubbed(index, follow(exports, [name])));
    }
    if (mocks.size === 0) return exports;
    const whole = mocks.get('*') ?? (Object(exports).__esModule ? undefined : mocks.get('default'));
    const get = (_: object, key: string | symbol): unknown => mocks.get(key) ?? Object(exports)[key];
    return new Proxy(whole ?? {}, {
      get,
      ...(!whole && {
        has: (_, key) => key in Object(exports),
        ownKeys: () => Object.keys(Object(exports)),
        getOwnPropertyDescriptor: (_, key) => ({
          value: get(_, key),
          enumerable: true,
          configurable: true,
          writable: true,
        }),
      }),
    });
  };
}
