import { text as readAll } from 'node:stream/consumers';
import type { GateResult } from '../domain/reports/proposal.js';
import { plural } from '../domain/words.js';
import type { Exit } from '../sandbox/sandbox.js';
import type { JobContext } from '../workspace/job-context.js';
import { openWorktree, type Worktree } from '../workspace/worktree.js';
import { firstLines } from './attribute.js';
import { type Diagnostic, newDiagnostics, parseDiagnostics } from './diagnostics.js';
import { type Tool, toolsFor } from './tools.js';

type Texts = ReadonlyMap<string, string>;
export type StaticGate = 'typecheck' | 'lint';

export interface StaticResult extends GateResult {
  name: StaticGate;
  /** Those that the new texts bring. */
  problems: Diagnostic[];
}

interface ToolRun extends Exit {
  diagnostics: Diagnostic[];
}

const COMMAND_NOT_FOUND = 127;
const MISSING: Readonly<Record<StaticGate, string>> = {
  typecheck: 'The repository has no type check.',
  lint: 'The repository has no linter.',
};

/** The repository's own formatter, type check and linter, in a worktree of their own. One call at a time. */
export class StaticChecks {
  #worktree: Promise<Worktree> | undefined;
  readonly #baselines = new Map<string, ToolRun>();

  constructor(private readonly context: JobContext) {}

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

  async check(files: Texts): Promise<StaticResult[]> {
    const gates = await Promise.all(
      (['typecheck', 'lint'] as const).map(async (name) => ({
        name,
        tools: await toolsFor(name, [...files.keys()], this.context),
      })),
    );
    const tools = gates.flatMap((gate) => gate.tools);
    const runs = await this.#runAll(tools, files);
    const unexplained = tools.filter((tool) => runs.get(tool)?.code && !this.#baselines.has(keyOf(tool)));
    for (const [tool, run] of await this.#runAll(
      unexplained.map((tool) => this.#onOriginals(tool)),
      new Map(),
    )) {
      this.#baselines.set(keyOf(tool), run);
    }
    return gates.map(({ name, tools }) => {
      const results = tools.map((tool) => judge(tool, runs.get(tool), this.#baselines.get(keyOf(tool))));
      const worst = ['fail', 'unknown', 'pass'].flatMap((verdict) =>
        results.filter((result) => result.verdict === verdict),
      )[0];
      const { verdict, detail } = worst ?? { verdict: 'unknown', detail: MISSING[name] };
      return { name, verdict, detail, problems: results.flatMap(({ problems }) => problems) };
    });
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

  async #holding(files: Texts): Promise<Worktree> {
    this.#worktree ??= openWorktree(this.context, this.context.head, 'checks');
    const worktree = await this.#worktree;
    await worktree.sync(this.context.head, files);
    return worktree;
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

const keyOf = ({ folder, command }: Tool): string => `${folder}\0${command}`;

function judge(tool: Tool, run: ToolRun | undefined, before: ToolRun | undefined): Omit<StaticResult, 'name'> {
  const unknown = (why: string): Omit<StaticResult, 'name'> => ({
    verdict: 'unknown',
    detail: `${tool.label} ${why}`,
    problems: [],
  });
  if (run?.reason !== 'exited') return unknown(`did not finish (${run?.reason}).`);
  if (run.code === COMMAND_NOT_FOUND) return unknown(`could not start: ${firstLines(run.output, 1)}`);
  const problems = run.code === 0 ? [] : newDiagnostics(before?.diagnostics ?? [], run.diagnostics);
  if (run.code !== 0 && problems.length === 0 && before?.code === 0) {
    problems.push(...tool.files.map((file) => ({ file, line: undefined, message: firstLines(run.output) })));
  }
  const [first] = problems;
  if (first)
    return {
      verdict: 'fail',
      detail: `${first.file}${first.line ? `:${first.line}` : ''}: ${first.message}`,
      problems,
    };
  if (run.code !== 0 && run.diagnostics.length === 0)
    return unknown(`fails without the proposal too: ${firstLines(run.output, 1)}`);
  if (tool.listsFiles && !tool.files.some((file) => run.output.includes(`/${file}\n`)))
    return unknown('does not look at these test files.');
  if (run.code === 0) return { verdict: 'pass', detail: tool.label, problems };
  // A script such as `a && b` stops at the first failure, so its later steps did not see the new files.
  if (tool.command.includes('&&'))
    return unknown(`stops at ${plural(run.diagnostics.length, 'problem')} that the repository had before.`);
  return {
    verdict: 'pass',
    detail: `${tool.label} finds nothing new; ${plural(run.diagnostics.length, 'problem was', 'problems were')} there before.`,
    problems,
  };
}

/** Whether every line of `original` that `written` still has is also in `polished`. */
function keepsLines(original: string, written: string, polished: string): boolean {
  const [had, has] = [new Set(written.split('\n')), new Set(polished.split('\n'))];
  return original.split('\n').every((line) => !had.has(line) || has.has(line));
}
