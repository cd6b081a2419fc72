import type { Finding } from '../domain/reports/verification.js';
import { type Asking, type Difference, distinguishMutants } from '../explore/questions.js';
import type { Mutant, MutantKind } from '../mutation/mutant.js';
import { FILLER } from '../mutation/value-mutations.js';
import { definitionAt } from '../requirements/definitions.js';
import { isValue } from '../requirements/expressions.js';
import { isCrash, isLegible, makeFinding, outcomeWords, span, thrownIn } from './finding.js';
import type { Subject } from './subject.js';
import { splitCall, type TestPrinter, writeTest } from './test-writer.js';

/** The slips that people really make come first. Kinds that are not listed follow. */
const MOST_TELLING: readonly MutantKind[] = [
  'EqualityOperator',
  'ArithmeticOperator',
  'LogicalOperator',
  'ConditionalExpression',
  'MethodExpression',
  'BooleanLiteral',
];
/** More would say the same thing again: this function needs better tests. */
const FINDINGS_PER_FUNCTION = 2;

/** The mutants on the judged lines of one file. Search knows them by `id - idOffset`. */
export interface FileMutants {
  mutants: Mutant[];
  idOffset: number;
}

/** "`>=` becomes `>`" where one operator changes, and else the whole of both. */
function changeWords({ original, replacement, kind, site }: Mutant): string {
  if (site.form !== 'expression')
    return kind === 'BlockStatement' ? 'this block is emptied' : `${span(replacement)} is emptied`;
  if (/^(?:true|false)$/.test(replacement) && kind === 'ConditionalExpression')
    return `${span(original)} is always ${replacement}`;
  const [before, after] = [original.split(/\s+/), replacement.split(/\s+/)];
  const changed = before.flatMap((word, index) => (word === after[index] ? [] : [index]));
  const [at = 0] = changed;
  const isOperator =
    before.length === after.length &&
    changed.length === 1 &&
    /^\W+$/.test(before[at] ?? '') &&
    kind.endsWith('Operator');
  return isOperator
    ? `${span(before[at] ?? '')} becomes ${span(after[at] ?? '')} in ${span(original)}`
    : `${span(original)} becomes ${span(replacement)}`;
}

/** No one wants a test that pins a crash on nonsense, or the wording of an error. */
function isWorthATest({ before, after }: Difference): boolean {
  const [thrown, thrownInstead] = [thrownIn(before), thrownIn(after)];
  return !isCrash(before) && !(thrown && thrownInstead && thrown.type === thrownInstead.type);
}

async function catchingTest(writer: TestPrinter, { call: code, before }: Difference): Promise<string> {
  const thrown = thrownIn(before);
  if ((!thrown && !isValue(before)) || code.startsWith('/*')) return `${code}; // ${before}`;
  const { setup, call } = splitCall(code);
  const name = `${call} ${thrown ? 'throws' : `returns ${before}`}`.slice(0, 100);
  const expectation = thrown ? { kind: 'throws' as const, ...thrown } : { kind: 'value' as const, expression: before };
  const test = writeTest(writer, name, { setup, call, expectation });
  return writer.layOut(test).catch(() => test);
}

function survivorFinding(
  { source, definitions }: Subject,
  mutant: Mutant,
  difference: Difference,
  reproduce: string,
): Finding {
  const { call, before, after } = difference;
  const message = `Every test still passes if ${changeWords(mutant)}. ${span(call)} tells them apart: it ${outcomeWords(before, 'present')}, and ${outcomeWords(after, 'would')}.`;
  const identity = [definitionAt(definitions, mutant.line)?.name ?? '', source.text.split('\n')[mutant.line - 1] ?? ''];
  return makeFinding(
    {
      kind: 'surviving-mutant',
      file: mutant.file,
      line: mutant.line,
      message,
      reproduce,
    },
    identity,
  );
}

const rankOf = ({ kind }: Mutant): number =>
  MOST_TELLING.includes(kind) ? MOST_TELLING.indexOf(kind) : MOST_TELLING.length;

/** A survivor, and the finding to post if it survives a last run on its own. */
export interface Explained {
  mutant: Mutant;
  finding: Finding;
}

/** The survivors that some input tells from the original: one for each line and call, and few for each function. */
export async function explainSurvivors(
  subject: Subject,
  { mutants, idOffset }: FileMutants,
  asking: Asking,
  writer: TestPrinter,
): Promise<Explained[]> {
  // Nobody slips and types the filler, so only contrived inputs tell those mutants apart.
  const plausible = mutants.filter(({ replacement }) => !replacement.includes(FILLER));
  const differences = await distinguishMutants(
    asking,
    plausible.map(({ id }) => id - idOffset),
  );
  const posted: { mutant: Mutant; difference: Difference }[] = [];
  for (const mutant of mutants.toSorted((one, other) => rankOf(one) - rankOf(other))) {
    const difference = differences.get(mutant.id - idOffset);
    if (!difference || !isLegible(difference) || !isWorthATest(difference)) continue;
    const functionOf = ({ line }: Mutant): unknown => definitionAt(subject.definitions, line);
    const isRepeat = posted.some(
      (each) => each.mutant.line === mutant.line || each.difference.call === difference.call,
    );
    const inFunction = posted.filter((each) => functionOf(each.mutant) === functionOf(mutant));
    if (!isRepeat && inFunction.length < FINDINGS_PER_FUNCTION) posted.push({ mutant, difference });
  }
  return Promise.all(
    posted.map(async ({ mutant, difference }) => ({
      mutant,
      finding: survivorFinding(subject, mutant, difference, await catchingTest(writer, difference)),
    })),
  );
}
