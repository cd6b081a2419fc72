// Plants faults in real suites, and compares what a check finds with what the runner finds by itself.
import { parseArgs } from 'node:util';
import { editsOf } from './check/edits.mjs';
import { publishedRepository } from './support/repository.mjs';
import { SUITES } from './support/suites.mjs';

const COUNTS = { 'apollo-utilities': 171, 'find-my-way': 27, zod: 3 };

function plant(name, count, seed) {
  const { plain } = SUITES[name];
  const repository = publishedRepository(SUITES[name], '-faults');
  const { inside, outside } = editsOf(repository, seed);
  const timeout = Math.ceil(30 + 4 * repository.assayer(['check', '--all']).seconds);
  const tally = { faults: 0, caught: 0, disagreements: 0, ran: 0, total: 0 };
  for (let index = 0; index < count; index++) {
    const fault = (index % 3 === 0 ? outside : inside).shift();
    repository.change({ ...fault.files(), '.github/assayer.yml': `timeout: ${timeout}\n` });
    const { tests, selection } = repository.assayer(['check', '--base', 'main']).report;
    // One file that fails by itself fails the full run. Only a pass needs the full run to confirm it.
    const failing = tests.failures.slice(0, 1).map(({ file }) => file);
    const { status } = repository.time(['timeout', '-s', 'KILL', String(timeout), ...plain, ...failing]);
    const agrees = tests.failed > 0 ? status !== 0 : status === 0;
    console.log(
      `  ${agrees ? '' : 'DISAGREES '}${tests.failed > 0 ? 'caught' : 'passes'}, ${selection.ran.length}/${selection.total}: ${fault.label}`,
    );
    const counts = {
      faults: 1,
      caught: Number(tests.failed > 0),
      disagreements: Number(!agrees),
      ran: selection.ran.length,
      total: selection.total,
    };
    for (const key of Object.keys(tally)) tally[key] += counts[key];
  }
  return tally;
}

export default async function faults(args) {
  const options = { count: { type: 'string' }, seed: { type: 'string', default: '1' } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  for (const name of positionals.length > 0 ? positionals : Object.keys(COUNTS)) {
    const { faults, caught, disagreements, ran, total } = plant(
      name,
      Number(values.count ?? COUNTS[name]),
      values.seed,
    );
    console.log(
      `${name}: ${faults} faults, ${caught} caught, ${disagreements} disagreements, ${Math.round((100 * ran) / total)}% of test files run`,
    );
    if (disagreements > 0) process.exitCode = 1;
  }
}
