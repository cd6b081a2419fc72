import { posix } from 'node:path';
import { z } from 'zod';
import type { SuiteListing } from '../domain/test-results.js';
import type { RunnerSetting } from './probe-link.js';

const globs = z.union([z.array(z.string()), z.string().transform((glob) => [glob])]).default([]);
const settingsSchema = z.object({ include: globs, exclude: globs });
const COVERAGE_TOOL_FILES = ['.c8rc', '.c8rc.json', '.nycrc', '.nycrc.json'];

/** The globs of c8 or nyc, for a runner that has no coverage settings of its own. */
export function coverageToolSettings({ worktree, suite }: RunnerSetting): SuiteListing['coverage'] {
  const read = (name: string): Record<string, unknown> | undefined => {
    try {
      return JSON.parse(worktree.read(posix.join(suite.folder, name)));
    } catch {
      return undefined;
    }
  };
  const manifest = read('package.json');
  const stored = settingsSchema.safeParse(
    [...COVERAGE_TOOL_FILES.map(read), manifest?.c8, manifest?.nyc].find(Boolean),
  ).data;
  const fromRoot = (field: 'include' | 'exclude'): string[] => {
    const given = suite.coverage?.[field].length ? suite.coverage[field] : (stored?.[field] ?? []);
    return given.filter((glob) => !glob.startsWith('!')).map((glob) => posix.join(suite.folder, glob));
  };
  return { include: fromRoot('include').length > 0 ? fromRoot('include') : undefined, exclude: fromRoot('exclude') };
}
