// Loads the repository's modules as CommonJS that the host compiled, so that a fresh copy costs one call each.
import fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import type { Resolution, Setup, Variant } from '../../domain/search/protocol.js';
import { announce, ask } from './channel.js';
import { guard } from './guards.js';
import { probes } from './trace.js';

const { readFileSync } = fs;
const PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname', '__probe', '__meta'];
/** Marks a module that is ESM in its source. The host's compiler sets it. */
const ESM = Symbol.for('assayer.esm');

type Factory = (...args: unknown[]) => unknown;
/** Lets the world put its stubs between a file and what it imports. */
export type Intercept = (file: string, from: string, exports: unknown) => unknown;

const resolutions = new Map<string, Resolution>();
const factories = new Map<string, Factory>();
const packages = new Map<string, unknown>();

export const isEsm = (exports: unknown): boolean => Object(exports)[ESM] === true;

function resolve(specifier: string, from: string): Resolution {
  if (isBuiltin(specifier)) return { kind: 'package', path: specifier.replace(/^(node:)?/, 'node:') };
  const key = `${dirname(from)}\0${specifier}`;
  const resolution = resolutions.get(key) ?? ask<Resolution>({ kind: 'resolve', specifier, from });
  resolutions.set(key, resolution);
  return resolution;
}

function factoryOf(path: string, variant: Variant): Factory {
  const key = `${variant}\0${path}`;
  let factory = factories.get(key);
  if (factory) return factory;
  let text = '';
  try {
    text = readFileSync(path, 'utf8');
  } catch {
    // A harness exists only in the host.
  }
  const code = ask<string>({ kind: 'compile', path, text, variant });
  try {
    factory = compileFunction(code, PARAMETERS, { filename: path }) as Factory;
  } catch (error) {
    if (!/\bawait\b/.test(code)) throw error;
    factory = compileFunction(`return (async () => {${code}\n})();`, PARAMETERS, { filename: path }) as Factory;
  }
  factories.set(key, factory);
  return factory;
}

/** One copy of the repository's modules. Packages are shared by all copies. */
export class Modules {
  readonly #loaded = new Map<string, { exports: unknown }>();
  /** Modules that are still at a top-level `await`. */
  readonly pending: Promise<unknown>[] = [];

  constructor(
    private readonly setup: Setup,
    private readonly variant: Variant,
    private readonly intercept: Intercept,
  ) {}

  get size(): number {
    return this.#loaded.size;
  }

  /** The exports of a file, given by its path in the repository. */
  file(file: string): unknown {
    const path = `${this.setup.root}/${file}`;
    return this.#loaded.get(path)?.exports ?? this.#whileLoading(() => this.#source(path));
  }

  /** What `specifier` means in the repository file `from`, without any stub. */
  imported(specifier: string, from: string): unknown {
    const path = `${this.setup.root}/${from}`;
    return this.#whileLoading(() => this.#load(resolve(specifier, path), specifier, path));
  }

  #whileLoading(load: () => unknown): unknown {
    guard.loading++;
    try {
      return load();
    } finally {
      guard.loading--;
    }
  }

  #nameOf(path: string): string {
    return relative(this.setup.root, path).replaceAll(sep, '/');
  }

  #load(resolution: Resolution, specifier: string, from: string): unknown {
    if (resolution.kind === 'source') return this.#source(resolution.path);
    if (resolution.kind === 'asset') return { __esModule: true, default: new Proxy({}, { get: (_, key) => key }) };
    const id = resolution.kind === 'missing' ? specifier : resolution.path;
    if (packages.has(id)) return packages.get(id);
    announce(undefined, true);
    try {
      packages.set(id, createRequire(from)(id));
      return packages.get(id);
    } catch (error) {
      // Node cannot require a package with a top-level await, or one that was written for a bundler.
      const code = (error as NodeJS.ErrnoException).code ?? '';
      const needsCompiling =
        error instanceof SyntaxError || /^ERR_(REQUIRE|UNKNOWN_FILE|UNSUPPORTED|MODULE_NOT)/.test(code);
      if (resolution.kind === 'missing' || !needsCompiling) throw error;
      packages.set(id, this.#source(id));
      return packages.get(id);
    }
  }

  #source(path: string): unknown {
    const known = this.#loaded.get(path);
    if (known) return known.exports;
    const module = { exports: {} as unknown, id: path, filename: path, parent: {} };
    const require = (specifier: string): unknown =>
      this.#whileLoading(() => {
        const resolution = resolve(specifier, path);
        const exports = this.#load(resolution, specifier, path);
        if (this.setup.stubs.length === 0) return exports;
        const from = resolution.kind === 'source' ? this.#nameOf(resolution.path) : specifier;
        return this.intercept(this.#nameOf(path), from, exports);
      });
    require.resolve = (specifier: string): string => createRequire(path).resolve(specifier);
    require.cache = {};
    const meta = {
      get url() {
        return pathToFileURL(path).href;
      },
      filename: path,
      dirname: dirname(path),
      env: process.env,
      require,
    };
    this.#loaded.set(path, module);
    try {
      const factory = factoryOf(path, this.variant);
      const result = factory.call(module.exports, module.exports, require, module, path, meta.dirname, probes, meta);
      if (result instanceof Promise) this.pending.push(result);
    } catch (error) {
      this.#loaded.delete(path);
      throw error;
    }
    return module.exports;
  }
}

/** An export by name, as `import` or `require` would give it. */
export function exportOf(exports: unknown, name: string): unknown {
  if (name === '*') return exports;
  const holder = Object(exports);
  return name === 'default' && !holder.__esModule && !('default' in holder) ? exports : holder[name];
}

export function follow(exports: unknown, [name = '*', ...members]: readonly string[]): unknown {
  return members.reduce((owner, member) => Object(owner)[member], exportOf(exports, name));
}
