import type { Rejection, Untestable } from '../domain/candidate.js';
import type { Outcome } from '../domain/report.js';
import { type Target, uncoveredOf } from '../measure/goal.js';
import type { Measurement } from '../measure/selection/measurement.js';
import { isFunction, type ParsedSource, parseSource, walk } from '../source/ast.js';
import type { JobContext } from '../workspace/job-context.js';

const NOT_FOUND = 'No input was found that reaches it.';

interface Leads {
  untestable: readonly Untestable[];
  rejections: readonly Rejection[];
}

/** The lines asked for that are still uncovered, each with the most exact reason known. */
export async function unreachedOf(
  targets: readonly Target[],
  after: Measurement,
  leads: Leads,
  { repository, head }: JobContext,
): Promise<NonNullable<Outcome['unreached']>> {
  const open = targets.filter((target) => uncoveredOf(target, after).length > 0);
  const texts = await repository.readTexts(
    head,
    open.map(({ file }) => file),
  );
  return open.flatMap((target) => {
    const { file } = target;
    const spans = spansOf(parseSource(file, texts.get(file) ?? ''));
    const untestable = leads.untestable.filter((lead) => lead.file === file);
    const withheld = leads.rejections.filter(({ gate }) => gate !== 'useful');
    const wholly = ![...(after.files.get(file)?.lines.values() ?? [])].includes(true);
    const reasonAt = (first: number): string | undefined => {
      const rejection = withheld.find(({ candidate }) =>
        candidate.reaches.some((at) => at.file === file && at.line === first),
      );
      return untestable.find(({ line }) => line === first)?.reason ?? (rejection && describe(rejection));
    };
    // Where nothing of the file ran, what stopped one function stopped them all.
    const forFile = withheld.find(({ candidate }) => candidate.subject === file);
    const fallback = wholly ? (untestable[0]?.reason ?? (forFile && describe(forFile))) : undefined;
    return uncoveredOf(target, after).map((line) => {
      const starts = spans.filter(([first, last]) => first <= line && line <= last).map(([first]) => first);
      return { file, line, reason: [line, ...starts.reverse()].map(reasonAt).find(Boolean) ?? fallback ?? NOT_FOUND };
    });
  });
}

function describe({ gate, reason }: Rejection): string {
  return `A test of its function was withheld (${gate}): ${reason.split('\n')[0]}`;
}

/** The first and last line of every function and class, outer ones first. */
function spansOf(source: ParsedSource): [number, number][] {
  const spans: [number, number][] = [];
  walk(source.program, (node) => {
    if (isFunction(node) || node.type.startsWith('Class'))
      spans.push([source.lineAt(node.start), source.lineAt(node.end)]);
  });
  return spans;
}
