import type { FileCoverage } from '../../source/file-coverage.js';

export function toLcov(files: ReadonlyMap<string, FileCoverage>): string {
  let text = '';
  for (const [path, { lines, branches }] of files) {
    const sorted = [...lines].sort(([a], [b]) => a - b);
    text += `SF:${path}\n${sorted.map(([line, covered]) => `DA:${line},${Number(covered)}\n`).join('')}`;
    text += `LF:${lines.size}\nLH:${sorted.filter(([, covered]) => covered).length}\n`;
    text += branches.map(({ line, covered }, id) => `BRDA:${line},0,${id},${Number(covered)}\n`).join('');
    text += `BRF:${branches.length}\nBRH:${branches.filter(({ covered }) => covered).length}\nend_of_record\n`;
  }
  return text;
}

/** Writes Istanbul's HTML report for the files whose text is given. */
export async function writeHtml(
  folder: string,
  files: ReadonlyMap<string, FileCoverage>,
  texts: ReadonlyMap<string, string>,
): Promise<void> {
  const [coverage, report, reports] = await Promise.all([
    import('istanbul-lib-coverage'),
    import('istanbul-lib-report'),
    import('istanbul-reports'),
  ]);
  const coverageMap = coverage.default.createCoverageMap();
  for (const [path, text] of texts) {
    const { lines, branches } = files.get(path) ?? { lines: new Map<number, boolean>(), branches: [] };
    const rows = text.split('\n');
    const whole = (line: number) => ({
      start: { line, column: 0 },
      end: { line, column: rows[line - 1]?.length ?? 0 },
    });
    const indexed = <Value>(values: Value[]): Record<string, Value> => Object.fromEntries(values.entries());
    coverageMap.addFileCoverage({
      path,
      statementMap: indexed([...lines.keys()].map(whole)),
      s: indexed([...lines.values()].map(Number)),
      branchMap: indexed(
        branches.map(({ line }) => ({ line, type: 'branch', loc: whole(line), locations: [whole(line)] })),
      ),
      b: indexed(branches.map(({ covered }) => [Number(covered)])),
      fnMap: {},
      f: {},
    });
  }
  const sourceFinder = (path: string): string => texts.get(path) ?? '';
  reports.default.create('html').execute(report.default.createContext({ dir: folder, coverageMap, sourceFinder }));
}
