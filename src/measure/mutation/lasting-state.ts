import type { Node } from 'oxc-parser';
import type { RunnerName } from '../../domain/suite.js';
import { abilitiesOf } from '../../runners/frameworks.js';
import { identifiersIn, isFunction, type ParsedSource, parseSource, walk } from '../../source/ast.js';
import type { Mutant } from './mutant.js';

const AMBIENT = ['globalThis', 'global', 'window', 'document', 'localStorage', 'sessionStorage', 'process'];
/** The repository's own modules, and those of Node that keep nothing between calls. */
const FORGETFUL = /^(?:[.~#]|@\/|(?:node:)?(?:assert|buffer|crypto|events|path|querystring|stream|url|util)$)/;

function namesFromPackages({ program, text }: ParsedSource): string[] {
  const names: string[] = [];
  walk(program, (node) => {
    if (node.type === 'ImportDeclaration' && !FORGETFUL.test(node.source.value))
      names.push(...node.specifiers.map(({ local }) => local.name));
    if (node.type !== 'VariableDeclarator' || !node.init || isFunction(node.init)) return;
    const from = /\brequire\(['"](.+?)['"]\)/.exec(text.slice(node.init.start, node.init.end))?.[1];
    if (from !== undefined && !FORGETFUL.test(from)) names.push(...identifiersIn(node.id));
  });
  return names;
}

/** The ids of mutants in functions that name a global or a package. What they leave there outlasts a reload of the repository's modules. */
export function lastingMutants(
  texts: ReadonlyMap<string, string>,
  mutants: readonly Mutant[],
  runner: RunnerName,
): Set<number> {
  const lasting = new Set<number>();
  for (const [file, text] of texts) {
    const source = parseSource(file, text);
    const reloadsPackages = abilitiesOf({ runner }).hasOwnModuleSystem;
    const names = new Set([...AMBIENT, ...(reloadsPackages ? [] : namesFromPackages(source))]);
    const uses: number[] = [];
    const scopes: Node[] = [];
    walk(source.program, (node, parent) => {
      if (node.type === 'Identifier' && names.has(node.name)) uses.push(node.start);
      if (isFunction(node) || parent?.type === 'Program') scopes.push(node);
    });
    for (const mutant of mutants.filter((each) => each.file === file)) {
      const { start, end } = scopes.findLast((each) => each.start <= mutant.start && mutant.end <= each.end) ?? mutant;
      if (uses.some((at) => start <= at && at < end)) lasting.add(mutant.id);
    }
  }
  return lasting;
}
