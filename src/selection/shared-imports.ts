import type { FileResult, Trace } from '../domain/test-results.js';
import { emptyTrace, mergeTraces } from '../runners/traces.js';
import { isCode } from '../source/file-kind.js';
import type { Shape } from '../source/shape.js';
import type { ImportGraph } from './import-graph.js';

/**
 * Where test files share a process, a module's top level runs once, for whichever loads it first.
 * This credits that work to every test file that imports the module.
 */
export function creditImports(
  result: FileResult,
  importTraces: ReadonlyMap<string, Trace>,
  graph: ImportGraph,
  shapes: ReadonlyMap<string, Shape | null>,
): Trace {
  const { files, opaque } = graph.closureOf(result.file, ...Object.keys(result.trace.hits));
  const imports = (file: string): boolean => opaque || files.has(file);
  const borrowed = [...importTraces].flatMap(([lender, trace]): Trace[] => {
    const hits = Object.entries(trace.hits).filter(([file]) => imports(file));
    const loaded = trace.loaded.filter((file) => file !== lender && imports(file));
    if (lender === result.file || hits.length + loaded.length === 0) return [];
    // Functions that ran then may have been called by the lender itself, so these hits hold only while it is unchanged.
    const called = hits.some(([file, counters]) => counters.includes('1', shapes.get(file)?.units[0]?.size));
    const data = trace.loaded.filter((file) => !isCode(file));
    return [
      {
        ...emptyTrace(),
        hits: Object.fromEntries(hits),
        loaded: [...loaded, ...data],
        read: [...trace.read, ...(called ? [lender] : [])],
        listed: trace.listed,
      },
    ];
  });
  // A module that an earlier test loaded lazily is in no import trace.
  return mergeTraces([
    result.trace,
    ...borrowed,
    { ...emptyTrace(), loaded: [...files].filter((file) => !shapes.has(file)) },
  ]);
}
