import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';

const SOURCE = `const DAY = 24 * 60;
const week = () => DAY * 7;
function count(n) {
  let steps = 0;
  for (let i = 0; i < n; i++) steps += 1;
  return steps;
}
let cached;
const once = () => (cached ??= 2 + 3);
const loose = (n) => n + 1;
const idle = (n) => n - 1;
`;
const NAMES = '{ week, count, once, loose, idle }';
const TESTS = `let minutes;
HOOK(() => { minutes = week(); });
it('week', () => assert.equal(minutes, 10080));
it('count', () => assert.equal(count(3), 3));
it('once', () => assert.equal(once(), 5));
it('loose', () => assert.notEqual(loose(1), undefined));
`;
const modules = (framework, hook) => ({
  'src/time.js': `${SOURCE}export ${NAMES};\n`,
  'test/time.test.js': `import assert from 'node:assert';\nimport { ${hook} as HOOK, it } from '${framework}';\nimport ${NAMES} from '../src/time.js';\n${TESTS}`,
});
const scripts = (hook) => ({
  'src/time.js': `${SOURCE}module.exports = ${NAMES};\n`,
  'test/time.test.js': `const assert = require('node:assert');\nconst ${NAMES} = require('../src/time.js');\n${TESTS.replace('HOOK', hook)}`,
});

async function verdicts(project, ...args) {
  const { report } = await project.assayer('verify', 'src/time.js', ...args);
  return {
    report,
    of: Object.fromEntries(report.mutation.mutants.map(({ replacement, verdict }) => [replacement, verdict])),
  };
}

test.each([
  ['vitest', modules('vitest', 'beforeAll')],
  ['node', modules('node:test', 'before')],
  ['jest', scripts('beforeAll')],
  ['mocha', scripts('before')],
])('under %s, judges code that runs at import, in a hook, behind a cache and without end', async (runner, files) => {
  const { report, of } = await verdicts(await createProject(runner, files));
  expect(of).toMatchObject({
    '24 / 60': 'killed',
    'DAY / 7': 'killed',
    'i <= n': 'killed',
    'i--': 'timeout',
    '2 - 3': 'killed',
    'n - 1': 'survived',
    'n + 1': 'uncovered',
  });
  expect(report.mutation).toMatchObject({ survived: 1, unjudged: 0 });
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
  expect(report.mutation).toMatchObject({ killed: 0, survived: 0, unjudged: 2 });
  expect(report.notes).toContainEqual(expect.stringContaining('test/time.test.js is flaky'));
});

test('says what a spent budget left unjudged', async () => {
  const { report } = await verdicts(await createProject('mocha', scripts('before')), '--budget', '0.001');
  expect(report.mutation).toMatchObject({ killed: 0, survived: 0 });
  expect(report.notes).toContainEqual(
    expect.stringMatching(/mutants in src\/time.js went unjudged: the budget ran out/),
  );
});
