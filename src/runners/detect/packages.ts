import { posix } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../../domain/errors.js';
import type { Repository } from '../../git/repository.js';
import type { Snapshot } from '../../git/snapshot.js';

const strings = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.looseObject({
  name: z.string().catch(''),
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
});

export interface Package extends z.infer<typeof manifestSchema> {
  folder: string;
}

const NOT_A_PACKAGE = /(^|\/)(node_modules|tests?|__\w+__|fixtures?|templates?|dist|\.[^/]+)\//;

/** The repository's own packages by folder, outermost first. */
export async function readPackages(repository: Repository, snapshot: Snapshot): Promise<Map<string, Package>> {
  const paths = [...snapshot.files.keys()].filter(
    (path) => /(^|\/)package\.json$/.test(path) && !NOT_A_PACKAGE.test(path),
  );
  const packages = new Map<string, Package>();
  const depth = (path: string): number => path.split('/').length;
  for (const [path, text] of await repository.readTexts(
    snapshot,
    paths.toSorted((a, b) => depth(a) - depth(b)),
  )) {
    const folder = posix.dirname(path).replace(/^\.$/, '');
    try {
      packages.set(folder, { ...manifestSchema.parse(JSON.parse(text.replace(/^\ufeff/, ''))), folder });
    } catch (error) {
      if (packages.size > 0) continue;
      throw new UserError('BAD_MANIFEST', {
        cause: `${path} is not a valid JSON object: ${messageOf(error)}`,
        remedy: 'Correct that file.',
      });
    }
  }
  return packages;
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
