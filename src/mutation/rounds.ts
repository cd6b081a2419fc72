import MagicString from 'magic-string';
import type { Node } from 'oxc-parser';
import type { RunnerName } from '../domain/suite.js';
import { isFunction, parseSource, walk } from '../source/ast.js';

/** One pass over a file's tests, under a group named `label`. Without `mutant` it is a control. */
export interface Round {
  label: string;
  mutant?: number;
  tests: readonly string[];
}

const HOISTED_MOCK = /^(?:vi|jest)\s*\.(?:mock|unmock)\(/;

/** Statements that give `__describe`, `__before` and `__after`. */
function frameworkNames(runner: RunnerName, isModule: boolean): string | undefined {
  switch (runner) {
    case 'vitest':
      return "import { describe as __describe, beforeAll as __before, afterAll as __after } from 'vitest';";
    case 'node':
      return isModule
        ? "import { describe as __describe, before as __before, after as __after } from 'node:test';"
        : "const { describe: __describe, before: __before, after: __after } = require('node:test');";
    case 'jest':
      return 'const __describe = describe, __before = beforeAll, __after = afterAll;';
    case 'mocha':
      return 'const __describe = describe, __before = before, __after = after;';
    case 'playwright':
    case 'command':
      return undefined;
  }
}

function ownNameOf(node: Node): string | undefined {
  if (node.type !== 'ExpressionStatement' || node.expression.type !== 'CallExpression') return undefined;
  const {
    callee,
    arguments: [name],
  } = node.expression;
  const isTest = callee.type === 'Identifier' && (callee.name === 'test' || callee.name === 'it');
  return isTest && name?.type === 'Literal' && typeof name.value === 'string' ? name.value : undefined;
}

function awaitsAtTop(statement: Node): boolean {
  let found = false;
  walk(statement, (node) => {
    found ||= node.type === 'AwaitExpression';
    return !isFunction(node);
  });
  return found;
}

/**
 * A test file rewritten to declare its tests once for each round, so that its imports load once for all of them.
 * Nothing if the file's statements cannot move into a function.
 */
export function withRounds(
  path: string,
  text: string,
  runner: RunnerName,
  rounds: readonly Round[],
): string | undefined {
  const { program, error } = parseSource(path, text);
  const names = frameworkNames(
    runner,
    program.body.some((statement) => statement.type === 'ImportDeclaration'),
  );
  const isFixed = (statement: Node): boolean => statement.type.startsWith('Export') || awaitsAtTop(statement);
  if (error !== undefined || names === undefined || program.body.some(isFixed)) return undefined;

  const code = new MagicString(text);
  walk(program, (node) => {
    const name = ownNameOf(node);
    // Declaring every test in every round would cost more than running the wanted ones.
    if (name !== undefined)
      code.prependRight(node.start, `{ if (__wants(${JSON.stringify(name)})) `).appendLeft(node.end, ' }');
    return name === undefined;
  });
  const staysOnTop = (statement: Node): boolean =>
    /^(?:TS)?Import/.test(statement.type) ||
    ('directive' in statement && Boolean(statement.directive)) ||
    HOISTED_MOCK.test(text.slice(statement.start, statement.end));
  const print = (statements: Node[]): string => statements.map(({ start, end }) => code.slice(start, end)).join(';\n');
  const plan = JSON.stringify(rounds);
  return `// @ts-nocheck
${text.slice(program.hashbang?.end ?? 0, program.body[0]?.start)}${print(program.body.filter(staysOnTop))};
${names}
${plan}.forEach(function (__round) { __describe(__round.label, function () {
function __wants(name) { return __round.tests.some(function (full) { return full.indexOf(name) >= 0; }); }
__before(function () { globalThis.__assayer.mutant = __round.mutant; });
__after(function () { globalThis.__assayer.mutant = undefined; });
(function () {\n${print(program.body.filter((statement) => !staysOnTop(statement)))}\n}).call(this);
}); });
`;
}
