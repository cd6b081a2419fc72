// Verdicts on the tests that came with real changes, beside undoing each change with git and running the package's own
// command: npm run bench -- new-tests [PACKAGE[@VERSION]…]
import { openContext } from '../dist/commands/context.js';
import { hostFromEnvironment } from '../dist/config/host.js';
import { measure } from '../dist/measure/selection/measure.js';
import { Workspace } from '../dist/runners/workspace.js';
import { earlierTexts } from '../dist/verifier/behavior/earlier-texts.js';
import { judgedTestsOf } from '../dist/verifier/new-tests/findings.js';
import { judgeNewTests } from '../dist/verifier/new-tests/judge-tests.js';
import { scopeOfChange } from '../dist/verifier/scope.js';
import { readSubjects } from '../dist/verifier/subject.js';
import { DEFAULT_BUDGET_SECONDS } from '../dist/verifier/verify.js';
import { readTests } from '../dist/verifier/weak-tests/findings.js';
import { changeOf } from '../dist/workspace/change.js';
import { historyOf } from './findings/history.mjs';
import { SETS } from './findings/packages.mjs';
import { median, seconds } from './support/figures.mjs';

const PACKAGES = Object.assign({}, ...Object.values(SETS));
const OF_TESTS = /(^|\/)(tests?|spec|__tests__)(\/|\.)|\.(test|spec)\./;

const lastJsonIn = (output) => JSON.parse(output.slice(output.search(/^\{/m)));
const titlesOfJest = (output, status) =>
  lastJsonIn(output)
    .testResults.flatMap((file) => file.assertionResults)
    .flatMap((test) => (test.status === status ? test.title : []));

/** For each runner, how to have it list its results, and how to read the titles of the tests that passed. */
const READERS = {
  mocha: { args: '--reporter json', passed: (output) => lastJsonIn(output).passes.map(({ title }) => title) },
  jest: { args: '--json', passed: (output) => titlesOfJest(output, 'passed') },
  vitest: { args: '--reporter json', passed: (output) => titlesOfJest(output, 'passed') },
  node: {
    args: '--test-reporter tap',
    passed: (output) => [...output.matchAll(/^ *ok \d+ - (.*)/gm)].map(([, title]) => title.replace(/\\(.)/g, '$1')),
  },
};

/** Whether a test of that title passes with the head's tests on the base's code. */
function undoWithGit(repository, command, from, changed) {
  const { args, passed } = READERS[command.split(' ')[0]];
  const titles = () => {
    const { stdout } = repository.time(['sh', '-c', `PATH=node_modules/.bin:$PATH ${command} ${args}`]);
    // Mocha prints no report if a file does not load.
    return /^\{|^TAP/m.test(stdout) ? passed(stdout) : [];
  };
  const withChange = titles();
  const code = changed.filter((file) => !OF_TESTS.test(file) && file !== 'package.json');
  if (code.length > 0) repository.git('restore', '--source', from, '--', ...code);
  const without = titles();
  repository.git('checkout', '-qf', '--', '.');
  repository.git('clean', '-fdq');
  const count = (list, title) => list.filter((each) => each === title).length;
  return (title) => count(without, title) >= Math.max(1, count(withChange, title));
}

/** Only this step of `verify`. Its time includes the start of the runner, which the mutants would otherwise pay for. */
async function judge(repository, base) {
  const cleanUps = [];
  const host = hostFromEnvironment({ ASSAYER_HOME: repository.home });
  const job = { id: 'bench', request: { command: 'verify' }, directory: repository.dir, host };
  const controls = { signal: new AbortController().signal, emit() {}, note() {}, defer: (step) => cleanUps.push(step) };
  try {
    const context = await openContext({ job, ...controls });
    const change = await changeOf(context, base);
    const measurement = await measure(context, context.head);
    const { code, tests } = await scopeOfChange(context, change, measurement);
    const started = Date.now();
    const results = await judgeNewTests({
      ...{ context, change, measurement },
      subjects: await readSubjects(context, context.head, code),
      tests: await readTests(context, tests),
      earlier: await earlierTexts(context, change),
      unjudged: new Set(),
      workspace: new Workspace(context, 'mutants'),
      deadline: started + DEFAULT_BUDGET_SECONDS * 1000,
    });
    return { judgedTests: judgedTestsOf(results), judgingSeconds: (Date.now() - started) / 1000 };
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}

function changesOf(name, version) {
  const pairs = PACKAGES[name].runs.flatMap((versions) =>
    versions.split(' ').flatMap((to, index, all) => (index > 0 ? [[all[index - 1], to]] : [])),
  );
  return pairs.filter(([, to]) => version === undefined || to === version);
}

export default async function bench(args) {
  const totals = { changes: 0, tests: 0, agree: 0, disagree: 0, 'unknown, flaky or failing': 0 };
  const times = [];
  for (const word of args.length > 0 ? args : Object.keys(SETS.first)) {
    const [name, version] = word.split(/(?<=.)@/);
    const repository = historyOf(name, PACKAGES[name]);
    for (const [from, to] of changesOf(name, version)) {
      const changed = repository.git('diff', '--name-only', '--no-renames', from, to).split('\n');
      if (!changed.some((file) => OF_TESTS.test(file))) continue;
      repository.git('checkout', '-qf', '--detach', to);
      const { judgedTests, judgingSeconds } = await judge(repository, from);
      if (judgedTests.length === 0) continue;
      const passesWithout = undoWithGit(repository, PACKAGES[name].test, from, changed);
      console.log(`${name} ${from} → ${to}: judging took ${seconds(judgingSeconds)}`);
      for (const { name: title, verdict, reason } of judgedTests) {
        const agreement = (verdict === 'proves-change') === passesWithout(title) ? 'disagree' : 'agree';
        const column = ['unknown', 'flaky', 'fails'].includes(verdict) ? 'unknown, flaky or failing' : agreement;
        console.log(`  ${column}: ${verdict} "${title}" ${reason}`);
        totals[column]++;
        totals.tests++;
      }
      totals.changes++;
      times.push(judgingSeconds);
    }
  }
  console.table([{ ...totals, 'median judging': seconds(median(times)) }]);
}
