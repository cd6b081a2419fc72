import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { references } from '../scripts/references.mjs';

test.each(Object.entries(references()))('%s is current; `npm run docs` writes it', (path, text) => {
  expect(readFileSync(new URL(`../${path}`, import.meta.url), 'utf8')).toBe(text);
});

test("the settings schema accepts the manual's example, and refuses a wrong key", () => {
  const { 'schema/settings.schema.json': schema, 'docs/settings.md': page } = references();
  const accepts = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(schema));
  expect(accepts(parse(page.split(/```(?:yaml)?/)[1])), JSON.stringify(accepts.errors)).toBe(true);
  expect(accepts({ patchTraget: 80 })).toBe(false);
});
