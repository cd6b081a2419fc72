import { posix } from 'node:path';
import type { Repository } from '../../git/repository.js';
import type { Snapshot } from '../../git/snapshot.js';
import { parseManifest } from '../../workspace/install/manifest.js';
import { packageFolders } from '../../workspace/install/projects.js';
import { packagesIn, type Package as Stored } from '../../workspace/packages-above.js';

export type Package = Stored['manifest'] & { folder: string };

const NOT_A_PACKAGE = /(^|\/)(tests?|__\w+__|fixtures?|templates?|dist|\.[^/]+)(\/|$)/;

/** The repository's own packages by folder, outermost first. */
export async function readPackages(repository: Repository, snapshot: Snapshot): Promise<Map<string, Package>> {
  const depth = (folder: string): number => (folder ? folder.split('/').length : 0);
  const folders = packageFolders(snapshot)
    .filter((folder) => !NOT_A_PACKAGE.test(folder))
    .sort((a, b) => depth(a) - depth(b));
  const found = await packagesIn(repository, snapshot, folders);
  // The outermost one decides everything, so its fault is named where that of another is passed over.
  if (folders[0] !== undefined && found[0]?.folder !== folders[0]) {
    const path = posix.join(folders[0], 'package.json');
    parseManifest(path, (await repository.readText(snapshot, path)) ?? '');
  }
  return new Map(found.map(({ folder, manifest }) => [folder, { ...manifest, folder }]));
}

/** The packages that `roots` depend on and those themselves, each after its own dependencies. */
export function dependenciesFirst(roots: readonly Package[], all: ReadonlyMap<string, Package>): Package[] {
  const byName = new Map([...all.values()].map((item) => [item.name, item]));
  const seen = new Set<Package>();
  const ordered: Package[] = [];
  const visit = (item: Package | undefined): void => {
    if (!item || seen.has(item)) return;
    seen.add(item);
    for (const name of Object.keys({ ...item.dependencies, ...item.devDependencies })) visit(byName.get(name));
    ordered.push(item);
  };
  roots.forEach(visit);
  return ordered;
}

/** Whether importing the package leads to files that only its build makes. */
export function needsBuild(item: Package, snapshot: Snapshot): boolean {
  const entries = JSON.stringify([item.main, item.module, item.exports]).match(/(?<=")[^"*]+\.[cm]?js(?=")/g) ?? [];
  return 'build' in item.scripts && entries.some((entry) => !snapshot.files.has(posix.join(item.folder, entry)));
}
