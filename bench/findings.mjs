// What `verify` posts on real changes, from one published version to the next: npm run bench -- findings [PACKAGE…]
// A change that has been judged is not run again. Pass `fresh` to forget the results.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publishedRepository } from './support/repository.mjs';

const NODE_TEST = { test: 'node --test' };
const mocha = (args, packages = {}) => ({ test: `mocha ${args}`, packages: { mocha: '10.8.2', ...packages } });

/** Small packages that ship quick tests. Each run of versions is consecutive. */
const PACKAGES = {
  'process-warning': { ...NODE_TEST, runs: ['5.0.0 5.1.0'] },
  '@fastify/error': { ...NODE_TEST, runs: ['4.0.0 4.1.0 4.2.0', '4.2.1 4.3.0'] },
  '@fastify/accept-negotiator': { ...NODE_TEST, packages: { '@matteo.collina/tspl': '0.2.0' }, runs: ['2.1.2 2.1.3'] },
  'fast-content-type-parse': { ...NODE_TEST, runs: ['3.0.0 4.0.0'] },
  '@fastify/merge-json-schemas': { ...NODE_TEST, runs: ['0.1.1 0.2.0 0.2.1 0.2.2'] },
  'json-schema-ref-resolver': { ...NODE_TEST, runs: ['1.0.1 2.0.1'] },
  'json-schema-traverse': { ...mocha('spec/*.spec.js'), runs: ['0.2.0 0.3.0', '0.3.1 0.4.0 0.4.1 0.5.0 1.0.0'] },
  flat: { ...mocha('-u tdd test/test.js'), runs: ['4.1.0 4.1.1 5.0.0 5.0.1 5.0.2'] },
  'object-path': { ...mocha('test.js', { chai: '4.5.0' }), runs: ['0.11.3 0.11.4 0.11.5 0.11.6', '0.11.7 0.11.8'] },
  'dot-object': {
    ...mocha('test/*.js', { should: '13.2.3', 'underscore.string': '3.3.6' }),
    runs: ['1.7.1 1.8.1 1.9.0 2.1.2', '2.1.3 2.1.4'],
  },
  'json-pointer': {
    ...mocha('test/test.js', { chai: '1.10.0', 'seamless-immutable': '5.2.0' }),
    runs: ['0.3.0 0.3.1 0.4.0 0.5.0 0.6.0 0.6.1'],
  },
};

/** One commit replaces the earlier version's files with the later one's. */
function judge(recipe, from, repository) {
  const earlier = publishedRepository({ ...recipe, version: from });
  const isOwn = (entry) => !['.git', 'node_modules'].includes(entry);
  const files = (each) => readdirSync(each.dir).filter(isOwn);
  repository.git('checkout', '-qf', '-B', 'change', 'main');
  repository.write(Object.fromEntries(files(repository).map((entry) => [entry, null])));
  for (const entry of files(earlier))
    cpSync(join(earlier.dir, entry), join(repository.dir, entry), { recursive: true });
  repository.commit({});
  repository.git('read-tree', '-u', '--reset', 'main');
  repository.commit({});
  const { report, seconds } = repository.assayer(['verify', '--base', 'HEAD~1', '--budget', '90', '--seed', '1']);
  return { report, seconds };
}

export default async function bench(args) {
  const names = args.filter((word) => word !== 'fresh');
  const totals = { changes: 0, 'with findings': 0, findings: 0, mutants: 0, survived: 0, unjudged: 0, seconds: 0 };
  for (const name of names.length > 0 ? names : Object.keys(PACKAGES)) {
    if (!PACKAGES[name]) throw new Error(`"${name}" is none of ${Object.keys(PACKAGES).join(', ')}.`);
    const { test, packages = {}, runs } = PACKAGES[name];
    const recipe = {
      name,
      remove: ['.npmrc', 'test/mocha.opts'],
      manifest: { scripts: { test }, devDependencies: packages },
    };
    for (const versions of runs.map((run) => run.split(' '))) {
      for (const [index, to] of versions.slice(1).entries()) {
        const repository = publishedRepository({ ...recipe, version: to });
        const saved = join(repository.dir, '../findings.json');
        if (args.includes('fresh')) rmSync(saved, { force: true });
        if (!existsSync(saved)) writeFileSync(saved, JSON.stringify(judge(recipe, versions[index], repository)));
        const { report, seconds } = JSON.parse(readFileSync(saved, 'utf8'));
        const { findings = [], mutation = { mutants: [], survived: 0, unjudged: 0 }, notes = [] } = report;
        console.log(
          `\n${name} ${versions[index]} → ${to}: ${mutation.mutants.length} mutants, ${mutation.survived} survived, ${seconds.toFixed(0)} s`,
        );
        for (const note of notes) console.log(`  (${note})`);
        for (const { kind, file, line, message } of findings) console.log(`  ${kind} ${file}:${line} ${message}`);
        const counts = [
          1,
          Number(findings.length > 0),
          findings.length,
          mutation.mutants.length,
          mutation.survived,
          mutation.unjudged,
          Math.round(seconds),
        ];
        for (const [at, key] of Object.keys(totals).entries()) totals[key] += counts[at];
      }
    }
  }
  console.table([totals]);
}
