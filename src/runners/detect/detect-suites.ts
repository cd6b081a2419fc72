import type { SuiteSettings } from '../../config/sections/tests.js';
import type { Settings } from '../../config/settings.js';
import { UserError } from '../../domain/errors.js';
import type { Suite } from '../../domain/suite.js';
import type { Repository } from '../../git/repository.js';
import type { Snapshot } from '../../git/snapshot.js';
import { isWithin } from '../../source/file-kind.js';
import { hasBrowser } from '../playwright/browsers.js';
import { Builds } from './builds.js';
import { expandScript } from './expand-script.js';
import { withNxProjects } from './nx.js';
import { bareFolder, type Package, readPackages } from './packages.js';
import { StepFinder } from './steps.js';
import { addTurboTasks } from './turbo.js';

const KIND_SCRIPT = /^test[:-](unit|integration|int|e2e|end-to-end|perf|performance)$/;
const BESIDE_THE_PRODUCT = /(^|\/)(examples?|demos?|docs?|website|bench(marks?)?)(\/|$)/;

/** The suites that Assayer runs: those that the settings give commands for, or else those of the test scripts. */
export async function detectSuites(
  repository: Repository,
  snapshot: Snapshot,
  settings: Settings,
  note: (sentence: string) => void = () => {},
): Promise<Suite[]> {
  const stored = await readPackages(repository, snapshot);
  await addTurboTasks(repository, snapshot, stored);
  const packages = await withNxProjects(repository, snapshot, stored);
  const entries = settings.suites ?? [];
  const commanded = entries.filter(({ command, external }) => command && !external);
  const found = withOwnNames(
    commanded.length > 0
      ? commanded.flatMap((named) => namedSuites(named, packages, snapshot))
      : scriptedSuites(packages),
  );
  if (found.length === 0 && !entries.some(({ external }) => external)) throw noRunner(packages.size > 0);

  const suites = entries
    .filter((entry) => !commanded.includes(entry))
    .reduce((sofar, entry) => amend(sofar, entry, packages, note), found);
  const builds = await Builds.read(repository, snapshot, packages);
  const backing = builds.backingOf(settings);
  return suites.map((suite) => builds.complete(suite, backing));
}

function noRunner(hasPackages: boolean): UserError {
  return new UserError('NO_RUNNER', {
    cause: hasPackages
      ? 'Found no test runner: no package.json has a "test" script that runs tests.'
      : 'Found no test runner: the repository has no package.json.',
    remedy:
      'Add a "test" script, such as "vitest run" or "node --test", or name the command under "suites" in .github/assayer.yml.',
  });
}

function withOwnNames(suites: readonly Suite[]): Suite[] {
  const taken = new Map<string, number>();
  return suites.map((suite) => {
    const count = (taken.get(suite.name) ?? 0) + 1;
    taken.set(suite.name, count);
    return count > 1 ? { ...suite, name: `${suite.name} ${count}` } : suite;
  });
}

function withEntry(
  suite: Suite,
  { build, serial }: SuiteSettings,
  owner: Package,
  packages: ReadonlyMap<string, Package>,
): Suite {
  const steps = build ? new StepFinder(packages).ofCommand(build, owner) : [];
  return { ...suite, build: [...steps, ...suite.build], ...(serial !== undefined && { serial }) };
}

/** An entry with no command speaks of suites that were found, by name or by folder. */
function amend(
  suites: readonly Suite[],
  entry: SuiteSettings,
  packages: ReadonlyMap<string, Package>,
  note: (sentence: string) => void,
): Suite[] {
  const isMeant = ({ name, folder }: Suite): boolean => name === entry.name || folder === entry.name;
  if (entry.external) return suites.filter((suite) => !isMeant(suite));
  if (!suites.some(isMeant)) {
    const names = suites.map(({ name }) => `"${name}"`).join(', ');
    note(`The settings give no command for the suite "${entry.name}", and it is none of those found: ${names}.`);
  }
  return suites.map((suite) =>
    isMeant(suite) ? withEntry(suite, entry, packages.get(suite.folder) ?? bareFolder(suite.folder), packages) : suite,
  );
}

function namedSuites(named: SuiteSettings, packages: ReadonlyMap<string, Package>, snapshot: Snapshot): Suite[] {
  const { name, folder, command = '', coverage, junit } = named;
  if (![...snapshot.files.keys()].some((path) => isWithin(folder, path))) {
    throw new UserError('BAD_SETTINGS', {
      cause: `The suite "${name}" has the folder ${folder}, which does not exist.`,
      remedy: 'Correct it in the settings.',
    });
  }
  const owner = packages.get(folder) ?? bareFolder(folder);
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
    ...withEntry(suite, named, owner, packages),
    name: suite.folder === folder ? name : `${name}: ${suite.folder}`,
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
