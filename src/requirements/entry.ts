import { posix } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../config/typed-text.js';
import type { JobContext } from '../workspace/job-context.js';

const manifestSchema = z.object({
  name: z.string().default(''),
  source: z.string().optional().catch(undefined),
  main: z.string().optional().catch(undefined),
  exports: z.unknown().optional(),
});
const ENDINGS = ['.ts', '.tsx', '.mts', '.js', '.mjs', '.cjs', '.jsx'];

/** The package that a document belongs to. */
export interface OwnPackage {
  name: string;
  /** The source file behind an import of this package, or of a path relative to the document. */
  resolve(specifier: string): string | undefined;
}

function targetsOf(value: unknown): string[] {
  if (typeof value === 'string') return value.endsWith('.d.ts') ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(targetsOf) : [];
}

function parseManifest(text: string | undefined): z.infer<typeof manifestSchema> {
  try {
    return manifestSchema.parse(parseJson(text ?? '{}'));
  } catch {
    return { name: '' };
  }
}

export async function packageOf({ repository, head }: JobContext, document: string): Promise<OwnPackage> {
  let folder = posix.dirname(document);
  while (folder !== '.' && !head.files.has(`${folder}/package.json`)) folder = posix.dirname(folder);
  const { name, source, main, exports } = parseManifest(
    await repository.readText(head, posix.join(folder, 'package.json')),
  );

  const fileAt = (from: string, target: string): string | undefined => {
    const stem = posix.normalize(target).replace(/\.[cm]?[jt]sx?$/, '');
    // Built files are stale or missing, so their sources come first.
    const stems = [
      stem.replace(/^(?:dist|build|out|lib)\/(?:(?:esm?|cjs|commonjs|src)\/)?/, 'src/'),
      stem,
      `src/${stem}`,
    ];
    const paths = stems
      .flatMap((each) => [each, `${each}/index`])
      .flatMap((each) => ENDINGS.map((ending) => posix.join(from, each + ending)));
    const exact = posix.join(from, target);
    return [...(stems[0] === stem && /\.[cm]?[jt]sx?$/.test(exact) ? [exact] : []), ...paths].find((path) =>
      head.files.has(path),
    );
  };
  const resolve = (specifier: string): string | undefined => {
    if (/^\.\.?\/[^.]/.test(specifier)) return fileAt(posix.dirname(document), specifier);
    if (specifier !== name && !specifier.startsWith(`${name}/`) && !/^\.\/?$/.test(specifier)) return undefined;
    const subpath = specifier.startsWith('.') ? '.' : `.${specifier.slice(name.length)}`;
    const bySubpath = new Map(typeof exports === 'object' && exports !== null ? Object.entries(exports) : []);
    const declared =
      bySubpath.get(subpath) ??
      (subpath === '.' && ![...bySubpath.keys()].some((key) => key.startsWith('.')) ? exports : undefined);
    const targets = [
      ...targetsOf(declared),
      ...(subpath === '.' ? [...targetsOf([source, main]), 'index'] : [subpath]),
    ];
    return targets.map((target) => fileAt(folder, target)).find(Boolean);
  };
  return { name, resolve };
}
