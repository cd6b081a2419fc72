import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../domain/errors.js';
import type { Snapshot } from '../../git/snapshot.js';
import type { JobContext } from '../job-context.js';
import { censusOf, modulesIn, type PackageSource } from './link-packages.js';
import type { Project } from './projects.js';

const entrySchema = z.object({
  version: z.literal(1),
  folders: z.array(z.string()),
  installedAt: z.string(),
  census: z.string(),
});
type Entry = z.infer<typeof entrySchema>;

const day = 24 * 60 * 60 * 1000;
const keptInstalls = 8;
const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/** Names an install. Add-ons are built for one Node, and without a lockfile the versions are fixed for only a day. */
export function installKey(project: Project): string {
  const age = project.lockfiles.length > 0 ? 0 : Math.floor(Date.now() / day);
  const facts = [project.key, process.platform, process.arch, process.versions.modules, age];
  return createHash('sha256').update(facts.join()).digest('hex').slice(0, 24);
}

/** The install in a folder, if it is whole. */
function readInstall(folder: string): PackageSource | undefined {
  try {
    const entry = entrySchema.parse(JSON.parse(fs.readFileSync(join(folder, 'install.json'), 'utf8')));
    const root = fs.realpathSync(join(folder, 'packages'));
    if (censusOf(root, entry.folders) !== entry.census) return undefined;
    return { root, folders: entry.folders, installedAt: entry.installedAt, mayLeave: false };
  } catch {
    return undefined;
  }
}

/** Takes the node_modules folders out of the installed tree. Its scripts ran there, so no link in it is followed. */
function harvest(tree: string, project: Project, target: string): void {
  const root = join(target, 'packages');
  const folders = [...project.manifests.keys()].filter((folder) => {
    const modules = modulesIn(tree, folder);
    return fs.existsSync(modules) && fs.realpathSync(modules) === modules && fs.statSync(modules).isDirectory();
  });
  fs.mkdirSync(root, { recursive: true });
  for (const folder of folders) {
    fs.mkdirSync(join(root, folder), { recursive: true });
    fs.renameSync(modulesIn(tree, folder), modulesIn(root, folder));
  }
  const entry: Entry = { version: 1, folders, installedAt: tree, census: censusOf(root, folders) };
  fs.writeFileSync(join(target, 'install.json'), JSON.stringify(entry));
}

/** One rename publishes an install. Of two jobs that built the same one, the first wins. */
function publish(built: string, place: string, trash: string): void {
  try {
    if (fs.existsSync(place) && !readInstall(place)) fs.renameSync(place, trash);
    fs.renameSync(built, place);
  } catch (error) {
    if (!readInstall(place)) throw error;
  }
}

/** Drops what killed jobs left, and all but the installs used last. Worktrees keep their hard links. */
async function prune(installs: string): Promise<void> {
  const entries = fs
    .readdirSync(installs)
    .map((name) => ({
      name,
      age: Date.now() - (fs.statSync(join(installs, name), { throwIfNoEntry: false })?.mtimeMs ?? 0),
    }))
    .sort((a, b) => a.age - b.age);
  const old = entries.filter(
    ({ name, age }, rank) => age > day && (rank >= keptInstalls || name.startsWith('staging-')),
  );
  await Promise.all(old.map(({ name }) => remove(join(installs, name))));
}

/** The project's packages from the cache, installing them first if need be. A stranger's install is never shared. */
export async function cachedPackages(
  context: JobContext,
  snapshot: Snapshot,
  project: Project,
): Promise<PackageSource> {
  const { untrusted, home } = context.job.host;
  const shared = join(context.cacheFolder, 'installs', installKey(project));
  const found = readInstall(shared);
  if (found && !untrusted) fs.utimesSync(shared, new Date(), new Date());
  if (found) return found;
  if (context.installsNothing) {
    throw new UserError('NOT_INSTALLED', {
      cause: 'The packages are not installed, so the test files were not counted.',
      remedy: 'None is needed: the first check installs them for itself.',
    });
  }

  const parent = untrusted ? join(home, 'unshared-installs') : dirname(shared);
  fs.mkdirSync(parent, { recursive: true });
  const staging = fs.realpathSync(fs.mkdtempSync(join(parent, 'staging-')));
  context.defer(() => remove(staging));
  const { install } = await import('./install.js');
  const built = join(staging, 'built');
  harvest(await install(context, snapshot, project, staging), project, built);
  if (!untrusted) {
    publish(built, shared, join(staging, 'damaged'));
    await remove(staging);
  }
  await prune(parent);
  const source = readInstall(untrusted ? built : shared);
  if (!source) throw new Error(`The install in ${shared} changed as soon as it was made.`);
  return source;
}
