import { type Comment, type Node, type Program, parseSync, visitorKeys } from 'oxc-parser';

export interface ParsedSource {
  path: string;
  text: string;
  program: Program;
  comments: Comment[];
  /** Why it does not compile. The program is then incomplete. */
  error: string | undefined;
  lineAt(offset: number): number;
}

export function languageOf(path: string): 'ts' | 'tsx' | 'jsx' {
  if (/\.[cm]?ts$/.test(path)) return 'ts';
  // Babel and Vite projects often keep JSX in .js files.
  return path.endsWith('.tsx') ? 'tsx' : 'jsx';
}

export function parseSource(path: string, text: string): ParsedSource {
  const lang = languageOf(path);
  const parseAs = (sourceType: 'module' | 'commonjs'): ReturnType<typeof parseSync> =>
    parseSync(path, text, { lang, sourceType, preserveParens: false, showSemanticErrors: lang === 'jsx' });
  let result = parseAs('module');
  if (result.errors.length > 0) {
    const asScript = parseAs('commonjs');
    if (asScript.errors.length === 0) result = asScript;
  }
  const { program, comments, errors } = result;
  return { path, text, program, comments, error: errors[0]?.message, lineAt: lineFinder(text) };
}

function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const key of visitorKeys[node.type] ?? []) {
    const value = (node as unknown as Record<string, Node | (Node | null)[] | null | undefined>)[key];
    if (Array.isArray(value)) {
      for (const child of value) if (child) children.push(child);
    } else if (value) children.push(value);
  }
  return children;
}

/** Visits parents before children. Returning false skips a node's children. */
export function walk(node: Node, visit: (node: Node, parent: Node | undefined) => unknown, parent?: Node): void {
  if (visit(node, parent) === false) return;
  for (const child of childrenOf(node)) walk(child, visit, node);
}

export type FunctionNode = Extract<Node, { type: 'ArrowFunctionExpression' }> | import('oxc-parser').Function;

export function isFunction(node: Node): node is FunctionNode {
  return (
    node.type === 'FunctionDeclaration' || node.type === 'FunctionExpression' || node.type === 'ArrowFunctionExpression'
  );
}

export function textOf({ text }: Pick<ParsedSource, 'text'>, { start, end }: Pick<Node, 'start' | 'end'>): string {
  return text.slice(start, end);
}

/** Every node's parent. */
export function parentsIn(root: Node): Map<Node, Node> {
  const parents = new Map<Node, Node>();
  walk(root, (node, parent) => parent && parents.set(node, parent));
  return parents;
}

/** The nodes of one type under a node, parents first. */
export function nodesIn<Type extends Node['type']>(root: Node, type: Type): (Node & { type: Type })[] {
  const found: Node[] = [];
  walk(root, (node) => node.type !== type || found.push(node));
  return found as (Node & { type: Type })[];
}

/** Every name that is written in a node, such as those of a destructuring pattern. */
export function identifiersIn(node: Node): string[] {
  return node.type === 'Identifier' ? [node.name] : childrenOf(node).flatMap(identifiersIn);
}
