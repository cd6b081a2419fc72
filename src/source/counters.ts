import type { IfStatement, Node } from 'oxc-parser';
import { childrenOf, type FunctionNode, isFunction, type ParsedSource } from './ast.js';
import { readIgnoreHints } from './ignore-hints.js';

/** A unit as it is found, before it has a key. */
export interface Region {
  name: string;
  line: number;
  start: number;
  end: number;
  counters: Counter[];
  children: Region[];
}
export interface Counter {
  kind: 's' | 'b' | '-';
  line: number;
}
/** Text to insert. With a counter, its call stands between `before` and `after`. */
export interface Insertion {
  at: number;
  closes?: boolean;
  before: string;
  counter?: Counter;
  after?: string;
}

const COUNTED_STATEMENT =
  /^(Expression|Break|Continue|Debugger|Return|Throw|Try|If|For|ForIn|ForOf|While|DoWhile|Switch|With|Labeled)Statement$/;
const STATEMENT_LIST = /^(Program|BlockStatement|StaticBlock|SwitchCase|TSModuleBlock)$/;
const TYPESCRIPT_THAT_RUNS =
  /^TS(\w+Expression|TypeAssertion|EnumDeclaration|ModuleDeclaration|ModuleBlock|ParameterProperty|ExportAssignment)$/;

/** Finds where Istanbul would count statements and branches, and plans calls that keep every line where it is. */
export function planCounters(source: ParsedSource): { top: Region; insertions: Insertion[] } {
  const { program, text, lineAt } = source;
  const hints = readIgnoreHints(source);
  const insertions: Insertion[] = [];
  const top: Region = { name: '', line: 1, start: 0, end: text.length, counters: [], children: [] };
  let region = top;
  let ignoring = hints.wholeFile;
  /** Where a counter can stand as a statement of its own, ahead of the statement being visited. */
  let anchor = 0;

  const counter = (kind: Counter['kind'], node: Node): Counter => {
    const line = lineAt(node.start);
    const made = {
      kind: ignoring || hints.before(node) === 'next' || hints.coversLine(line) ? '-' : kind,
      line,
    } as const;
    region.counters.push(made);
    return made;
  };
  const callAt = (at: number, made: Counter, before = ''): void =>
    void insertions.push({ at, before, counter: made, after: ';' });
  const ignoringIf = (ignore: boolean, work: () => void): void => {
    const outer = ignoring;
    ignoring ||= ignore;
    work();
    ignoring = outer;
  };

  function wrap(expression: Node, parent: Node, ...counters: Counter[]): void {
    for (const [index, made] of counters.entries()) {
      insertions.push({ at: expression.start, before: index === 0 ? '(' : '', counter: made, after: ',' });
    }
    visit(expression, parent);
    insertions.push({ at: expression.end, closes: true, before: ')' });
  }

  /** Visits the body of an `if` or a loop, which gains braces if it has none. */
  function inBlock(body: Node, parent: Node, branch?: Counter): void {
    const bare = body.type !== 'BlockStatement';
    if (bare) insertions.push({ at: body.start, before: '{' });
    if (branch) callAt(bare ? body.start : body.start + 1, branch);
    anchor = body.start;
    visit(body, parent);
    if (bare) insertions.push({ at: body.end, closes: true, before: '}' });
  }

  function enter(statements: readonly Node[], start: number, node: Node): void {
    // "use strict" counts only while nothing stands before it.
    const lastDirective = statements.findLast((statement) => 'directive' in statement && statement.directive != null);
    callAt(lastDirective?.end ?? start, counter('-', node), lastDirective ? ';' : '');
  }

  function visitFunction(node: FunctionNode, parent: Node): void {
    for (const parameter of node.params) visit(parameter, node);
    const { body } = node;
    if (!body) return;
    const outer = region;
    const name = nameOf(node, parent, text) ?? outer.name;
    region = { name, line: lineAt(node.start), start: body.start, end: body.end, counters: [], children: [] };
    outer.children.push(region);
    const outerAnchor = anchor;
    if (body.type === 'BlockStatement') {
      enter(body.body, body.start + 1, node);
      for (const parameter of node.params) {
        if (parameter.type === 'TSParameterProperty') callAt(body.start + 1, counter('s', parameter));
      }
      visit(body, node);
    } else wrap(body, node, counter('-', node), counter('s', body));
    [region, anchor] = [outer, outerAnchor];
  }

  function visitIf(node: IfStatement): void {
    const hint = hints.before(node);
    visit(node.test, node);
    ignoringIf(hint === 'if', () => inBlock(node.consequent, node, counter('b', node)));
    ignoringIf(hint === 'else', () => {
      if (node.alternate) inBlock(node.alternate, node, counter('b', node.alternate));
      else insertions.push({ at: node.end, closes: true, before: ' else{', counter: counter('b', node), after: '}' });
    });
  }

  function visitOperands(node: Node, parent: Node): void {
    if (node.type !== 'LogicalExpression') wrap(node, parent, counter('b', node));
    else for (const side of [node.left, node.right]) visitOperands(side, node);
  }

  function visitParts(node: Node, parent: Node): void {
    if (isFunction(node)) visitFunction(node, parent);
    else if (node.type === 'IfStatement') visitIf(node);
    else if (node.type === 'TSEnumDeclaration')
      for (const part of [node, ...node.body.members]) callAt(anchor, counter('s', part));
    else if (node.type === 'LogicalExpression') visitOperands(node, parent);
    else if (node.type === 'ConditionalExpression') {
      visit(node.test, node);
      for (const arm of [node.consequent, node.alternate]) wrap(arm, node, counter('b', arm));
    } else if (node.type === 'AssignmentPattern') {
      visit(node.left, node);
      wrap(node.right, node, counter('b', node.right));
    } else if (node.type === 'VariableDeclarator' && node.init) {
      visit(node.id, node);
      // A comma before a function would cost it its name, and one before `require` would hide it from bundlers.
      const first = parent.type === 'VariableDeclaration' && parent.declarations[0] === node;
      if (first || isFunction(node.init) || node.init.type === 'ClassExpression') {
        callAt(anchor, counter('s', node.init));
        visit(node.init, node);
      } else wrap(node.init, node, counter('s', node.init));
    } else if (node.type === 'PropertyDefinition' && node.value) {
      for (const part of [...node.decorators, node.key]) visit(part, node);
      wrap(node.value, node, counter('s', node.value));
    } else {
      if (node.type === 'SwitchCase') callAt(node.consequent[0]?.start ?? node.end, counter('b', node));
      const isList = STATEMENT_LIST.test(node.type);
      const loopBody =
        /^(For\w*|While|DoWhile|With)Statement$/.test(node.type) && 'body' in node ? node.body : undefined;
      const outerAnchor = anchor;
      for (const child of childrenOf(node)) {
        if (isList) anchor = child.start;
        if (child === loopBody) inBlock(child, node);
        else visit(child, node);
      }
      anchor = outerAnchor;
    }
  }

  function visit(node: Node, parent: Node): void {
    if ((node.type.startsWith('TS') && !TYPESCRIPT_THAT_RUNS.test(node.type)) || ('declare' in node && node.declare))
      return;
    const outer = ignoring;
    ignoring ||= node !== program && hints.before(node) === 'next';
    if (isCounted(node)) callAt(anchor, counter('s', node));
    visitParts(node, parent);
    ignoring = outer;
  }

  const [first] = program.body;
  if (first) enter(program.body, startWithDecorators(first), program);
  else callAt(text.length, counter('-', program), '\n');
  visit(program, program);
  return { top, insertions };
}

function isCounted(node: Node): boolean {
  if (node.type !== 'TSModuleDeclaration') {
    return COUNTED_STATEMENT.test(node.type) && !('directive' in node && node.directive != null);
  }
  // A namespace of types alone compiles to nothing.
  const statements = node.body?.type === 'TSModuleBlock' ? node.body.body : [];
  return statements.some((statement) => {
    const declared = ('declaration' in statement && statement.declaration) || statement;
    return !/^TS(Interface|TypeAlias|Module)Declaration$/.test(declared.type);
  });
}

function startWithDecorators(statement: Node): number {
  const declared = 'declaration' in statement && statement.declaration ? statement.declaration : statement;
  const decorator = 'decorators' in declared ? declared.decorators?.[0] : undefined;
  return Math.min(statement.start, decorator?.start ?? statement.start);
}

function nameOf(node: FunctionNode, parent: Node, text: string): string | undefined {
  if (node.id) return node.id.name;
  const holder =
    parent.type === 'VariableDeclarator'
      ? parent.id
      : parent.type === 'AssignmentExpression'
        ? parent.left
        : 'key' in parent
          ? parent.key
          : undefined;
  return (
    holder &&
    text
      .slice(holder.start, holder.end)
      .replace(/:[\s\S]*|^(module\.)?exports\.|prototype\.|['"]/g, '')
      .slice(0, 60)
  );
}
