import { definitionsOf } from '../../requirements/definitions.js';
import { parseSource } from '../../source/ast.js';
import { isCode } from '../../source/file-kind.js';
import type { Change } from '../../workspace/change.js';
import type { JobContext } from '../../workspace/job-context.js';
import type { JudgedFile } from '../subject.js';

const NO_CODE = /^\s*(?:$|\/[/*]|\*)/;

/** The base's text of every changed file, by its path in the head. */
export async function earlierTexts({ repository }: JobContext, { base, files }: Change): Promise<Map<string, string>> {
  const known = files.filter(({ status, path }) => status !== 'added' && isCode(path));
  const oldPaths = known.map(({ oldPath }) => oldPath);
  const texts = await repository.readTexts(base, oldPaths);
  return new Map(known.map(({ path, oldPath }) => [path, texts.get(oldPath) ?? '']));
}

/** False where the judged lines only add functions, which can change nothing that was there. */
export function altersOldCode(
  { source, definitions, lines }: JudgedFile,
  earlier: ReadonlyMap<string, string>,
): boolean {
  const oldText = earlier.get(source.path);
  if (oldText === undefined) return false;
  const oldNames = new Set(definitionsOf(parseSource(source.path, oldText)).map(({ name }) => name));
  const isNew = (line: number): boolean => {
    const outermost = definitions.find((each) => each.line <= line && line <= each.endLine);
    return outermost !== undefined && !oldNames.has(outermost.name);
  };
  const text = source.text.split('\n');
  return [...(lines ?? [])].some((line) => !isNew(line) && !NO_CODE.test(text[line - 1] ?? ''));
}
