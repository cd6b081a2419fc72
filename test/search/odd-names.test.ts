import { expect, test } from 'vitest';
import { testsFor } from './support.js';

test('a method whose name is no identifier is called by its key in a table', async () => {
  const tests = await testsFor({
    'sizes.js': `module.exports = class Sizes {
      static 'to-label'(size) {
        if (size === 1) return 'S';
        if (size === 2) return 'M';
        if (size === 3) return 'L';
        if (size === 4) return 'XL';
        return 'other';
      }
    };`,
  });
  expect(tests.code).toContain("Sizes['to-label'](size)");
  expect(tests.pass()).toBe(true);
  expect(tests.pass(["'XL'", "'XS'"])).toBe(false);
});

test('an export whose name is no identifier is imported afresh by its key', async () => {
  const tests = await testsFor({
    'ids.js': `let last = 0;
      exports['next-id'] = function next(prefix) { ++last; return prefix ? prefix + last : last; };
      exports.count = function count() { return last; };`,
  });
  expect(tests.code).toContain("{ 'next-id': nextIdExport }");
  expect(tests.pass()).toBe(true);
  expect(tests.pass(['++last', '--last'])).toBe(false);
});

test('a call to an imported operator is no pattern', async () => {
  const tests = await testsFor({
    'square.js': "const ops = require('./ops.js');\nexports.square = (size) => ops['**'](size, 2);",
    'ops.js': "exports['**'] = (base, power) => base ** power;",
  });
  expect(tests.pass()).toBe(true);
  expect(tests.pass(['size, 2', 'size, 3'])).toBe(false);
});
