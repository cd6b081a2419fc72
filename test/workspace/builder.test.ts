import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';
import { testFile } from '../support/samples.js';

test('a script that the build calls twice with different variables runs twice', async () => {
  const scripts = {
    compile: 'sh compile.sh',
    pretest: 'FORMAT=cjs npm run compile && FORMAT=esm npm run compile',
    test: 'node --test',
  };
  const project = await createProject(
    { type: 'module', scripts },
    {
      'compile.sh': 'mkdir -p dist && echo "export const $FORMAT = 1;" > "dist/$FORMAT.js"\n',
      'test/both.test.js': testFile(
        'node',
        { '../dist/cjs.js': 'cjs', '../dist/esm.js': 'esm' },
        'strictEqual(cjs, esm);',
      ),
    },
  );
  const { report } = await project.assayer('check', '--all');
  expect(report.tests).toMatchObject({ passed: 1, failures: [] });
});
