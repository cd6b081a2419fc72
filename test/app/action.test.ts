import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { StandIn } from '../github/stand-in/index.mjs';
import { skipWithout } from '../support/programs.js';
import { buildProject } from '../support/project.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const ACTION = parse(readFileSync(join(ROOT, 'action.yml'), 'utf8'));
const WRITE = { checks: 'write', contents: 'write', pull_requests: 'write', issues: 'read', metadata: 'read' };
const READ = Object.fromEntries(Object.keys(WRITE).map((name) => [name, 'read']));

const FEE = (branch = '') => `export function fee(cents) {\n${branch}  return 499;\n}\n`;
const TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fee } from './fee.js';

test('charges', () => {
  assert.equal(fee(100), 499);
});
`;
const ENVIRONMENT_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';

test("reaches the job's service, and has no token", async () => {
  assert.equal(await (await fetch(process.env.SERVICE_URL)).text(), 'up');
  assert.doesNotMatch(JSON.stringify(process.env), /ghs_/);
});
`;

let github: StandIn;
beforeAll(async () => {
  github = await StandIn.start();
});
afterAll(() => github.close());

function hosted({ onTestFinished }, files = {}) {
  const project = buildProject('node', { 'fee.js': FEE(), 'fee.test.js': TEST, ...files });
  onTestFinished(() => project.remove());
  const repository = github.addRepository({ from: project.dir });
  const handover = join(project.scratch, 'assayer-handover/report.json');

  /** Runs action.yml's own step for the repository's newest event of that name, on a runner that has only the artifact. */
  async function workflow(name: string, permissions = WRITE, variables = {}) {
    const { payload } = github.webhooks.events.findLast(
      (event) => event.name === name && event.payload.repository.id === repository.id,
    );
    const temp = mkdtempSync(join(project.scratch, 'runner-'));
    writeFileSync(join(temp, 'event.json'), JSON.stringify(payload));
    const { token } = github.credentials.issue({
      installation: repository.installation,
      permissions,
      login: 'github-actions[bot]',
    });
    const values = { 'inputs.token': token, 'inputs.app-slug': '', 'runner.temp': temp };
    const step = ACTION.runs.steps.find((candidate) => candidate.name === 'Run Assayer');
    const stepEnv = Object.entries(step.env).map(([key, value]) => [
      key,
      value.replace(/\$\{\{ (\S+) \}\}/, (_, path) => values[path]),
    ]);
    const env = {
      ...project.env,
      ...Object.fromEntries(stepEnv),
      INPUT_HANDOVER: handover,
      ASSAYER_SANDBOX: 'permissions',
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: `${github.url}/api/v3`,
      GITHUB_EVENT_NAME: name,
      GITHUB_EVENT_PATH: join(temp, 'event.json'),
      GITHUB_RUN_ID: `${github.nextId()}`,
      GITHUB_STEP_SUMMARY: join(temp, 'summary.md'),
      ...variables,
    };
    const { exitCode, all } = await execa('sh', ['-c', step.run], { env, all: true, reject: false });
    expect(github.violations).toEqual([]);
    return { exitCode, log: all, temp, ranCode: existsSync(join(temp, 'assayer')) };
  }
  return { repository, workflow, handover };
}

describe.concurrent('the Action', () => {
  test("checks a pull request beside the job's services, and keeps its records where the cache takes them", async (context) => {
    const service = createServer((_request, response) => response.end('up')).listen(0, '127.0.0.1');
    context.onTestFinished(() => void service.close());
    await once(service, 'listening');
    const { repository, workflow } = hosted(context);
    const pull = await repository.openPull({ files: { 'service.test.js': ENVIRONMENT_TEST } });
    const { exitCode, log, temp } = await workflow('pull_request', WRITE, {
      SERVICE_URL: `http://127.0.0.1:${service.address().port}`,
    });
    expect(exitCode, log).toBe(0);
    expect(repository.check('tests', pull.head)).toMatchObject({
      conclusion: 'success',
      output: { title: '1 test passed' },
    });
    expect(repository.check('verifier', pull.head).status).toBe('completed');
    const cached = ACTION.runs.steps
      .at(-1)
      .with.path.replace(/\$\{\{.*\}\}/, temp)
      .replace('*', `github-${repository.id}`);
    expect(existsSync(cached)).toBe(true);
  });

  test('proposes and commits by comment, each on a fresh runner', async (context) => {
    const { repository, workflow } = hosted(context);
    const pull = await repository.openPull({
      files: { 'fee.js': FEE('  if (cents >= 5000) {\n    return 0;\n  }\n') },
    });
    const { head } = pull;
    for (const body of ['/test-coverage', '/test-coverage approve']) {
      await repository.comment(pull, body);
      const { exitCode, log } = await workflow('issue_comment');
      expect(exitCode, log).toBe(0);
      expect(repository.check('proposal', head).actions).toEqual([]);
    }
    expect(repository.botComments(pull)).toMatchObject([{ body: expect.stringMatching(/Committed.*starts no CI/) }]);
    expect(repository.bare.git('diff', '--name-only', head, pull.branch)).toBe('fee.test.js');
  });

  test("runs a fork's code only without a writing token, and publishes its report as data", async (context) => {
    const { repository, workflow, handover } = hosted(context);
    const pull = await repository.openPull({
      files: { 'fee.js': FEE('  if (cents) return 0;\n') },
      isFork: true,
      author: 'reader',
    });
    const checked = await workflow('pull_request', READ);
    expect(checked.exitCode, checked.log).toBe(1);
    expect(checked.log).toMatch(/^::error file=fee.test.js,line=6,/m);
    expect(readFileSync(join(checked.temp, 'summary.md'), 'utf8')).toContain('1 test failed');

    const publish = async (head_sha: string) => {
      await repository.send('workflow_run', { action: 'completed', workflow_run: { event: 'pull_request', head_sha } });
      return workflow('workflow_run');
    };
    await publish(repository.bare.tip('main'));
    expect(repository.checks).toEqual([]);
    expect(await publish(pull.head)).toMatchObject({ exitCode: 0, ranCode: false });
    expect(repository.check('tests', pull.head)).toMatchObject({
      conclusion: 'failure',
      annotations: [{ path: 'fee.test.js' }, {}],
    });

    writeFileSync(handover, '{"version":1,"pull":1,"report":"<b>"}');
    expect(await publish(pull.head)).toMatchObject({ exitCode: 2, log: expect.stringContaining('Fix: ') });

    await repository.comment(pull, '/test-coverage');
    expect(await workflow('issue_comment')).toMatchObject({ exitCode: 0, ranCode: false });
    expect(repository.botComments(pull).at(-1).body).toContain("runs no fork's code");
  });

  test("the manual's workflows, our own and action.yml pass actionlint", async (context) => {
    skipWithout(context, 'actionlint');
    const manual = readFileSync(join(ROOT, 'docs/action.md'), 'utf8');
    const workflows = [...manual.matchAll(/```yaml\n# (\S+)\n(.*?)```/gs)].map(([, path, text]) => [
      path,
      text.replace(/uses: OWNER\S+/, 'uses: ./'),
    ]);
    // actionlint reads an action's metadata and not its steps, so those are linted as a workflow's.
    const { steps } = ACTION.runs;
    const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]));
    const asWorkflow = { on: { workflow_call: { inputs } }, jobs: { steps: { 'runs-on': 'ubuntu-latest', steps } } };
    const files = {
      ...Object.fromEntries(workflows),
      '.github/workflows/own.yml': readFileSync(join(ROOT, '.github/workflows/assayer.yml'), 'utf8'),
      'action.yml': stringify(ACTION),
      '.github/workflows/steps.yml': stringify(asWorkflow),
    };
    const project = buildProject('node', files);
    context.onTestFinished(() => project.remove());
    expect(workflows).toHaveLength(2);
    expect(await execa('actionlint', { cwd: project.dir, reject: false })).toMatchObject({ stdout: '', exitCode: 0 });
  });
});
