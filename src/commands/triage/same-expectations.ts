import type { CallExpression, Node } from 'oxc-parser';
import { literalOf } from '../../requirements/expressions.js';
import { childrenOf, type ParsedSource, textOf } from '../../source/ast.js';
import { bindingsOf, specifierIn } from '../../source/imports.js';
import { locatorsIn, queriesOf } from '../../source/locators.js';
import { nameIn } from '../../source/surface.js';
import { chainOf } from '../../source/test-calls.js';
import { readTestFile } from '../../verifier/weak-tests/test-file.js';
import type { ChangedCode } from './repairs/changed-code.js';
import { parametersOf } from './repairs/changed-code.js';

/** What a node says besides its children. */
const TRAITS = ['operator', 'kind', 'computed', 'optional', 'prefix', 'generator'] as const;

interface Setting {
  /** The node is part of an expected value. */
  expected?: boolean;
  /** The node is part of a module's mock. */
  mock?: boolean;
}

/** Compares a test file with a repair of it. Only what the change itself renamed or reshaped may differ. */
class Comparison {
  readonly #expectations: Set<Node | undefined>;
  readonly #fixedLocators: Set<Node>;
  readonly #imported: Set<string>;
  readonly #imports: Set<Node>;

  constructor(
    private readonly before: ParsedSource,
    private readonly after: ParsedSource,
    private readonly code: ChangedCode,
    private readonly mayRestate: boolean,
  ) {
    const assertions = [...readTestFile(before).assertions.values()].flat();
    this.#expectations = new Set(
      assertions.flatMap(({ node, style }) =>
        node.type === 'CallExpression' ? node.arguments.slice(style === 'expect' ? 0 : 1) : [],
      ),
    );
    this.#fixedLocators = new Set(locatorsIn(before).flatMap(({ call, isExpectation }) => (isExpectation ? call : [])));
    this.#imported = new Set(bindingsOf(before).map(({ as }) => as));
    this.#imports = new Set([...bindingsOf(before), ...bindingsOf(after)].map(({ statement }) => statement));
  }

  isRename(old: string | undefined, now: string | undefined): boolean {
    return old === now || this.code.renamed.some(({ before, after }) => before.name === old && after.name === now);
  }

  /** The first node of the old file that the new one does not keep. */
  firstLost(old: Node, written: Node, outer: Setting): Node | undefined {
    const now = written.type === 'AwaitExpression' && old.type !== 'AwaitExpression' ? written.argument : written;
    const setting = { ...outer, expected: outer.expected || this.#expectations.has(old) };
    if (setting.expected && this.mayRestate && literalOf(old) && literalOf(now)) return undefined;
    const queries = queriesOf(old);
    if (queries.length > 0 && queriesOf(now).length > 0 && !queries.some((query) => this.#fixedLocators.has(query)))
      return undefined;
    const traitOf = (node: Node, trait: string): unknown => (node as unknown as Record<string, unknown>)[trait];
    if (old.type !== now.type || TRAITS.some((trait) => traitOf(old, trait) !== traitOf(now, trait))) return old;

    if ('name' in old && typeof old.name === 'string' && 'name' in now && typeof now.name === 'string') {
      const mayRename = !setting.expected || this.#imported.has(old.name);
      const isKept = old.name === now.name || old.name.replace(/^mockReturn/, 'mockResolved') === now.name;
      return isKept || (mayRename && this.isRename(old.name, now.name)) ? undefined : old;
    }
    if (/^(Literal|TemplateElement|JSXText)$/.test(old.type))
      return textOf(this.before, old) === textOf(this.after, now) ? undefined : old;
    if ((old.type === 'CallExpression' || old.type === 'NewExpression') && 'callee' in now)
      return (
        this.firstLost(old.callee, now.callee, setting) ??
        this.#inArguments(old as CallExpression, now as CallExpression, setting)
      );
    if (specifierIn(old, this.before.text) && specifierIn(now, this.after.text)) return undefined;

    const own = (node: Node): Node[] => childrenOf(node).filter((child) => !this.#imports.has(child));
    const [olds, news] = [own(old), own(now)];
    const isStub = (node: Node): boolean =>
      node.type === 'Property' && /^(vi|jest)\.fn\(\)$/.test(textOf(this.after, node.value));
    const grew = setting.mock && old.type === 'ObjectExpression' && news.slice(olds.length).every(isStub);
    return this.#inLists(old, olds, grew ? news.slice(0, olds.length) : news, setting);
  }

  #inLists(parent: Node, olds: readonly Node[], news: readonly Node[], setting: Setting): Node | undefined {
    for (const [index, old] of olds.entries()) {
      const now = news[index];
      const lost = now ? this.firstLost(old, now, setting) : old;
      if (lost) return lost;
    }
    return olds.length === news.length ? undefined : parent;
  }

  #inArguments(old: CallExpression, now: CallExpression, setting: Setting): Node | undefined {
    const word = chainOf(now.callee).at(-1) ?? '';
    if (specifierIn(old, this.before.text) && specifierIn(now, this.after.text))
      return this.#inLists(old, old.arguments.slice(1), now.arguments.slice(1), { ...setting, mock: true });
    const isSpy = /^(spyOn|stub|spy|method|replace)$/.test(word) && old.arguments[1]?.type === 'Literal';
    const compared = ({ arguments: args }: CallExpression): Node[] =>
      isSpy && this.isRename(nameIn(old.arguments[1]), nameIn(now.arguments[1])) ? args.toSpliced(1, 1) : args;
    const lost = this.#inLists(old, compared(old), compared(now), setting);
    if (!lost) return undefined;

    // The function that is called, or whose mock is given a result or asked how it was called.
    const isAboutMock = /CalledWith$|^mock(Return|Resolved)Value/.test(word);
    const names = isAboutMock ? (textOf(this.after, now.callee).match(/[\w$]+/g) ?? []) : [word];
    const bindings = bindingsOf(this.after).filter(({ as }) => names.includes(as));
    const isIt = (name: string): boolean =>
      names.includes(name) ||
      bindings.some((binding) => binding.name === name || (name === '*' && binding.name === 'default'));
    const hasChanged = [...this.code.kept, ...this.code.renamed].some(({ before, after }) => {
      if (!isIt(after.name)) return false;
      return word.startsWith('mock')
        ? textOf(before.source, before.node) !== textOf(after.source, after.node)
        : parametersOf(before) !== parametersOf(after);
    });
    if (!hasChanged) return lost;

    // The same values may be passed in another shape. Dropping one and adding another would be passing other values.
    const unmatched = now.arguments.flatMap(leavesOf);
    const dropped = old.arguments.flatMap(leavesOf).filter((leaf) => {
      const index = unmatched.findIndex((other) => !this.firstLost(leaf, other, setting));
      return index === -1 || !unmatched.splice(index, 1);
    });
    const added = unmatched.filter((leaf) => nameIn(leaf) !== 'undefined');
    const isSound = isAboutMock
      ? dropped.length === 0 && (added.length === 0 || word.startsWith('mock'))
      : dropped.length === 0 || added.length === 0;
    return isSound && added.every((leaf) => literalOf(leaf)) ? undefined : lost;
  }
}

function leavesOf(node: Node): Node[] {
  if (node.type !== 'ObjectExpression') return [node];
  return node.properties.flatMap((property) => (property.type === 'Property' ? leavesOf(property.value) : property));
}

/**
 * Why a repair does more than follow the change, if it does. It may alter imports, names, the shape of calls, mocks and
 * locators. With `mayRestate`, it may also put one plain value in place of another that is expected.
 */
export function whyNotTheSameTest(
  before: ParsedSource,
  after: ParsedSource,
  code: ChangedCode,
  mayRestate = false,
): string | undefined {
  if (after.error !== undefined) return `It does not parse: ${after.error}`;
  const comments = ({ comments: all }: ParsedSource): string => all.map(({ value }) => value).join('\n');
  if (comments(before) !== comments(after)) return 'It changes a comment.';
  const comparison = new Comparison(before, after, code, mayRestate);
  const stranger = bindingsOf(after).find(
    ({ name, as }) =>
      !bindingsOf(before).some(
        (old) =>
          comparison.isRename(old.as, as) &&
          (comparison.isRename(old.name, name) || (old.name === 'default' && comparison.isRename('*', name))),
      ),
  );
  if (stranger)
    return `It imports \`${stranger.name}\`, which the change did not put in place of anything that the test used.`;
  const lost = comparison.firstLost(before.program, after.program, {});
  return lost && `It changes what line ${before.lineAt(lost.start)} does or expects.`;
}
