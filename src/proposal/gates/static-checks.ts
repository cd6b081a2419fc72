import { text as readAll } from 'node:stream/consumers';
import type { GateResult } from '../../domain/reports/proposal.js';
import { Workspace } from '../../runners/workspace.js';
import type { JobContext } from '../../workspace/job-context.js';
import type { Worktree } from '../../workspace/worktree.js';
import { type Diagnostic, parseDiagnostics } from './diagnostics.js';
import { judgeRun, type ToolRun } from './tool-verdict.js';
import { type Tool, toolsFor } from './tools.js';

type Texts = ReadonlyMap<string, string>;
export type StaticGate = 'typecheck' | 'lint';

export interface StaticResult extends GateResult {
  name: StaticGate;
  /** Those that the new texts bring. */
  problems: Diagnostic[];
}

const MISSING: Readonly<Record<StaticGate, string>> = {
  typecheck: 'The repository has no type check.',
  lint: 'The repository has no linter.',
};

/** The repository's own formatter, type check and linter, in a worktree of their own. One call at a time. */
export class StaticChecks {
  readonly #workspace: Workspace;
  readonly #baselines = new Map<string, ToolRun>();

  constructor(private readonly context: JobContext) {
    this.#workspace = new Workspace(context, 'checks');
  }

  /** Formats the texts, and with `fix` lets the linter mend them. A result that touches a line of `originals` is not used. */
  async polish(files: Texts, originals: Texts, { fix = false } = {}): Promise<Texts> {
    const paths = [...files.keys()];
    const tools = [
      ...(fix ? await toolsFor('fix', paths, this.context) : []),
      ...(await toolsFor('format', paths, this.context)),
    ];
    if (tools.length === 0) return files;
    const worktree = await this.#holding(files);
    for (const tool of tools) await this.#run(worktree, tool);
    return new Map(
      [...files].map(([path, text]) => {
        const polished = worktree.read(path);
        return [path, polished.trim() && keepsLines(originals.get(path) ?? '', text, polished) ? polished : text];
      }),
    );
  }

  /** Formats and checks the texts. The linter gets one chance to mend its own complaints. */
  async finish(written: Texts, originals: Texts): Promise<{ files: Texts; results: StaticResult[] }> {
    const files = await this.polish(written, originals);
    const results = await this.check(files);
    if (!results.some(({ name, verdict }) => name === 'lint' && verdict === 'fail')) return { files, results };
    const fixed = await this.polish(written, originals, { fix: true });
    return { files: fixed, results: await this.check(fixed) };
  }

  async check(files: Texts): Promise<StaticResult[]> {
    const gates = await Promise.all(
      (['typecheck', 'lint'] as const).map(async (name) => ({
        name,
        tools: await toolsFor(name, [...files.keys()], this.context),
      })),
    );
    const tools = gates.flatMap((gate) => gate.tools);
    const runs = await this.#runAll(tools, files);
    const unexplained = tools.filter((tool) => runs.get(tool)?.code && !this.#baselines.has(this.#keyOf(tool)));
    for (const [tool, run] of await this.#runAll(
      unexplained.map((tool) => this.#onOriginals(tool)),
      new Map(),
    )) {
      this.#baselines.set(this.#keyOf(tool), run);
    }
    return gates.map(({ name, tools }) => {
      const results = tools.map((tool) => judgeRun(tool, runs.get(tool), this.#baselines.get(this.#keyOf(tool))));
      const worst = ['fail', 'unknown', 'pass'].flatMap((verdict) =>
        results.filter((result) => result.verdict === verdict),
      )[0];
      const { verdict, detail } = worst ?? { verdict: 'unknown', detail: MISSING[name] };
      return { name, verdict, detail, problems: results.flatMap(({ problems }) => problems) };
    });
  }

  /** A tool that is given its files knows the old problems of only those. */
  #keyOf(tool: Tool): string {
    return [tool.folder, tool.command, ...(tool.takesFiles ? this.#onOriginals(tool).files.sort() : [])].join('\0');
  }

  #onOriginals(tool: Tool): Tool {
    return { ...tool, files: tool.files.filter((file) => this.context.head.files.has(file)) };
  }

  async #runAll(tools: readonly Tool[], files: Texts): Promise<Map<Tool, ToolRun>> {
    if (tools.length === 0) return new Map();
    const worktree = await this.#holding(files);
    for (const suite of this.context.suites) await worktree.build(suite);
    return new Map(await Promise.all(tools.map(async (tool) => [tool, await this.#run(worktree, tool)] as const)));
  }

  #holding(files: Texts): Promise<Worktree> {
    return this.#workspace.sync(this.context.head, files);
  }

  async #run(worktree: Worktree, tool: Tool): Promise<ToolRun> {
    if (tool.takesFiles && tool.files.length === 0) return { reason: 'exited', code: 0, output: '', diagnostics: [] };
    const argv = ['sh', '-c', `exec 2>&1\n${tool.command}${tool.takesFiles ? ' "$@"' : ''}`, 'sh'] as const;
    const paths = tool.files.map((file) => `${worktree.root}/${file}`);
    const running = worktree.start({
      argv: [...argv, ...paths],
      folder: tool.folder,
      toolchain: true,
      env: { CI: '1' },
    });
    // `Exit.output` is cut when long, and every line counts here.
    const [output, exit] = await Promise.all([readAll(running.stdout).catch(() => running.output()), running.exit]);
    this.context.signal.throwIfAborted();
    return { ...exit, output, diagnostics: parseDiagnostics(output, worktree.root, tool.folder) };
  }
}

/** Whether every line of `original` that `written` still has is also in `polished`. */
function keepsLines(original: string, written: string, polished: string): boolean {
  const [had, has] = [new Set(written.split('\n')), new Set(polished.split('\n'))];
  return original.split('\n').every((line) => !had.has(line) || has.has(line));
}
