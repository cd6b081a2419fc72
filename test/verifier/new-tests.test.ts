import { expect, test } from 'vitest';
import { judgedTestsBlock } from '../../src/render/markdown/judged-tests.js';
import { renderReport } from '../../src/render/terminal/report.js';
import { styleFor } from '../../src/render/terminal/style.js';
import { createProject } from '../support/project.js';

const spec = (...lines) =>
  ["import assert from 'node:assert/strict';", "import { test } from 'node:test';", ...lines, ''].join('\n');
const OLD_TESTS = [
  "import { fee, isAdult, nextId } from '../src/age.js';",
  "test('old', () => assert.equal(isAdult(40), true));",
  "test('young', () => assert.equal(isAdult(5), false));",
  "test('free', () => assert.equal(fee(1), 0));",
  'for (const age of [30]) test(`age ${age}`, () => assert.equal(isAdult(age), true));',
];
const START = {
  'src/age.js': `/** @param {number} age */
export function isAdult(age) {
  return age > 18;
}
export function fee(age) {
  if (age < 3) return 0;
  return 10;
}
let id = 0;
export const nextId = () => ++id;
`,
  'test/age.test.js': spec(...OLD_TESTS),
};
const FIX = { 'src/age.js': ['> 18', '>= 18'] };

test('each test that a change adds or edits gets its verdict, and only the flaky ones get a finding', async () => {
  const project = await createProject('node', START);
  const reformatted = OLD_TESTS.map((line) => line.replace("'young', ()", '"young",  ()').replace('[30]', '[30, 18]'));
  const files = {
    ...FIX,
    'src/half.js': 'export function half(n) {\n  return n / 2;\n}\n',
    'test/age.test.js': spec(
      ...reformatted,
      "test('fifty', () => assert.equal(isAdult(50), true));",
      "test('pays', () => assert.equal(fee(20), 10));",
      "test('counts from one', () => assert.equal(nextId(), 1));",
      "test.skip('later', () => assert.equal(fee(2), 0));",
    ),
    'test/half.test.js': spec(
      "import { half } from '../src/half.js';",
      "test('exists', () => assert.equal(typeof half, 'function'));",
      "test('halves', () => assert.equal(half(8), 4));",
    ),
    'test/unsteady.test.js': spec(
      'const seen = [];',
      "test('tosses', () => assert.ok(Math.random() < 0.5));",
      "test('wrong', () => assert.equal(seen.push(1), 2));",
      "test('leans', () => assert.equal(seen.length, 1));",
    ),
  };
  project.change(files, 'fix: 18 is adult');
  const { report } = await project.assayer('verify', '--base', 'main');

  expect(Object.fromEntries(report.judgedTests.map(({ name, verdict }) => [name, verdict]))).toEqual({
    'age 18': 'proves-change',
    fifty: 'adds-nothing',
    pays: 'guards',
    'counts from one': 'guards',
    later: 'unknown',
    exists: 'adds-nothing',
    halves: 'proves-change',
    tosses: 'flaky',
    wrong: 'fails',
    leans: 'flaky',
  });
  const weak = report.findings.filter(({ kind }) => kind === 'weak-test');
  expect(weak.map(({ file, line }) => `${file}:${line}`)).toEqual([
    'test/unsteady.test.js:4',
    'test/unsteady.test.js:6',
  ]);
  expect(weak[1].message).toContain('failed alone');

  const line =
    '10 new tests: 2 prove the change, 2 guard old code, 2 add nothing, 2 are flaky, 1 fails, 1 could not be judged';
  expect(renderReport(report, styleFor(false))).toContain(line);
  const origin = { repositoryUrl: 'https://github.test/a/b', head: 'abc' };
  expect(judgedTestsBlock(report, origin as never)).toMatch(
    new RegExp(`^<details><summary>${line}</summary>\n\n\\| Test`),
  );
});

test('a fix whose tests pass without it gets a finding, and with no time a test is unknown', async () => {
  const project = await createProject('node', START);
  const more = spec("import { isAdult } from '../src/age.js';", "test('19', () => assert.equal(isAdult(19), true));");
  project.change({ ...FIX, 'test/more.test.js': more }, 'fix: 18 is adult');
  const { report } = await project.assayer('verify', '--base', 'main');
  const finding = report.findings.find(({ kind }) => kind === 'weak-test');
  expect(finding).toMatchObject({
    file: 'test/more.test.js',
    line: 4,
    message: expect.stringContaining('passes without it'),
  });

  expect(finding.reproduce).toMatch(/isAdult\(18\), true/);

  const rushed = await project.assayer('verify', '--base', 'main', '--budget', '0.001');
  expect(rushed.report.judgedTests).toMatchObject([{ name: '19', verdict: 'unknown' }]);
  expect(rushed.report.findings).toEqual([]);
});
