import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Step, Suite } from '../../domain/suite.js';
import type { Package } from './packages.js';
import { isOtherRunner, isSideJob, recognize, unwrap, withoutCoverageTool } from './recognize.js';
import { type ScriptCall, scriptCalls } from './script-calls.js';
import { simpleCommands } from './shell-words.js';
import { isGenerator, SIDE_SCRIPT, StepFinder } from './steps.js';

const MAX_DEPTH = 12;

interface Scope {
  owner: Package;
  folder: string;
  env: Record<string, string>;
  coverage?: Suite['coverage'];
  /** The script that holds the command. */
  script: string;
  depth: number;
}

/**
 * Follows a test command through scripts, workspaces and task runners to the runners that it starts.
 * Other commands before a runner are its build; linters are left out.
 */
export function expandScript(
  command: string,
  owner: Package,
  script: string,
  all: ReadonlyMap<string, Package>,
): Suite[] {
  const suites: Suite[] = [];
  const build: Step[] = [];
  const suiteOf = (scope: Scope, text: string): Suite => {
    const name = [scope.folder, scope.script === 'test' ? '' : scope.script.replace(/^test:/, '')]
      .filter(Boolean)
      .join(': ');
    const { folder, env, coverage } = scope;
    return {
      name: name || 'tests',
      folder,
      runner: 'command',
      command: text,
      args: [],
      nodeArgs: [],
      env,
      build: [...build],
      coverage,
    };
  };

  /** Returns false for a command that Assayer cannot see through. */
  function follow(command: readonly string[], text: string, outer: Scope): boolean {
    const { words, env } = unwrap(command);
    const scope = { ...outer, env: { ...outer.env, ...env } };
    if (words.length === 0 || isSideJob(words)) return true;
    const wrapped = withoutCoverageTool(words);
    if (wrapped) {
      const [suiteCount, stepCount] = [suites.length, build.length];
      follow(wrapped.words, text, { ...scope, coverage: wrapped.coverage });
      if (suites.slice(suiteCount).some((suite) => suite.runner !== 'command')) return true;
      // Around an unknown runner, the coverage tool must stay to write its report.
      [suites.length, build.length] = [suiteCount, stepCount];
      return false;
    }
    const invocation = recognize(words);
    if (invocation)
      suites.push({ ...suiteOf(scope, text), ...invocation, coverage: scope.coverage ?? invocation.coverage });
    const calls = invocation ? [] : scriptCalls(words, scope.owner, all);
    for (const call of calls ?? []) enter(call, scope);
    // Yarn and pnpm run a program when no script has the name.
    return (
      calls !== undefined ||
      (/^(yarn|pnpm)$/.test(words[0] ?? '') && follow(words.slice(words[1] === 'run' ? 2 : 1), text, scope))
    );
  }

  function enter({ owner: callee, script: name, args, command }: ScriptCall, scope: Scope): void {
    if ((SIDE_SCRIPT.test(name) && !isGenerator(name)) || scope.depth > MAX_DEPTH) return;
    const [suiteCount, stepCount] = [suites.length, build.length];
    const inner = { ...scope, owner: callee, folder: callee.folder, depth: scope.depth + 1 };
    build.push(...new StepFinder(all).before(callee, name));
    expand(callee.scripts[`pre${name}`] ?? '', { ...inner, script: `pre${name}` });
    expand(command ?? `${callee.scripts[name]} ${quote(args)}`, { ...inner, script: name });
    if (isGenerator(name) && suites.length === suiteCount)
      build.splice(stepCount, build.length, ...new StepFinder(all).ofScript(callee, name, args, scope.env));
    // What one package runs for its own tests is no part of the next one's build.
    if (callee !== scope.owner && suites.length > suiteCount) build.length = stepCount;
  }

  function expand(text: string, outer: Scope): void {
    const scope = { ...outer };
    const commands = simpleCommands(text);
    const suiteCount = suites.length;
    const unknown: { step: Step; suite: Suite }[] = [];
    for (const { text: part, words } of commands) {
      if (words?.[0] === 'cd') {
        scope.folder = posix.join(scope.folder, words[1] ?? '').replace(/^\.$|\/$/, '');
        scope.owner = all.get(scope.folder) ?? scope.owner;
      } else if (words && unwrap(words).words.length === 0) scope.env = { ...scope.env, ...unwrap(words).env };
      else if (words && follow(words, part, scope)) continue;
      else if (words && isOtherRunner(unwrap(words).words)) suites.push(suiteOf(scope, part));
      else {
        const step = {
          folder: scope.folder,
          command: part,
          ...(Object.keys(scope.env).length > 0 && { env: scope.env }),
        };
        unknown.push({ step, suite: suiteOf(scope, part) });
        build.push(step);
      }
    }
    // In a test script with no runner that Assayer knows, the last command is the tests.
    const last = unknown.at(-1);
    if (last && suites.length === suiteCount && (scope.depth === 0 || /^(test|unit|spec)/.test(scope.script))) {
      build.splice(build.indexOf(last.step), 1);
      suites.push(last.suite);
    }
  }

  expand(command, { owner, folder: owner.folder, env: {}, script, depth: 0 });
  return suites;
}
