import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { reportSchema } from '../../../src/domain/report.js';
import { renderReport } from '../../../src/render/terminal/report.js';
import { styleFor } from '../../../src/render/terminal/style.js';
import { startModelServer } from '../../llm/model-server.js';
import { createProject } from '../../support/project.js';

const spec = (imports, tests) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n${imports}\n${Object.entries(tests)
    .map(([name, body]) => `\ntest('${name}', () => {\n  ${body}\n});\n`)
    .join('')}`;
const FEE = 'export function fee(cents) {\n  const base = 10;\n  return cents * 2 + base;\n}\n';
const TEXT = "export const shout = (text) => text.toUpperCase();\n\nexport const greet = (name) => 'Hello, ' + name;\n";
const feeTests = (from) =>
  Object.fromEntries(
    [1, 2, 3].map((step) => [`for ${from + step}`, `assert.equal(fee(${from + step}), ${(from + step) * 2 + 10});`]),
  );

test('one run tells every cause apart, and its fix is approved on a later head', async () => {
  const project = await createProject('node', {
    'src/fee.js': FEE,
    'src/text.js': TEXT,
    'src/sum.js': 'export function sum(a, b) {\n  return a + b;\n}\n',
    'test/fee.test.js': spec("import { fee } from '../src/fee.js';", feeTests(0)),
    'test/bulk.test.js': spec("import { fee } from '../src/fee.js';", feeTests(100)),
    'test/sum.test.js': spec("import { sum } from '../src/sum.js';", { adds: 'assert.equal(sum(2, 3), 5);' }),
    'test/text.test.js': spec("import { greet, shout } from '../src/text.js';", {
      shouts: "assert.equal(shout('a'), 'A');",
      greets: "assert.equal(greet('Ada'), 'Hello, Ada');",
    }),
    'test/token.test.js': spec('', { signs: "assert.ok(process.env.SHOP_TOKEN, 'SHOP_TOKEN is required');" }),
    'test/order.test.js': spec('const seen = [];', {
      fills: 'seen.push(1);',
      'starts empty': 'assert.equal(seen.length, 0);',
    }),
    'test/dice.test.js': spec('', { rolls: 'assert.ok([1, 2, 3, 4].every(() => Math.random() < 0.01));' }),
  });
  project.change({
    'src/fee.js': `// Fees.\n${FEE.replace('const base', 'let base').replace('* 2', '* 3')}`,
    'src/sum.js': null,
    'src/math/sum.js': 'export function add(a, b) {\n  return a + b;\n}\n',
    'src/text.js': null,
    'src/words.js': TEXT.replace('Hello', 'Helo'),
  });
  const { report, exitCode } = await project.assayer('triage');
  expect(reportSchema.parse(report).error).toBeUndefined();
  expect(exitCode).toBe(1);
  const of = (file) => report.diagnoses.filter(({ files }) => files.includes(`test/${file}.test.js`));

  expect(of('fee')).toMatchObject([
    {
      cause: 'regression',
      failures: 6,
      files: ['test/bulk.test.js', 'test/fee.test.js'],
      hunks: [{ file: 'src/fee.js', line: 4, endLine: 4 }],
    },
  ]);
  expect(of('fee')[0].message).toMatch(/src\/fee\.js:4 breaks it\. Expected `(12`, got `13|212`, got `313)`/);
  expect(of('sum')).toMatchObject([
    { cause: 'outdated-test', mended: true, message: '`sum` moved from `src/sum.js` to `src/math/sum.js`, as `add`.' },
  ]);
  // The move does not hide the bug that came with it.
  expect(of('text')).toMatchObject([
    {
      cause: 'regression',
      expected: "'Hello, Ada'",
      actual: "'Helo, Ada'",
      hunks: [{ file: 'src/words.js', line: 3 }],
    },
    { cause: 'outdated-test', message: '`src/text.js` moved to `src/words.js`.' },
  ]);
  expect(of('token')).toMatchObject([{ cause: 'environment', remedy: expect.stringContaining('SHOP_TOKEN=') }]);
  expect(of('order')).toMatchObject([
    { cause: 'flaky', dependsOn: 'order', message: expect.stringContaining('after "fills"') },
  ]);
  expect(of('dice')).toMatchObject([{ cause: 'flaky', dependsOn: 'randomness' }]);
  expect(renderReport(report, styleFor(false))).toContain(
    '    -  return cents * 2 + base;\n    +  return cents * 3 + base;',
  );

  const { proposal } = report;
  expect(proposal.files).toEqual(['test/sum.test.js', 'test/text.test.js']);
  expect(proposal.patch).toContain("+import { add } from '../src/math/sum.js';");
  expect(proposal.patch).toContain('+  assert.equal(add(2, 3), 5);');
  expect(proposal.patch).not.toContain('Helo');
  expect(proposal.gates.find(({ name }) => name === 'mutants-kept').detail).toMatch(/killed [1-9]\d* mutants? before/);
  expect(project.git('status', '--porcelain')).toBe('');

  expect((await project.assayer('approve', '--tests', '1')).report.error.message).toContain('Approve it whole');
  project.commit({ 'test/dice.test.js': null, 'test/order.test.js': null, 'test/token.test.js': null });
  expect((await project.assayer('approve')).report).toMatchObject({
    outcome: 'pass',
    approval: { alreadyApplied: false },
  });
  execFileSync(process.execPath, ['--test', 'test/sum.test.js'], {
    cwd: project.dir,
    env: { ...process.env, ...project.env },
  });
});

test('a model mends what no rule does and reads a requirement, and cannot cheat', async () => {
  const project = await createProject('node', {
    'src/area.js': 'export function area(width, height) {\n  return width * height;\n}\n',
    'src/fee.js': FEE,
    'src/text.js': TEXT,
    'test/area.test.js': spec("import { area } from '../src/area.js';", { multiplies: 'assert.equal(area(2, 3), 6);' }),
    'test/fee.test.js': spec("import { fee } from '../src/fee.js';", { charges: 'assert.equal(fee(1), 12);' }),
    'test/text.test.js': spec("import { shout } from '../src/text.js';", { shouts: "assert.equal(shout('a'), 'A');" }),
  });
  project.change(
    {
      'src/area.js': 'export function area({ size: { width, height } }) {\n  return width * height;\n}\n',
      'src/fee.js': ['10', '25'],
      'src/text.js': ['toUpperCase', 'trim'],
    },
    'Every fee starts at twenty-five cents',
  );
  const { asked, env } = await startModelServer(({ prompt, material }) => {
    if (prompt === 'restate-expected')
      return { json: { values: [{ value: 1, statement: 1, expected: material.includes('fee(1)') ? '27' : "'B'" }] } };
    const edit = material.includes('area(2, 3)')
      ? { find: 'area(2, 3)', replace: 'area({ size: { width: 2, height: 3 } })' }
      : { find: "'A'", replace: "'a'" };
    return { json: { reason: '`area` now takes a size.', edits: [edit] } };
  });
  Object.assign(project.env, env, { ASSAYER_MODEL: 'anthropic:some-model' });
  const { report } = await project.assayer('triage');

  expect(report.diagnoses.map(({ cause, files, requirement }) => [cause, ...files, requirement])).toEqual([
    ['regression', 'test/text.test.js', undefined],
    ['outdated-test', 'test/area.test.js', undefined],
    ['outdated-test', 'test/fee.test.js', 'Every fee starts at twenty-five cents'],
  ]);
  expect(report.proposal.files).toEqual(['test/area.test.js', 'test/fee.test.js']);
  expect(report.proposal.patch).toContain('+  assert.equal(fee(1), 27);');
  expect(report.withheld).toContainEqual(
    expect.objectContaining({ file: 'test/text.test.js', gate: 'expectations-intact' }),
  );
  for (const { material } of asked.filter(({ prompt }) => prompt === 'restate-expected'))
    expect(material.replace(/data-\w+/g, '')).not.toMatch(/27|const base/);
});
