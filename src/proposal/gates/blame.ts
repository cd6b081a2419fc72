import type { Draft, PlacedTest, Rejection } from '../../domain/candidate.js';
import type { Diagnostic } from './diagnostics.js';
import type { StaticResult } from './static-checks.js';

/** The new tests that a type or lint error is about. */
export function blame(draft: Draft, { name, problems }: StaticResult): Rejection[] {
  const direct = problems.flatMap((problem) => testAt(draft, problem).map((test) => ({ test, problem })));
  // An error elsewhere, such as an unused import, may go away with those tests.
  const blamed =
    direct.length > 0
      ? direct
      : problems.flatMap((problem) => suspects(draft, problem).map((test) => ({ test, problem })));
  return blamed.map(({ test, problem }) => ({ candidate: test.candidate, gate: name, reason: problem.message }));
}

function testAt({ tests }: Draft, { file, line = 0 }: Diagnostic): PlacedTest[] {
  return tests.filter((test) => test.file === file && test.firstLine <= line && line <= test.lastLine);
}

/** For an error outside any new test: those that asked for its line, else all that could have brought it. */
function suspects({ tests, files }: Draft, { file, line, message }: Diagnostic): readonly PlacedTest[] {
  const inFile = tests.filter((test) => test.file === file);
  if (inFile.length === 0) {
    const importing = tests.filter(({ candidate }) => candidate.imports.some(({ from }) => from === file));
    return importing.length > 0 ? importing : tests;
  }
  const text = files.get(file)?.split('\n')[(line ?? 0) - 1]?.trim().replace(/;$/, '') ?? '';
  const naming = (words: string): PlacedTest[] => {
    const names = new Set(words.split(/[^\w$]+/));
    return inFile.filter(({ candidate }) => candidate.imports.some(({ as }) => names.has(as)));
  };
  const needing = inFile.filter(
    ({ candidate }) => text.length > 3 && candidate.preamble.some((statement) => statement.includes(text)),
  );
  return [naming(message), needing, naming(text)].find((found) => found.length > 0) ?? inFile;
}
