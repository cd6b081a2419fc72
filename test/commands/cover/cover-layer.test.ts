import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram, skipWithout } from '../../support/programs.js';
import { CLI, createProject, type Project } from '../../support/project.js';

const CORE = 'src/modules/shop/core';
const LAYER = ['--module', 'shop', '--layer', 'core'];
const testOf = (name: string, call: string, value: string) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from './${name}.js';

test('works', () => {
  assert.equal(${call}, ${value});
});
`;
const FILES = {
  [`${CORE}/price.js`]:
    'export function price(units) {\n  if (units >= 100) {\n    return units * 4;\n  }\n  return units * 5;\n}\n',
  [`${CORE}/price.test.js`]: testOf('price', 'price(2)', '10'),
  [`${CORE}/latest.js`]: 'export function latest(a, b) {\n  return a > b ? a : b;\n}\n',
  [`${CORE}/schema.js`]: "export const columns = ['id'];\n",
  'src/modules/shop/boundary/isAdult.js': 'export const isAdult = (age) => age >= 18;\n',
  'src/modules/shop/boundary/isAdult.test.js': testOf('isAdult', 'isAdult(40)', 'true'),
};
const [ENTER, DOWN, SPACE, CONTROL_C] = ['\r', '\u001b[B', ' ', '\u0003'];

/** Runs the CLI under a real pseudo-terminal, which util-linux's `script` provides. It has no size. */
function inTerminal(project: Project, ...args: string[]) {
  const command = quote([process.execPath, CLI, ...args]);
  const env = { ...project.env, TERM: 'xterm', SHELL: '/bin/sh', CI: undefined };
  const child = execa('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd: project.dir,
    env,
    reject: false,
  });
  onTestFinished(() => void child.kill());
  let [output, seen] = ['', 0];
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  const screen = () => stripVTControlCharacters(output);
  return {
    screen,
    exitCode: async () => (await child).exitCode,
    async answer(question: string, ...keys: string[]) {
      await vi.waitFor(() => expect(screen().slice(seen)).toContain(question), { timeout: 120_000 });
      for (const key of keys) {
        seen = screen().length;
        child.stdin.write(key);
        await vi.waitFor(() => expect(screen().length).toBeGreaterThan(seen), { timeout: 60_000 });
      }
    },
  };
}

const scriptProgram = () => (process.platform === 'linux' ? findProgram('script') : '');

test('in a terminal, asks for the layer, the strategy and the files', async (context) => {
  skipWithout(context, "util-linux's script", scriptProgram());
  const project = await createProject('node', FILES);
  const terminal = inTerminal(project, 'cover', '--module', 'shop', '--budget', '20');
  await terminal.answer('Which layer?', DOWN, ENTER);
  await terminal.answer('The hexagonal template: 90 to 100% for core', DOWN, ENTER);
  await terminal.answer('What is the target', '7', '5', ENTER);
  await terminal.answer('What should be tested?', ENTER);
  await terminal.answer('What should be skipped?', ENTER);
  await terminal.answer('Which files should get tests?', DOWN, DOWN, DOWN, ENTER);
  await terminal.answer('Space picks one', SPACE, ENTER);

  expect(await terminal.exitCode(), terminal.screen()).toBe(0);
  expect(terminal.screen()).toMatch(/Coverage 50% \(2 of 4 lines\) · target 75% \(custom\) · gap 25 points/);
  expect(terminal.screen()).toMatch(
    /latest.js +untested[\s\S]*price.js +partial 66.66%, not line 3[\s\S]*schema.js +skipped \(schemas\)/,
  );
  expect(terminal.screen()).toContain('assayer approve test/shop-core-coverage');
  expect(project.git('diff', '--name-only', 'main', 'test/shop-core-coverage')).toBe(`${CORE}/latest.test.js`);
});

test('at 100%, a terminal offers three choices, and Ctrl-C there ends quietly', async (context) => {
  skipWithout(context, "util-linux's script", scriptProgram());
  const project = await createProject('node', FILES);
  const terminal = inTerminal(project, 'cover', '--layer', 'boundary', '--strategy', 'hexagonal');
  await terminal.answer('Strengthen the tests', CONTROL_C);

  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen()).toMatch(/Stop[\s\S]*Verify the tests' quality/);
  expect(project.git('branch', '--list', 'test/*')).toBe('');
});

test('with no terminal nothing waits, and strengthening finds the boundary', async () => {
  const project = await createProject('node', FILES);
  const boundary = ['cover', '--module', 'shop', '--layer', 'boundary'];
  const { exitCode, stdout } = await project.start(...boundary);
  expect(exitCode).toBe(0);
  expect(stdout).toContain('assayer cover --module shop --layer boundary --strengthen');

  const { report } = await project.assayer(...boundary, '--strengthen');
  expect(report.proposal.patch).toContain('isAdult(18)');
});

test('the target is about the whole layer, whichever files were chosen', async () => {
  const project = await createProject('node', FILES);
  const { exitCode, report } = await project.assayer('cover', ...LAYER, '--only', 'partial');

  expect(exitCode).toBe(1);
  expect(report.proposal).toMatchObject({
    files: [`${CORE}/price.test.js`],
    target: { percent: 90, before: 2, after: 3, total: 4 },
  });
});
