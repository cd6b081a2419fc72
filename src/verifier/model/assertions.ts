import MagicString from 'magic-string';
import type { Candidate, Judgement } from '../../domain/candidate.js';
import type { Models } from '../../llm/models.js';
import { statedRequirements } from '../../requirements/collect.js';
import { describeSource } from '../../requirements/requirement.js';
import { parseSource, walk } from '../../source/ast.js';
import { testCallsOf } from '../../source/test-calls.js';
import type { JobContext } from '../../workspace/job-context.js';
import { readShareable } from '../../workspace/shareable.js';
import { makeFinding, span } from '../finding.js';
import { askPanel, type Ruling } from './panel.js';
import { type Ruled, rulesFor } from './rules.js';

const TESTS_PER_QUESTION = 8;
const ASSERTION = /^(await\s+)?(expect|assert|sinon\.assert)\b/;

interface Heard {
  ruled: Ruled;
  assertion: string;
  ruling: Ruling;
}

const calls = ({ code }: Candidate, name: string): boolean => code.split(/[^\w$]+/).includes(name);

/** Has a panel judge each assertion against what prose requires. The candidates have passed on the code as it is. */
export async function judgeAssertions(
  context: JobContext,
  models: Models,
  candidates: readonly Candidate[],
): Promise<Judgement> {
  const heard = new Map<Candidate, Heard[]>(candidates.map((candidate) => [candidate, []]));
  if (models.has('verifier') && candidates.length > 0) {
    context.emit({ step: 'Judging the assertions' });
    const stated = (await statedRequirements(context, undefined)).filter(({ example }) => !example);
    const hearings = (
      await readShareable(
        context,
        candidates.map(({ subject }) => subject),
      )
    ).map(async (source) => {
      const own = candidates.filter(({ subject, requirement }) => subject === source.path && requirement === undefined);
      const all = await rulesFor(source, ({ name }) => own.some((candidate) => calls(candidate, name)), stated, models);
      await Promise.all(
        all.map((ruled) =>
          hear(
            ruled,
            own.filter((candidate) => calls(candidate, ruled.definition.name)),
            models,
            heard,
          ),
        ),
      );
    });
    await Promise.all(hearings);
  }
  const judgement: Judgement = { accepted: [], rejections: [], findings: [], traceability: [] };
  for (const [candidate, rulings] of heard) conclude(candidate, rulings, judgement);
  return judgement;
}

async function hear(
  ruled: Ruled,
  candidates: readonly Candidate[],
  models: Models,
  heard: Map<Candidate, Heard[]>,
): Promise<void> {
  for (let from = 0; from < candidates.length; from += TESTS_PER_QUESTION) {
    const assertions: { candidate: Candidate; assertion: string }[] = [];
    const tests = candidates
      .slice(from, from + TESTS_PER_QUESTION)
      .map((candidate) => forThePanel(candidate.code, (assertion) => assertions.push({ candidate, assertion })));
    const rulings =
      assertions.length > 0 ? await askPanel(models, ruled.rules, tests.join('\n\n'), assertions.length) : [];
    for (const [index, { candidate, assertion }] of assertions.entries()) {
      heard.get(candidate)?.push({ ruled, assertion, ruling: rulings[index] ?? { kind: 'unheard' } });
    }
  }
}

/** A test without its name and comments, which are its author's reasoning, and with its assertions numbered. */
function forThePanel(code: string, numberOf: (assertion: string) => number): string {
  const source = parseSource('candidate.tsx', code);
  const text = new MagicString(code);
  for (const { start, end } of source.comments) text.remove(start, end);
  const title = testCallsOf(source)[0]?.call.arguments[0];
  if (title) text.overwrite(title.start, title.end, "''");
  walk(source.program, ({ type, start, end }) => {
    const statement = type === 'ExpressionStatement' ? code.slice(start, end) : '';
    if (ASSERTION.test(statement)) text.prependRight(start, `/* ${numberOf(statement)} */ `);
  });
  return text.toString();
}

function conclude(candidate: Candidate, rulings: readonly Heard[], judgement: Judgement): void {
  const decisive = ['contradicts', 'split', 'agrees'].flatMap((kind) =>
    rulings.filter(({ ruling }) => ruling.kind === kind),
  )[0];
  if (!decisive || !('rule' in decisive.ruling)) {
    judgement.accepted.push(candidate);
    return;
  }
  const { ruled, assertion, ruling } = decisive;
  const { quote } = ruling.rule;
  const source = describeSource(ruling.rule.source);
  const row = { requirement: quote, source, test: candidate.name };
  if (ruling.kind === 'agrees') {
    judgement.accepted.push({ ...candidate, requirement: `${quote} (${source})` });
    judgement.traceability.push({ ...row, verdict: 'pass' });
  } else if (ruling.kind === 'split') {
    const detail = `the judges differ on whether ${span(assertion)} meets it`;
    judgement.traceability.push({ ...row, verdict: 'unknown', detail });
    // Search saw its value happen. A model's doubtful value has no such ground.
    if (candidate.author === 'model')
      judgement.rejections.push({ candidate, gate: 'verified', reason: `The verdict is unknown: ${detail}.` });
    else judgement.accepted.push(candidate);
  } else {
    const { file, definition } = ruled;
    const message = `${span(assertion)} was run and holds, but ${source} says otherwise: "${quote}".`;
    judgement.rejections.push({ candidate, gate: 'verified', reason: message });
    judgement.traceability.push({ ...row, verdict: 'fail', detail: `${span(assertion)} holds` });
    const finding = {
      kind: 'requirement-mismatch',
      file,
      line: definition.line,
      message,
      reproduce: candidate.code,
    } as const;
    judgement.findings.push(makeFinding(finding, [definition.fullName, quote]));
  }
}
