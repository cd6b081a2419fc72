import type { CallExpression, Node } from 'oxc-parser';
import { type FunctionNode, isFunction, type ParsedSource, walk } from './ast.js';

const TEST_WORDS = /^(?:[xf]?it|x?test|specify)$/;
const GROUP_WORDS = /^(?:[xf]?describe|x?context|suite)$/;
const MODIFIERS =
  /^(?:only|skip|todo|each|for|concurrent|sequential|serial|parallel|failing|fails|skipIf|runIf|shuffle|describe|test)$/;

/** A `test(…)` or `describe(…)` call, under any runner's spelling. */
export interface TestCall {
  kind: 'test' | 'group';
  call: CallExpression;
  /** Its own name, as written. */
  title: string;
  /** The names of its groups and its own, joined by " > ". */
  name: string;
  body: FunctionNode | undefined;
  /** Such as `only`, `skip` and `each`. `fit` has `only`, and `xit` has `skip`. */
  modifiers: string[];
  /** It, or a group around it, does not run. */
  isSkipped: boolean;
  parent: TestCall | undefined;
}

/** The words of a chain: `expect(a).not.toBe(b)` gives expect, not, toBe. A root that is no name gives ''. */
export function chainOf(node: Node): string[] {
  switch (node.type) {
    case 'Identifier':
      return [node.name];
    case 'MemberExpression':
      return [...chainOf(node.object), node.computed ? '' : node.property.name];
    case 'CallExpression':
      return chainOf(node.callee);
    case 'TaggedTemplateExpression':
      return chainOf(node.tag);
    case 'ChainExpression':
    case 'TSNonNullExpression':
      return chainOf(node.expression);
    default:
      return [''];
  }
}

export function firstParameterOf(body: FunctionNode | undefined): string | undefined {
  const first = body?.params[0];
  return first?.type === 'Identifier' ? first.name : undefined;
}

function readCall(call: CallExpression, parent: TestCall | undefined, text: string): TestCall | undefined {
  const chain = chainOf(call.callee);
  const isSubtest = chain[0] === firstParameterOf(parent?.body) && chain[1] === 'test';
  const [word = '', ...rest] = isSubtest ? chain.slice(1) : chain;
  const [first] = call.arguments;
  const body = call.arguments.find(isFunction);
  if (!(TEST_WORDS.test(word) || GROUP_WORDS.test(word)) || !rest.every((each) => MODIFIERS.test(each)))
    return undefined;
  if (!first || (call.arguments.length === 1 && !body && first.type !== 'Literal')) return undefined;

  const options = call.arguments.flatMap((argument) =>
    argument.type === 'ObjectExpression' ? argument.properties : [],
  );
  const modifiers = [
    ...rest,
    ...(word.startsWith('x') ? ['skip'] : word.startsWith('f') ? ['only'] : []),
    ...options.flatMap(({ start, end }) => /^(only|skip|todo)\s*:\s*true$/.exec(text.slice(start, end))?.[1] ?? []),
  ];
  const title =
    first.type === 'Literal'
      ? String(first.value)
      : first === body
        ? ''
        : text.slice(first.start, first.end).replaceAll('`', '');
  return {
    kind: GROUP_WORDS.test(word) || rest.includes('describe') ? 'group' : 'test',
    call,
    title,
    name: parent ? `${parent.name} > ${title}` : title,
    body,
    modifiers,
    isSkipped: parent?.isSkipped === true || modifiers.includes('skip') || modifiers.includes('todo'),
    parent,
  };
}

/** A file's tests and groups, in source order. */
export function testCallsOf({ program, text }: ParsedSource): TestCall[] {
  const calls: TestCall[] = [];
  const visit = (root: Node, parent: TestCall | undefined): void =>
    walk(root, (node) => {
      const found = node.type === 'CallExpression' ? readCall(node, parent, text) : undefined;
      if (!found) return true;
      calls.push(found);
      if (found.body) visit(found.body, found);
      return false;
    });
  visit(program, undefined);
  return calls;
}
