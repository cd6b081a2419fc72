import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/config/settings.js';
import { Repository } from '../../src/git/repository.js';
import { detectSuites } from '../../src/runners/detect/detect-suites.js';
import { createProject } from '../support/project.js';

async function suitesOf(manifests, settings = {}) {
  const files = Object.entries(manifests).map(([folder, manifest]) => [
    `${folder}package.json`,
    JSON.stringify(manifest),
  ]);
  const project = await createProject('node', { 'package.json': null, ...Object.fromEntries(files) });
  const repository = await Repository.open(project.dir);
  return detectSuites(repository, await repository.snapshotOf('HEAD'), { ...DEFAULT_SETTINGS, ...settings });
}

test.each([
  [{ test: 'vitest run --config "a b.ts"' }, { runner: 'vitest', args: ['--config', 'a b.ts'] }],
  [
    { test: 'cross-env TZ=UTC NODE_OPTIONS="--experimental-vm-modules" jest -i' },
    { runner: 'jest', args: ['-i'], env: { TZ: 'UTC', NODE_OPTIONS: '--experimental-vm-modules' } },
  ],
  [
    { test: 'node --experimental-vm-modules node_modules/jest/bin/jest.js' },
    { runner: 'jest', nodeArgs: ['--experimental-vm-modules'] },
  ],
  [
    { test: 'standard && npm run unit -- --exit && tsd', unit: 'mocha test/**/*.js' },
    { runner: 'mocha', args: ['test/**/*.js', '--exit'], build: [] },
  ],
  [
    { test: 'c8 --include lib --reporter lcov npm run unit', unit: 'node --test' },
    { runner: 'node', coverage: { include: ['lib'] } },
  ],
  [
    { test: 'node --import tsx --test --test-reporter spec src/*.test.ts | cat' },
    { runner: 'node', nodeArgs: ['--import', 'tsx'], args: ['src/*.test.ts'] },
  ],
  [
    { pretest: 'npm run build', build: 'rm -rf dist && tsc', test: 'yarn mocha' },
    { runner: 'mocha', build: [{ command: 'rm -rf dist' }, { command: 'tsc' }] },
  ],
  [
    { test: 'run-s test:*', 'test:lint': 'my-linter', 'test:js': 'npx jest' },
    { runner: 'jest', build: [] },
  ],
  [{ test: 'xo && nyc ava' }, { runner: 'command', command: 'nyc ava' }],
  [
    { test: 'tsc && node run-tests.js' },
    { runner: 'command', command: 'node run-tests.js', build: [{ command: 'tsc' }] },
  ],
])('reads the scripts %j', async (scripts, suite) => {
  expect(await suitesOf({ '': { scripts } })).toMatchObject([suite]);
});

test.each([
  'npm test --workspaces',
  'pnpm -r test',
  'turbo run test',
  'nx run-many -t test',
  'yarn workspaces foreach -A run test',
  undefined,
])("looks through %s to each package's runner, and builds what it imports", async (command) => {
  const suites = await suitesOf({
    '': { scripts: { test: command } },
    'apps/web/': { name: 'web', scripts: { test: 'vitest' }, dependencies: { core: '*' } },
    'packages/core/': { name: 'core', main: 'dist/index.js', scripts: { build: 'tsc', test: 'jest' } },
  });
  expect(suites.toSorted((a, b) => a.folder.localeCompare(b.folder))).toMatchObject([
    { folder: 'apps/web', runner: 'vitest', build: [{ folder: 'packages/core', command: 'tsc' }] },
    { folder: 'packages/core', runner: 'jest', build: [] },
  ]);
});

test('finds a project in a subfolder', async () => {
  expect(await suitesOf({ 'web/': { scripts: { test: 'jest' } } })).toMatchObject([{ folder: 'web', runner: 'jest' }]);
});

test('adds the suites of scripts named for a kind of test', async () => {
  const scripts = { test: 'jest', 'test:unit': 'jest', 'test:e2e': 'jest -c e2e.json', 'test:watch': 'jest --watch' };
  expect((await suitesOf({ '': { scripts } })).map(({ name }) => name)).toEqual(['tests', 'e2e']);
});

test("the settings' suites replace those of the scripts", async () => {
  const suites = [{ name: 'fast', folder: '', command: 'npm run quick', build: 'make' }];
  expect(await suitesOf({ '': { scripts: { test: 'jest', quick: 'mocha' } } }, { suites })).toMatchObject([
    { name: 'fast', runner: 'mocha', build: [{ command: 'make' }] },
  ]);
});

test("npm's placeholder script is no runner", async () => {
  const scripts = { test: 'echo "Error: no test specified" && exit 1' };
  await expect(suitesOf({ '': { scripts } })).rejects.toThrow(/no test runner[\s\S]*Add a "test" script/);
});

test('a script that calls itself ends', async () => {
  await expect(suitesOf({ '': { scripts: { test: 'npm test' } } })).rejects.toThrow(/no test runner/);
});
