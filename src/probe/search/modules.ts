import type { Setup } from '../../domain/search/protocol.js';
import * as apps from './apps/index.js';
import { announce } from './channel.js';
import { asRequired } from './exports.js';
import type { Importer } from './importer.js';
import { probes, trace } from './trace.js';

/** One copy of the repository's modules. */
export class Modules {
  readonly #exports = new Map<string, unknown>();

  constructor(
    private readonly setup: Setup,
    private readonly importer: Importer,
  ) {}

  has(file: string): boolean {
    return this.#exports.has(file);
  }

  /** The exports of a file that was loaded, by its path in the repository. */
  file(file: string): unknown {
    return this.#exports.get(file);
  }

  /** Throws what loading throws. */
  async load(file: string): Promise<unknown> {
    if (this.has(file)) return this.file(file);
    // The first time, the runner must compile the file and all that it imports.
    if (!trace.loadedFiles.has(file)) announce(undefined, true);
    const exports = file === this.setup.harness?.file ? await this.#harness() : await this.#source(file);
    this.#exports.set(file, exports);
    return exports;
  }

  /** A repository file or a package, as an import names it. */
  imported({ from, local }: { from: string; local: boolean }): Promise<unknown> {
    return local ? this.load(from) : this.importer.package(from);
  }

  async #source(file: string): Promise<unknown> {
    const exports = await this.importer.file(file);
    return this.setup.commonJsFiles.includes(file) ? asRequired(exports) : exports;
  }

  async #harness(): Promise<unknown> {
    const { code = '', imports = [] } = this.setup.harness ?? {};
    const imported = new Map<string, unknown>();
    for (const wanted of imports) imported.set(wanted.from, await this.imported(wanted));
    const exports = {};
    const define = new Function('exports', 'require', 'apps', '__probe', code);
    define(
      exports,
      (from: string) => imported.get(from),
      apps,
      () => probes,
    );
    return exports;
  }
}
