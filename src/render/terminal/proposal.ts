import type { Report } from '../../domain/report.js';
import type { GateResult, Proposal } from '../../domain/reports/proposal.js';
import { formatPercent, formatRanges, plural } from '../../domain/words.js';
import { renderChoices, renderLayer, shellWord } from './layer.js';
import { capped, indent, type Style } from './style.js';

const MOST_TESTS = 30;
const MOST_ROWS = 10;

/** What `cover` and `approve` did. */
export function renderProposal(report: Report, style: Style): string[] {
  const { proposal, approval, choices } = report;
  const blocks = [
    renderLayer(report, style),
    proposal ? proposed(proposal, style) : headline(report, style),
    proposal?.gates.map((gate) => gateLine(gate, style)) ?? [],
    unreachedLines(report, style),
    withheldLines(report, style),
    modelLines(report, style),
    proposal ? nextSteps(proposal, style) : [],
    choices && !choices.prompted && !proposal && !approval ? renderChoices(choices, style) : [],
  ];
  return blocks.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}

function headline({ approval, tests, choices, outcome, command }: Report, style: Style): string[] {
  if (approval?.alreadyApplied) return [`${style.green('✓')} ${approval.branch} is on your branch already.`];
  if (approval) {
    const again = tests ? ` It was verified again: ${plural(tests.passed, 'test passes', 'tests pass')}.` : '';
    return [`${style.green('✓')} Committed ${approval.branch} as ${approval.commit.slice(0, 7)}.${again}`];
  }
  if (tests) {
    const rows = tests.failures.map(({ file, line, name, message }) => [
      `  ${file}${line ? `:${line}` : ''}  ${name}`,
      ...indent(message, 4),
    ]);
    return [
      `${style.red('✗')} Not approved. Ask again, to get a proposal for the code as it is now.`,
      ...capped(rows, MOST_ROWS, style),
    ];
  }
  if (choices) return [];
  if (outcome === 'fail' && (command === 'red' || command === 'journey'))
    return [`${style.red('✗')} Nothing is proposed.`];
  return [
    outcome === 'pass'
      ? `${style.green('✓')} No new test is needed.`
      : `${style.red('✗')} No test could be proposed, and the target is not met.`,
  ];
}

function proposed({ branch, commit, files, tests, coverage, target, mutation }: Proposal, style: Style): string[] {
  const rows = tests.map(({ number, file, name, expected }, index) => [
    ...(file === tests[index - 1]?.file ? [] : [`  ${file}`]),
    `  ${String(number).padStart(3)}. ${name} ${style.dim(`(${expected})`)}`,
  ]);
  const share = (covered: number): string => formatPercent({ covered, total: target?.total ?? 0 });
  const whole = (kind: 'lines' | 'branches'): string =>
    coverage ? `${kind} ${formatPercent(coverage.before[kind])} → ${formatPercent(coverage.after[kind])}` : '';
  return [
    `${style.bold(`${plural(tests.length, 'new test')} in ${plural(files.length, 'file')}`)} on ${branch} (${commit.slice(0, 7)})`,
    ...capped(rows, MOST_TESTS, style),
    ...(target || coverage ? [''] : []),
    ...(target ? [`Lines asked for: ${share(target.before)} → ${share(target.after)}`] : []),
    ...(mutation ? [`Mutants caught: ${mutation.before} → ${mutation.after} of ${mutation.total}`] : []),
    ...(coverage ? [`Whole repository: ${whole('lines')}, ${whole('branches')}`] : []),
  ];
}

export function gateLine({ name, verdict, detail = '' }: GateResult, style: Style): string {
  const mark = { pass: style.green('✓'), fail: style.red('✗'), unknown: style.yellow('?') }[verdict];
  return `${mark} ${name.padEnd(20)}  ${style.dim(detail)}`;
}

function unreachedLines({ unreached = [] }: Report, style: Style): string[] {
  const groups = new Map<string, { file: string; reason: string; lines: number[] }>();
  for (const { file, line, reason } of unreached) {
    const group = groups.get(file + reason) ?? { file, reason, lines: [] };
    group.lines.push(line);
    groups.set(file + reason, group);
  }
  const rows = [...groups.values()].map(({ file, reason, lines }) => [
    `  ${file}:${formatRanges(lines)}`,
    ...indent(reason, 4).map(style.dim),
  ]);
  return rows.length === 0
    ? []
    : [style.bold(`${plural(unreached.length, 'line')} not reached`), ...capped(rows, MOST_ROWS, style)];
}

function withheldLines({ withheld = [] }: Report, style: Style): string[] {
  // A test that adds nothing is no news.
  const rows = withheld
    .filter(({ gate }) => gate !== 'useful')
    .map(({ name, gate, reason }) => [`  ${name}`, style.dim(`    ${gate}: ${reason.split('\n')[0]}`)]);
  return rows.length === 0
    ? []
    : [style.bold(`${plural(rows.length, 'test')} withheld`), ...capped(rows, MOST_ROWS / 2, style)];
}

export function modelLines({ models, funnel = [] }: Report, style: Style): string[] {
  if (!models) return [];
  return [
    style.bold('Models'),
    ...funnel.map(
      ({ author, written, built, passed, stable, useful, verified }) =>
        `  ${author}: ${written} written → ${built} built → ${passed} passed → ${stable} stable → ${useful} added coverage or killed a mutant → ${verified} verified`,
    ),
    ...models.map(({ role, model, calls, cached, failed, inputTokens, outputTokens, seconds }) =>
      style.dim(
        `  ${role} (${model}): ${plural(calls, 'call')}, ${failed} failed, ${cached} from the cache; ${inputTokens} tokens in, ${outputTokens} out; ${seconds} s`,
      ),
    ),
  ];
}

export function nextSteps({ branch, needs }: Proposal, style: Style): string[] {
  return [
    ...(needs.length > 0 ? [style.yellow(`The tests need your uncommitted work in ${needs.join(', ')}.`)] : []),
    `Review:  git show ${shellWord(branch)}`,
    `Commit:  assayer approve ${shellWord(branch)}`,
  ];
}
