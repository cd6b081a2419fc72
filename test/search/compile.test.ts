import { expect, test } from 'vitest';
import { toCommonJs } from '../../src/search/compile.js';

test('module names are replaced in code, and stay as they are in text and keys', () => {
  const code = toCommonJs(
    'a.mjs',
    `const require = createRequire(import.meta.url);
export const seen = [import.meta.url, require('x'), 'we require import.meta here', { require: 1 }.require, Object.keys({ require })];`,
    () => ({}),
  );
  const exports = {};
  new Function('exports', '__meta', code)(exports, { url: 'file:///a.mjs', require: (name) => `module ${name}` });
  expect(exports.seen).toEqual(['file:///a.mjs', 'module x', 'we require import.meta here', 1, ['require']]);
});
