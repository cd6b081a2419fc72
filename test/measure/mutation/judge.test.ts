import { expect, test } from 'vitest';
import { createProject } from '../../support/project.js';

const SOURCE = `const DAY = 24 * 60;
const week = () => DAY * 7;
function count(n) {
  let steps = 0;
  for (let i = 0; i < n; i++) steps += 1;
  return steps;
}
let cached;
const once = () => (cached ??= 2 + 3);
const seen = new Set();
const note = (n) => seen.add(n + 10);
const share = (n) => (globalThis.shared ??= new Set()).add(n + 20);
const open = (n) => new Array(n + 4).length;
const loose = (n) => n + 1;
const idle = (n) => n - 1;
`;
const NAMES = '{ week, count, once, seen, note, share, open, loose, idle }';
const TESTS = `let minutes;
HOOK(() => { minutes = week(); open(0); });
it('week', () => assert.equal(minutes, 10080));
it('count', () => assert.equal(count(3), 3));
it('once', () => assert.equal(once(), 5));
it('note', () => { note(1); assert.ok(seen.has(11)); });
it('share', () => { share(1); assert.ok(globalThis.shared.has(21)); });
it('loose', () => assert.notEqual(loose(1), undefined));
`;
const modules = (framework, hook) => ({
  'src/time.js': `${SOURCE}export ${NAMES};\n`,
  'test/time.test.js': `import assert from 'node:assert';\nimport { ${hook} as HOOK, it } from '${framework}';\nimport ${NAMES} from '../src/time.js';\n${TESTS}`,
});
const scripts = (hook, opening = '') => ({
  'src/time.js': `${SOURCE}module.exports = ${NAMES};\n`,
  'test/time.test.js': `${opening}const assert = require('node:assert');\nconst ${NAMES} = require('../src/time.js');\n${TESTS.replace('HOOK', hook)}`,
});

async function verdicts(project, ...args) {
  const { report } = await project.assayer('verify', 'src/time.js', ...args);
  return {
    report,
    of: Object.fromEntries(report.mutation.mutants.map(({ replacement, verdict }) => [replacement, verdict])),
  };
}

test.each([
  ['vitest', 'vitest', modules('vitest', 'beforeAll')],
  ['node:test', 'node', modules('node:test', 'before')],
  [
    'node:test with CommonJS',
    { scripts: { test: 'node --test' } },
    scripts('before', "const { before, it } = require('node:test');"),
  ],
  ['jest', 'jest', scripts('beforeAll')],
  ['mocha', 'mocha', scripts('before')],
])('under %s, judges code that runs at import, in a hook, behind state and without end', async (_, kind, files) => {
  const { report, of } = await verdicts(await createProject(kind, files));
  expect(of).toMatchObject({
    '24 / 60': 'killed',
    'DAY / 7': 'killed',
    'n - 4': 'killed',
    'i <= n': 'killed',
    'i--': 'timeout',
    '2 - 3': 'killed',
    'n - 10': 'killed',
    'n - 20': 'killed',
    'n - 1': 'survived',
    'n + 1': 'uncovered',
  });
  expect(report.mutation.unjudged).toBe(0);
});

test('a mutant in a long loop is not taken for an endless one', async () => {
  const project = await createProject('mocha', {
    'src/time.js': 'exports.half = function (n) { return n / 2; };\n',
    'test/time.test.js':
      "const { half } = require('../src/time.js');\nit('spins', () => { for (let i = 0; i < 3e6; i++) half(i); });",
  });
  expect((await verdicts(project)).report.mutation).toMatchObject({ killed: 0, survived: 2 });
});

test('a mutant is judged in a process that a test starts through the shell', async () => {
  const project = await createProject('mocha', {
    'src/time.js': 'exports.next = (n) => n + 1;\nexports.twice = (n) => n * 2;\n',
    'test/time.test.js': `const assert = require('node:assert');
const { execSync } = require('node:child_process');
it('runs', () => require('../src/time.js').twice(1));
it('prints', () => assert.equal(execSync('node -p "require(\\'./src/time.js\\').next(1)"').toString().trim(), '2'));`,
  });
  expect((await verdicts(project)).of).toMatchObject({ 'n - 1': 'killed', 'n / 2': 'survived' });
});

test('a flaky failure is no kill', async () => {
  const project = await createProject('mocha', {
    'src/time.js': 'exports.next = function (n) { return n + 1; };\n',
    'test/time.test.js': `const { appendFileSync, statSync } = require('node:fs');
const { next } = require('../src/time.js');
it('fails every other time', () => {
  next(1);
  appendFileSync('runs', '.');
  if (statSync('runs').size % 2 === 0) throw new Error('unlucky');
});`,
  });
  const { report } = await verdicts(project);
  expect(report.mutation).toMatchObject({ killed: 0 });
  expect(report.notes).toContainEqual(expect.stringContaining('test/time.test.js is flaky'));
});

test('says what a spent budget left unjudged', async () => {
  const { report } = await verdicts(await createProject('mocha', scripts('before')), '--budget', '0.001');
  expect(report.mutation).toMatchObject({ killed: 0, survived: 0 });
  expect(report.notes).toContainEqual(
    expect.stringMatching(/mutants in src\/time.js went unjudged: the budget ran out/),
  );
});
