import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { SHOP } from '../../test/server/support/deployment.mjs';

const KILLS = 50;
const KILLS_FOR_EACH_PULL = 4;
const WRITES = /^(checks|issues|pulls)\/(create|update)/;

const repeats = (keys) => keys.length - new Set(keys).size;

/**
 * Kills the server 50 times while pull requests arrive. Half of the kills fall at a seeded random time after it is
 * ready; the others when GitHub has just stored a write and not yet answered, which is when duplicates are made.
 */
export async function kills(deployment) {
  const { github } = deployment;
  const repository = github.addRepository({ files: { ...SHOP, '.github/assayer.yml': 'comment: always\n' } });
  const variables = { ASSAYER_LEASE_SECONDS: '1', ASSAYER_JOBS: '2' };
  let onWrite;
  github.calls.push = ({ operation }) => WRITES.test(operation) && onWrite?.();
  const delays = fc.sample(fc.noBias(fc.integer({ min: 0, max: 4000 })), { seed: 6, numRuns: KILLS });
  let interrupted = 0;
  for (const [round, delay] of delays.entries()) {
    const server = deployment.launch('serve', variables);
    const price = `export function price(count) {\n  if (count > ${round + 9}) return 0;\n  return count * 3;\n}\n`;
    const open = () => repository.openPull({ files: { 'price.js': price } });
    // Some arrive while nothing listens, and must be fetched again.
    if (round % (2 * KILLS_FOR_EACH_PULL) === 0) await open();
    if (!(await server.ready)) throw new Error('The server did not start again.');
    if (round % (2 * KILLS_FOR_EACH_PULL) === KILLS_FOR_EACH_PULL) void open();
    await new Promise((resolve) => {
      void sleep(round % 2 ? delay : 4000).then(resolve);
      if (round % 2 === 0) onWrite = () => performance.now() > armedAt && resolve(server.child.kill('SIGKILL'));
      const armedAt = performance.now() + delay / 4;
    });
    onWrite = undefined;
    await server.stop('SIGKILL');
    if (repository.checks.some((check) => check.status !== 'completed')) interrupted++;
  }
  await deployment.start('serve', variables);
  await sleep(3000);
  await deployment.idle();

  const { pulls, checks, comments, reviewComments } = repository;
  const hasResult = (pull) =>
    ['success', 'failure'].includes(repository.check('tests', pull.head)?.conclusion) &&
    repository.check('verifier', pull.head)?.status === 'completed' &&
    repository.botComments(pull).length > 0;
  const givenUp = checks.filter((check) => check.conclusion !== 'success' && check.conclusion !== 'neutral');
  return [
    {
      kills: KILLS,
      'with a check open': interrupted,
      'pull requests': pulls.length,
      lost: pulls.filter((pull) => !hasResult(pull)).length,
      'given up': givenUp.length,
      'posted twice':
        repeats(checks.map((check) => `${check.name} ${check.head_sha}`)) +
        repeats(checks.flatMap((check) => check.annotations.map((note) => `${check.id} ${JSON.stringify(note)}`))) +
        repeats(comments.map((comment) => comment.pull)) +
        repeats(reviewComments.map((comment) => `${comment.pull} ${comment.body}`)),
      'left running': checks.filter((check) => check.status !== 'completed').length,
      'refused by GitHub': github.violations.length,
    },
  ];
}
