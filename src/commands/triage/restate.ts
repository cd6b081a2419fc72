import { isDeepStrictEqual } from 'node:util';
import type { Node } from 'oxc-parser';
import { z } from 'zod';
import { modelsOf } from '../../llm/models.js';
import { looksSecret } from '../../llm/secrets.js';
import { literalOf, parseExpression } from '../../requirements/expressions.js';
import { describeSource, type Requirement } from '../../requirements/requirement.js';
import { nodesIn, type ParsedSource, textOf } from '../../source/ast.js';
import { nameIn } from '../../source/surface.js';
import type { TestCall } from '../../source/test-calls.js';
import { requoted } from '../../test-code/modules.js';
import { plainText } from '../../verifier/weak-tests/assertions.js';
import { readTestFile } from '../../verifier/weak-tests/test-file.js';
import type { Breakage, Repair, Repairer } from './repairs/repairer.js';
import { applied, sourcesOf } from './repairs/rewrite.js';

const EQUALITY = /^(?:toBe|toEqual|toStrictEqual|equals?|eql|is|same|(?:deep|strict|deepStrict)Equal)$/;
const VALUE = String.raw`\x60[^\x60]+\x60|"[^"]*"|'[^']*'|-?\d+(?:\.\d+)?|true|false`;
const REPLACEMENTS = [
  String.raw`\bfrom (?<old>${VALUE})(?: \w+)? to (?<now>${VALUE})`,
  String.raw`(?<now>${VALUE})(?: \w+)?,? (?:instead of|rather than|not|\(was) (?<old>${VALUE})`,
].map((form) => new RegExp(form, 'g'));
const MOST_TESTS_FOR_A_MODEL = 20;
const MOST_STATEMENTS = 100;

/** A plain value that a failing test expects. */
interface Expected {
  source: ParsedSource;
  test: TestCall;
  /** The call whose result it is compared with, as `plainText` has it. */
  call: string;
  node: Node;
}

interface Restatement {
  expected: Expected;
  text: string;
  requirement: Requirement;
}

function expectedIn(breakage: Breakage): Expected[] {
  return sourcesOf(breakage).flatMap((source) =>
    [...readTestFile(source).assertions].flatMap(([test, assertions]) => {
      if (!breakage.failures.some(({ file, name }) => file === source.path && name === test.name)) return [];
      return assertions.flatMap(({ actual, expected, words }) => {
        if (!actual || !expected || !literalOf(expected) || words.includes('not') || !EQUALITY.test(words.at(-1) ?? ''))
          return [];
        const value =
          nodesIn(test.call, 'VariableDeclarator').find(
            ({ id }) => actual.type === 'Identifier' && nameIn(id) === actual.name,
          )?.init ?? actual;
        return {
          source,
          test,
          call: plainText(source.text, value.type === 'AwaitExpression' ? value.argument : value),
          node: expected,
        };
      });
    }),
  );
}

const plainValue = (code: string): unknown => (literalOf(parseExpression(code)) ?? { value: code.slice(1, -1) }).value;
const wordsIn = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/\p{L}{3,}/gu) ?? [];

/** The value that a requirement asks for: by an example of the same call, or by naming the old value and the new. */
function askedBy({ example, quote }: Requirement, { call, node }: Expected): string | undefined {
  if (example) {
    const isSame = plainText(example.call, { start: 0, end: example.call.length } as Node) === call;
    return isSame && example.expectation.kind === 'value' ? example.expectation.expression : undefined;
  }
  const isAboutIt = wordsIn(call.replace(/'.*?'/g, '')).some((word) =>
    wordsIn(quote).some((other) => other.startsWith(word)),
  );
  for (const { groups: { old = '', now = '' } = {} } of isAboutIt
    ? REPLACEMENTS.flatMap((form) => [...quote.matchAll(form)])
    : []) {
    const had = literalOf(node)?.value;
    const read = (code: string): unknown =>
      typeof had === 'string' ? plainValue(code) : plainValue(code.replaceAll('`', ''));
    if (read(old) === had && typeof read(now) === typeof had) return JSON.stringify(read(now));
  }
  return undefined;
}

const replySchema = z.object({
  values: z.array(z.object({ value: z.number(), statement: z.number(), expected: z.string() })),
});

/** The model sees the statements and the test, and never what the code returns. */
async function askModel(
  { context }: Breakage,
  own: Expected[],
  requirements: readonly Requirement[],
): Promise<Restatement[]> {
  const [{ source, test }] = own as [Expected];
  const numbered = applied(
    source,
    own.map(({ node }, index) => ({ start: node.start, end: node.start, text: `/* ${index + 1} */ ` })),
  );
  const material = {
    statements: requirements.map(({ quote }, index) => `${index + 1}. ${quote}`).join('\n'),
    test: numbered.slice(test.call.start, test.call.end + numbered.length - source.text.length),
  };
  const reply = looksSecret(source.path)
    ? undefined
    : await modelsOf(context)?.ask({ role: 'verifier', prompt: 'restate-expected', material, schema: replySchema });
  return (reply?.values ?? []).flatMap(({ value, statement, expected: text }) => {
    const [expected, requirement] = [own[value - 1], requirements[statement - 1]];
    return expected && requirement ? { expected, text, requirement } : [];
  });
}

function repairOf(restatements: readonly Restatement[]): Repair[] {
  const spelled = restatements.flatMap((restatement) => {
    const { source, node } = restatement.expected;
    const [had, asked] = [literalOf(node), literalOf(parseExpression(restatement.text))];
    if (!asked || isDeepStrictEqual(asked.value, had?.value)) return [];
    const isText = typeof asked.value === 'string' && /^['"]/.test(textOf(source, node));
    return { ...restatement, text: isText ? requoted(textOf(source, node), String(asked.value)) : restatement.text };
  });
  const files = new Map(
    [...new Set(spelled.map(({ expected }) => expected.source))].map((source) => {
      const own = spelled.filter(({ expected }) => expected.source === source);
      return [
        source.path,
        applied(
          source,
          own.map(({ expected: { node }, text }) => ({ start: node.start, end: node.end, text })),
        ),
      ];
    }),
  );
  const requirements = [...new Set(spelled.map(({ requirement }) => requirement))];
  const quotes = requirements.map((requirement) => `"${requirement.quote}" (${describeSource(requirement.source)})`);
  const reason = `The change asks for another expected value: ${[...new Set(quotes)].join('; ')}.`;
  return files.size > 0
    ? [{ files, reason, requirement: [...new Set(requirements.map(({ quote }) => quote))].join('\n') }]
    : [];
}

/** The one repair that changes an expected value. The new one comes from a requirement's words, and never from a run. */
export function restatedValues(requirements: readonly Requirement[], by: 'rule' | 'model'): Repairer {
  return {
    name: `requirements, by ${by}`,
    invents: by === 'model',
    async offer(breakage) {
      const all = requirements.length > 0 ? expectedIn(breakage) : [];
      if (by === 'model') {
        const tests = [...new Set(all.map(({ test }) => test))].slice(0, MOST_TESTS_FOR_A_MODEL);
        const asked = tests.map((test) =>
          askModel(
            breakage,
            all.filter((each) => each.test === test),
            requirements.slice(0, MOST_STATEMENTS),
          ),
        );
        return repairOf((await Promise.all(asked)).flat());
      }
      return repairOf(
        all.flatMap((expected) =>
          requirements
            .flatMap((requirement) => {
              const text = askedBy(requirement, expected);
              return text === undefined ? [] : { expected, text, requirement };
            })
            .slice(0, 1),
        ),
      );
    },
  };
}
