import { posix } from 'node:path';
import { z } from 'zod';
import type { FileCoverage } from '../../source/file-coverage.js';

const located = z.object({ start: z.object({ line: z.number() }) });
const istanbulSchema = z.record(
  z.string(),
  z.object({
    statementMap: z.record(z.string(), located),
    s: z.record(z.string(), z.number()),
    branchMap: z.record(z.string(), z.object({ loc: located.optional(), line: z.number().optional() })).default({}),
    b: z.record(z.string(), z.array(z.number())).default({}),
  }),
);

/** Reads LCOV or Istanbul JSON. Its paths are absolute, or relative to `folder`. */
export function parseCoverageReport(text: string, root: string, folder: string): Map<string, FileCoverage> {
  const files = new Map<string, FileCoverage>();
  const pathOf = (name: string): string =>
    posix.relative(
      root,
      posix.resolve(
        root,
        folder,
        name
          .trim()
          .replace(/^file:\/\//, '')
          .replaceAll('\\', '/'),
      ),
    );
  const fileAt = (path: string): FileCoverage => {
    const file = files.get(path) ?? { lines: new Map(), branches: [] };
    files.set(path, file);
    return file;
  };
  const count = ({ lines }: FileCoverage, line: number, hits = 0): void =>
    void lines.set(line, hits > 0 || lines.get(line) === true);

  if (text.trimStart().startsWith('{')) {
    const { data } = istanbulSchema.safeParse(JSON.parse(text));
    if (!data)
      throw new Error('it is JSON without statement counts. Use the "json" or "lcov" reporter, not "json-summary"');
    for (const [name, { statementMap, s, branchMap, b }] of Object.entries(data)) {
      const file = fileAt(pathOf(name));
      for (const [id, { start }] of Object.entries(statementMap)) count(file, start.line, s[id]);
      for (const [id, { loc, line = 1 }] of Object.entries(branchMap)) {
        for (const hits of b[id] ?? []) file.branches.push({ line: loc?.start.line ?? line, covered: hits > 0 });
      }
    }
    return files;
  }

  let file: FileCoverage | undefined;
  // One file can have several sections, one from each process.
  const branches = new Map<string, FileCoverage['branches'][number]>();
  let section = '';
  for (const [, key, value = ''] of text.matchAll(/^\s*(SF|DA|BRDA):(.*)$/gm)) {
    const [line = 0, second, , taken = 0] = value.split(',').map(Number);
    if (key === 'SF') [file, section] = [fileAt(pathOf(value)), pathOf(value)];
    else if (file && key === 'DA') count(file, line, second);
    else if (file) {
      const id = `${section}:${value.slice(0, value.lastIndexOf(','))}`;
      const branch = branches.get(id) ?? { line, covered: false };
      if (!branches.has(id)) file.branches.push(branch);
      branches.set(id, Object.assign(branch, { covered: branch.covered || taken > 0 }));
    }
  }
  if (!file && text.trim() !== '') throw new Error('it is neither LCOV nor Istanbul JSON');
  return files;
}
