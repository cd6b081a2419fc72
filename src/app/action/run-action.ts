import { readFileSync } from 'node:fs';
import type { Context, Probot } from 'probot';
import { hostFromEnvironment } from '../../config/host.js';
import { UserError } from '../../domain/errors.js';
import { createProbot } from '../../github/probot.js';
import { tokenIdentity, WORKFLOW_LOGIN } from '../../github/remote.js';
import { oneLine } from '../../render/markdown/text.js';
import { registerHandlers, repositoryOf } from '../handlers.js';
import { createItemHandler } from '../item-handler.js';
import { openScope } from '../scope.js';
import { executeJob } from '../server/job/execute-job.js';
import type { Services } from '../server/services.js';
import { checkWithoutWriting, publishHandover } from './handover.js';
import { MemoryQueue } from './memory-queue.js';
import { memoryStore } from './memory-store.js';
import { readWorkflow, testVariablesOf } from './workflow.js';

type Delivery = Parameters<Probot['receive']>[0];

const EVENTS = ['pull_request', 'push', 'issue_comment', 'merge_group', 'workflow_run'];
/** The longest that GitHub lets a job run. The workflow's `timeout-minutes` is the limit that counts. */
const JOB_MINUTES = 360;

function servicesFor(env: NodeJS.ProcessEnv, probot: Probot, queue: MemoryQueue): Services {
  const store = memoryStore();
  return {
    probot,
    queue,
    store,
    log: probot.log,
    // The runner is the sandbox: it is thrown away, and GitHub keeps a pull request's cache apart from its base's.
    hostFor: ({ key }) => ({ ...hostFromEnvironment(env), repositoryKey: key, testVariables: testVariablesOf(env) }),
    async executeJob(job, { signal, emit }) {
      let last = '';
      const logged: typeof emit = (progress) => {
        if (progress.step !== last) console.log(`${job.request.command}: ${oneLine(progress.step)}`);
        last = progress.step;
        emit(progress);
      };
      const report = await executeJob(job, { signal, emit: logged }, { env, minutes: JOB_MINUTES });
      if (!signal.aborted) await store.runs.finish(job.id, report);
      return report;
    },
    workflowRun: Number(env.GITHUB_RUN_ID),
    pageUrl: () => undefined,
  };
}

/** Handles a workflow's event as the App would, and gives the step's exit code. A posted check carries its own verdict. */
export async function runAction(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<number> {
  const workflow = readWorkflow(env);
  const name = workflow.GITHUB_EVENT_NAME;
  const payload = { ...JSON.parse(readFileSync(workflow.GITHUB_EVENT_PATH, 'utf8')), installation: undefined };
  const repository = repositoryOf(payload);
  if (!EVENTS.includes(name) || !repository) {
    throw new UserError('BAD_EVENT', {
      cause: `Assayer does not run on ${name}.`,
      remedy: `Use ${EVENTS.join(', ')}.`,
    });
  }
  const probot = await createProbot({ githubToken: workflow.INPUT_TOKEN, baseUrl: workflow.GITHUB_API_URL }).ready();
  const identity = tokenIdentity(
    workflow.INPUT_TOKEN,
    workflow.INPUT_APP_SLUG ? `${workflow.INPUT_APP_SLUG}[bot]` : WORKFLOW_LOGIN,
  );
  const queue = new MemoryQueue();
  const services = servicesFor(env, probot, queue);
  const scope = await openScope(services, identity, repository);
  const id = `${workflow.GITHUB_RUN_ID}-${workflow.GITHUB_RUN_ATTEMPT}`;

  if (name === 'workflow_run') {
    const { workflow_run: earlier }: Context<'workflow_run'>['payload'] = payload;
    if (earlier?.event === 'pull_request') await publishHandover(scope, workflow, earlier.head_sha, id);
    return 0;
  }
  if (name === 'pull_request') {
    const { action, pull_request: pull }: Context<'pull_request'>['payload'] = payload;
    const isReadOnly = Number(pull.head.repo?.id) !== repository.id || workflow.GITHUB_ACTOR === 'dependabot[bot]';
    if (isReadOnly && action === 'closed') return 0;
    if (isReadOnly) return checkWithoutWriting(scope, workflow, { number: pull.number, head: pull.head.sha }, signal);
  }
  registerHandlers(services);
  await probot.receive({ id, name, payload } as Delivery);
  await queue.drain(createItemHandler(services, identity), signal);
  return 0;
}
