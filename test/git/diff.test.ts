import { afterAll, expect, test } from 'vitest';
import { diffSnapshots } from '../../src/git/diff.js';
import { Repository } from '../../src/git/repository.js';
import { Project } from '../support/project.js';

const CODE = 'export const one = 1;\nexport const two = 2;\nexport const three = 3;\n';
const project = new Project();
project.write({ 'README.md': '' });
project.git('init', '-q', '-b', 'main');
afterAll(() => project.remove());

async function moved(from, to) {
  project.commit({ [from]: CODE });
  const repository = await Repository.open(project.dir);
  const base = await repository.snapshotOf('HEAD');
  project.commit({ [from]: null, [to]: CODE });
  const changes = await diffSnapshots(repository, base, await repository.snapshotOf('HEAD'));
  return changes.map(({ status, path, hunks }) => [status, path, hunks.length]);
}

test('code that only moved has no changed lines', async () => {
  expect(await moved('a.js', 'a.ts')).toEqual([['renamed', 'a.ts', 0]]);
});

test('a file that becomes code is new in every line', async () => {
  expect(await moved('b.txt', 'b.js')).toEqual([
    ['deleted', 'b.txt', 0],
    ['added', 'b.js', 1],
  ]);
});
