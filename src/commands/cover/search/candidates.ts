import type { Candidate, Untestable } from '../../../domain/candidate.js';
import type { FoundTest, Step } from '../../../domain/search/program.js';
import { decimalsFor } from '../../../probe/search/compare.js';
import { isExact } from '../../../probe/search/values.js';
import type { Authored } from '../../../proposal/author.js';
import { printCall } from '../../../search/print.js';
import type { Exploration } from '../../../search/search.js';
import type { Subject } from '../../../search/subject.js';
import { Body } from '../../../search/writing/body.js';
import { Script, Unwritable } from '../../../search/writing/script.js';
import type { HouseStyle } from '../../../test-code/style/house-style.js';
import { joined, nameOf, type Written } from './joining.js';
import { titleOf } from './titles.js';
import { sentence } from './value-words.js';

const FEWEST_ROWS = 3;
/** A name that gives the condition says more than a row does, so it takes more of them to make a table. */
const FEWEST_RULES = 4;

function candidateOf(tests: readonly Written[], name: string, code: string): Candidate {
  const [{ script, title }] = tests as [Written];
  const findings = tests.map((test) => test.script.finding);
  const { functions, mutants } = script.subject;
  const reached = [...new Set(findings.flatMap((finding) => finding.functions))].flatMap(
    (index) => functions[index] ?? [],
  );
  const kills = findings.flatMap((finding) => finding.kills).flatMap((id) => mutants[id - 1] ?? []);
  return {
    ...{ subject: script.finding.subject, group: title.group, scenario: title.scenario, name, code },
    imports: tests.flatMap((test) => test.script.imports),
    preamble: [...new Set(script.preamble)],
    reaches: reached.map(({ file, line }) => ({ file, line })),
    gain: {
      coverage: findings.some(({ gains }) => gains.length > 0),
      kills: kills.map(({ file, start, end, replacement }) => ({ file, start, end, replacement })),
    },
  };
}

/** Tests that are one call with plain data differ only in their values. With one input, so do their conditions. */
function tableKeyOf({ script, title }: Written): string | undefined {
  const { program, observation, callee } = script.finding;
  const [[step], [outcome]] = [program.steps, observation.outcomes];
  if (
    !step ||
    !outcome?.value ||
    script.lines.length > 1 ||
    program.steps.length > 1 ||
    (title.when && (step.args.length > 1 || outcome.value.kind !== 'literal')) ||
    step.action !== 'call'
  )
    return undefined;
  const { value, awaited, iterated } = outcome;
  const isData = step.args.every(({ kind }) => kind === 'literal' || (!script.style.typescript && kind === 'array'));
  const isPlain =
    isExact(value) && !awaited && !iterated && (value.kind !== 'literal' || decimalsFor(value.value) === undefined);
  return isData && isPlain && step.args.length > 0 && !/=>/.test(script.lines.join())
    ? `${title.group} ${callee} ${step.args.length}`
    : undefined;
}

const isTable = (rows: readonly Written[]): boolean =>
  rows.length >= (rows.some(({ title }) => title.when) ? FEWEST_RULES : FEWEST_ROWS);

function firstNumberOf({ script }: Written): number {
  const [first] = script.finding.program.steps[0]?.args ?? [];
  return first?.kind === 'literal' && typeof first.value === 'number' ? first.value : 0;
}

function tableOf(found: readonly Written[]): Candidate {
  const tests = found.toSorted((one, other) => firstNumberOf(one) - firstNumberOf(other) || 0);
  const [{ script, title }] = tests as [Written];
  const { style, finding, subject } = script;
  const step = finding.program.steps[0] as Step;
  const parameters = subject.functions[finding.callee ?? -1]?.parameters ?? [];
  script.names.reserve('expected');
  const inputs = step.args.map((_, index) => script.names.take(parameters[index]?.name ?? 'input'));
  const results = tests.flatMap((test) => test.script.finding.observation.outcomes[0]?.value ?? []);
  const rows = tests.map((test, row) =>
    [...(test.script.finding.program.steps[0]?.args ?? []), ...results.slice(row, row + 1)].map((value) =>
      test.script.print(value),
    ),
  );
  const call = printCall(step, script.print(step.on), inputs);
  const compare = results.every(({ kind }) => kind === 'literal') ? style.assert.same : style.assert.equal;
  const name = sentence(title.method, 'returns $expected for', inputs.map((input) => `$${input}`).join(', '));
  const constant = parameters.some(({ shape }) => shape.kind === 'union');
  const table = style.table({
    name,
    columns: [...inputs, 'expected'],
    rows,
    body: [compare(call, 'expected')],
    constant,
  });
  return { ...candidateOf(tests, name, table), scenario: 'happy' };
}

function write(finding: FoundTest, subject: Subject, style: HouseStyle): Written | Untestable {
  const script = new Script(finding, subject, style);
  try {
    new Body(script).write();
    return { script, title: titleOf(script) };
  } catch (error) {
    if (!(error instanceof Unwritable)) throw error;
    const { file = finding.subject, line = 1, name = file } = subject.functions[finding.callee ?? -1] ?? {};
    return { file, line, name, reason: `It ${error.message}.` };
  }
}

/** The findings as tests in the house style, in the order of the code that they test. */
export function candidatesOf(
  { subject, findings, untestable }: Exploration,
  styleOf: (file: string) => HouseStyle,
): Authored {
  const inOrder = findings.toSorted((one, other) => (one.callee ?? 0) - (other.callee ?? 0));
  const results = inOrder.map((finding) => write(finding, subject, styleOf(finding.subject)));
  const tests = results.filter((result) => 'script' in result);
  const keys = tests.map(tableKeyOf);
  const rowsOf = (index: number): Written[] =>
    keys[index] === undefined ? [] : tests.filter((_, other) => keys[other] === keys[index]);
  const sets = joined(tests.filter((_, index) => !isTable(rowsOf(index))));
  const candidates = tests.flatMap((test, index): Candidate[] => {
    const [rows, set] = [rowsOf(index), sets.find(([first]) => first === test)];
    if (isTable(rows)) return rows[0] === test ? [tableOf(rows)] : [];
    if (!set) return [];
    const name = nameOf(set, sets);
    // Joined tests may assert the same. Within one test, a repeated call is meant.
    const lines = set.length > 1 ? [...new Set(set.flatMap(({ script }) => script.lines))] : test.script.lines;
    return [candidateOf(set, name, test.script.style.test(name, lines))];
  });
  return { candidates, untestable: [...untestable, ...results.filter((result) => 'reason' in result)] };
}
