import { afterAll, beforeAll, expect, test } from 'vitest';
import { StandIn } from './stand-in/index.mjs';

let github: StandIn;
beforeAll(async () => {
  github = await StandIn.start();
});
afterAll(() => github.close());

const output = (summary: string) => ({ title: 'Title', summary });

// The other tests are only as strict as the stand-in is.
test.each([
  ['a misspelt field', { sumary: 'x' }, 'sumary'],
  [
    'a long button',
    { actions: [{ label: 'x'.repeat(21), description: '', identifier: 'a' }] },
    'more than 20 characters',
  ],
  ['text that fits in characters and not in bytes', { output: output('é'.repeat(40_000)) }, '65535 bytes'],
  ['an end with no conclusion', { status: 'completed' }, 'needs a conclusion'],
  ['a token that may only read', { permissions: { checks: 'read' } }, 'not accessible'],
  ["another repository's token", { repositories: [1] }, 'another repository'],
])('the stand-in refuses %s', async (_name, { permissions, repositories, ...fields }, reason) => {
  const repository = github.addRepository();
  const { token } = github.credentials.issue({ installation: repository.installation, permissions, repositories });
  const reply = await fetch(`${github.url}/api/v3/repos/${repository.data.full_name}/check-runs`, {
    method: 'POST',
    headers: { authorization: `token ${token}` },
    body: JSON.stringify({ name: 'A check', head_sha: repository.bare.tip('main'), ...fields }),
  });
  expect([reply.ok, repository.checks]).toEqual([false, []]);
  expect(github.violations.splice(0)).toEqual([expect.stringContaining(reason)]);
});
