import { posix } from 'node:path';
import { z } from 'zod';
import type { Repository } from '../git/repository.js';
import type { Snapshot } from '../git/snapshot.js';
import { parseJson } from './install/manifest.js';

const textMap = z.record(z.string(), z.string()).catch({});
const packageSchema = z.looseObject({ scripts: textMap, dependencies: textMap, devDependencies: textMap });

export interface Package {
  folder: string;
  manifest: z.infer<typeof packageSchema>;
}

/** The folders that hold a file, from its own up to the root, which is ''. */
export function foldersAbove(file: string): string[] {
  const parts = file.split('/');
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped - 1).join('/'));
}

/** The packages that a file lies in, the closest first. One whose manifest cannot be read is left out. */
export async function packagesAbove(repository: Repository, snapshot: Snapshot, file: string): Promise<Package[]> {
  const paths = foldersAbove(file).map((folder) => posix.join(folder, 'package.json'));
  return [...(await repository.readTexts(snapshot, paths))].flatMap(([path, text]) => {
    try {
      return { folder: path.replace(/\/?package\.json$/, ''), manifest: packageSchema.parse(parseJson(text)) };
    } catch {
      return [];
    }
  });
}

/** Version ranges by name. The closest package's wins. */
export function dependenciesOf(packages: readonly Package[]): Map<string, string> {
  return new Map(
    packages
      .toReversed()
      .flatMap(({ manifest }) => Object.entries({ ...manifest.dependencies, ...manifest.devDependencies })),
  );
}
