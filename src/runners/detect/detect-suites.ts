import type { SuiteSettings } from '../../config/sections/tests.js';
import type { Settings } from '../../config/settings.js';
import { UserError } from '../../domain/errors.js';
import type { Suite } from '../../domain/suite.js';
import type { Repository } from '../../git/repository.js';
import type { Snapshot } from '../../git/snapshot.js';
import { isWithin } from '../../source/file-kind.js';
import { hasBrowser } from '../playwright/browsers.js';
import { expandScript } from './expand-script.js';
import { dependenciesFirst, needsBuild, type Package, readPackages } from './packages.js';

const KIND_SCRIPT = /^test[:-](unit|integration|int|e2e|end-to-end|perf|performance)$/;
const BESIDE_THE_PRODUCT = /(^|\/)(examples?|demos?|docs?|website|bench(marks?)?)(\/|$)/;

/** The suites that the settings name, or else those of the test scripts. */
export async function detectSuites(repository: Repository, snapshot: Snapshot, settings: Settings): Promise<Suite[]> {
  const packages = await readPackages(repository, snapshot);
  const suites =
    settings.suites?.flatMap((named) => namedSuites(named, packages, snapshot)) ?? scriptedSuites(packages);
  if (suites.length === 0) {
    throw new UserError('NO_RUNNER', {
      cause:
        packages.size === 0
          ? 'Found no test runner: the repository has no package.json.'
          : 'Found no test runner: no package.json has a "test" script that runs tests.',
      remedy:
        'Add a "test" script, such as "vitest run" or "node --test", or name the command under "suites" in .github/assayer.yml.',
    });
  }
  const taken = new Map<string, number>();
  return suites.map((suite) => {
    const count = (taken.get(suite.name) ?? 0) + 1;
    taken.set(suite.name, count);
    return withDependencyBuilds(
      { ...suite, name: count > 1 ? `${suite.name} ${count}` : suite.name },
      packages,
      snapshot,
    );
  });
}

function namedSuites(named: SuiteSettings, packages: ReadonlyMap<string, Package>, snapshot: Snapshot): Suite[] {
  const { name, folder, command, build, coverage, junit } = named;
  if (![...snapshot.files.keys()].some((path) => isWithin(folder, path))) {
    throw new UserError('BAD_SETTINGS', {
      cause: `The suite "${name}" has the folder ${folder}, which does not exist.`,
      remedy: 'Correct it in the settings.',
    });
  }
  const owner = packages.get(folder) ?? { folder, name: '', scripts: {}, dependencies: {}, devDependencies: {} };
  const found = coverage || junit ? [] : expandScript(command, owner, 'test', packages);
  const whole: Suite = {
    name,
    folder,
    runner: 'command',
    command,
    args: [],
    nodeArgs: [],
    env: {},
    build: [],
    reports: { coverage, junit },
  };
  return (found.length > 0 ? found : [whole]).map((suite) => ({
    ...suite,
    name: suite.folder === folder ? name : `${name}: ${suite.folder}`,
    build: [...(build ? [{ folder, command: build }] : []), ...suite.build],
  }));
}

/** A package with tests of its own speaks for the packages inside it. */
function scriptedSuites(packages: ReadonlyMap<string, Package>): Suite[] {
  const suites: Suite[] = [];
  const tested: string[] = [];
  for (const item of packages.values()) {
    if (tested.some((folder) => isWithin(folder, item.folder)) || BESIDE_THE_PRODUCT.test(item.folder)) continue;
    const own = suitesOfPackage(item, packages);
    if (own.length > 0) tested.push(item.folder);
    suites.push(...own);
  }
  return suites;
}

function suitesOfPackage(item: Package, packages: ReadonlyMap<string, Package>): Suite[] {
  const ofScript = (script: string): Suite[] =>
    script in item.scripts ? expandScript(`npm run ${script}`, item, script, packages) : [];
  const suites = ofScript('test');
  const identity = ({ folder, runner, args, env }: Suite): string => JSON.stringify([folder, runner, args, env]);
  for (const suite of Object.keys(item.scripts)
    .filter((script) => KIND_SCRIPT.test(script))
    .flatMap(ofScript)) {
    // An unknown runner may need a browser or a server, so it runs only where the settings or `npm test` ask for it.
    const canRun = suite.runner === 'playwright' ? hasBrowser() : suite.runner !== 'command';
    if (canRun && !suites.some((known) => identity(known) === identity(suite)))
      suites.push({ ...suite, supplementary: true });
  }
  const hasMembers = [...packages.values()].some(
    (other) => other !== item && isWithin(item.folder, other.folder) && other.scripts.test,
  );
  const installed =
    ['vitest', 'jest', 'mocha'].find((runner) => runner in item.devDependencies) ??
    ('@playwright/test' in item.devDependencies && 'playwright test');
  return suites.length === 0 && installed && !hasMembers ? expandScript(installed, item, 'test', packages) : suites;
}

/** A package that imports another's build output needs that build first, as a task runner would see to. */
function withDependencyBuilds(suite: Suite, packages: ReadonlyMap<string, Package>, snapshot: Snapshot): Suite {
  const owner = packages.get(suite.folder);
  const missing = dependenciesFirst(owner ? [owner] : [], packages).filter(
    (item) => item !== owner && needsBuild(item, snapshot) && !suite.build.some((step) => step.folder === item.folder),
  );
  const steps = missing.flatMap(({ folder, scripts }) =>
    [scripts.prebuild, scripts.build, scripts.postbuild].flatMap((command) => (command ? { folder, command } : [])),
  );
  return { ...suite, build: [...steps, ...suite.build] };
}
