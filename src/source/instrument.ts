import type { Node } from 'oxc-parser';
import { digest } from '../domain/digest.js';
import { type ParsedSource, parseSource, walk } from './ast.js';
import { type Counter, type Insertion, planCounters, type Region } from './counters.js';
import { specifiersOf } from './imports.js';
import type { Shape, Unit } from './shape.js';

/** Changes whenever counters are placed or numbered differently, which outdates stored records and worktrees. */
export const INSTRUMENTER_VERSION = 2;
/** Starts the name of every counter function. */
export const COUNTER_PREFIX = '__cov_';

// Comments that a compiler, bundler or coverage tool acts on. Any other comment can change without a test noticing.
const PRAGMA = /@(jsx|ts-|vite|flow|swagger|openapi)|[@#]__[A-Z_]+__|webpack[A-Z]|<reference/;

/**
 * Adds counters to source as it is written, before any compiler sees it, so that every runner and build step counts
 * alike. Lines stay where they are, and types still check. A file that does not parse gets none.
 */
export function instrument(path: string, text: string): { code: string; shape: Shape } | undefined {
  const source = parseSource(path, text);
  if (source.error !== undefined) return undefined;
  try {
    const { top, insertions } = planCounters(source);
    const imports = specifiersOf(source);
    const { usedImports, stateful } = summarize(source);
    const units: Unit[] = [];
    const counters: Counter[] = [];
    const ownCode = ownCodeReader(source);
    const collect = (region: Region, position: string): void => {
      const key = digest(`${position}\0${ownCode(region)}`, 12);
      const { name, line } = region;
      units.push({ key, name, line, endLine: source.lineAt(region.end), size: region.counters.length });
      for (const counter of region.counters) counters.push(counter);
      for (const [index, child] of region.children.entries()) collect(child, `${key}/${index}`);
    };
    // A body that names a new module, or drops an import's last use, changes what loading the file does.
    collect(top, JSON.stringify([imports, usedImports]));
    const kinds = counters.map(({ kind }) => kind).join('');
    return {
      code: render(source, insertions, counters),
      shape: { units, kinds, lines: counters.map(({ line }) => line), imports, stateful },
    };
  } catch (error) {
    // Generated code can nest deeper than the stack goes.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** A region's text without its functions' bodies, its comments, and the white space around those. */
function ownCodeReader({ text, comments }: ParsedSource): (region: Region) => string {
  const pieces: string[] = [];
  let copied = 0;
  for (const { start, end, value } of comments) {
    if (PRAGMA.test(value)) continue;
    pieces.push(text.slice(copied, start), text.slice(start, end).replace(/[^\n]/g, '\0'));
    copied = end;
  }
  const masked = pieces.join('') + text.slice(copied);
  return (region) => {
    let code = '';
    let from = region.start;
    for (const child of region.children.toSorted((a, b) => a.start - b.start)) {
      code += `${masked.slice(from, child.start)}{}`;
      from = child.end;
    }
    // Blank lines and indentation go too, except in a template, where they are part of a value.
    const parts = (code + masked.slice(from, region.end)).replace(/[ \t]*\0+/g, '').split(/(`[\s\S]*`)/);
    return parts
      .map((part, index) => (index === 1 || part.includes('\\\n') ? part : part.replace(/\s*\n\s*/g, '\n')))
      .join('')
      .trim();
  };
}

function summarize({ program }: ParsedSource): { usedImports: string[]; stateful: boolean } {
  const imported = new Set<string>();
  const used = new Set<string>();
  let stateful = false;
  for (const statement of program.body) {
    if (statement.type === 'ImportDeclaration') for (const { local } of statement.specifiers) imported.add(local.name);
    const declaration = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    if (declaration?.type !== 'VariableDeclaration') continue;
    stateful ||= declaration.kind === 'let' || declaration.declarations.some(({ init }) => canHoldState(init));
  }
  if (imported.size > 0) {
    walk(program, (node) => {
      if ((node.type === 'Identifier' || node.type === 'JSXIdentifier') && imported.has(node.name)) used.add(node.name);
      return node.type !== 'ImportDeclaration' && node.type !== 'TSTypeAnnotation';
    });
  }
  return { usedImports: [...used].sort(), stateful };
}

function canHoldState(value: Node | null): boolean {
  if (value === null || value.type === 'NewExpression') return true;
  if (value.type === 'ObjectExpression') return value.properties.length === 0;
  if (value.type === 'ArrayExpression') return value.elements.length === 0;
  if (value.type === 'CallExpression') return !(value.callee.type === 'Identifier' && value.callee.name === 'require');
  return value.type === 'Literal' && value.value === null;
}

function render({ path, text }: ParsedSource, insertions: Insertion[], counters: Counter[]): string {
  // Jest lets a mock factory use a name with this prefix. The digest keeps scripts that share a scope apart.
  const count = `${COUNTER_PREFIX}${digest(path, 6)}`;
  const ids = new Map(counters.map((counter, id) => [counter, id]));
  const pieces: string[] = [];
  const undo: string[] = [];
  let copied = 0;
  for (const { at, before, counter, after = '' } of insertions.toSorted(
    (a, b) => a.at - b.at || Number(!a.closes) - Number(!b.closes),
  )) {
    const inserted = counter ? `${before}${count}(${ids.get(counter)})${after}` : before;
    pieces.push(text.slice(copied, at), inserted);
    undo.push(`${at - copied}+${inserted.length}`);
    copied = at;
  }
  pieces.push(text.slice(copied));

  const typed = (type: string): string => (/\.[cm]?tsx?$/.test(path) ? type : '');
  const probe = `(globalThis${typed(' as any')}).__assayer`;
  const firstHit = `${count}_=${probe}?${probe}.hit(${JSON.stringify(path)},${counters.length},i):[]`;
  // Both declarations are hoisted, so they also work when an import cycle calls in before the file has loaded.
  const footer = `;var ${count}_${typed(':any')};function ${count}(i${typed(':number')})${typed(':void')}{if(!${count}_||!${count}_[i])${firstHit}}`;
  // The last line lets the probe give the original back to a test that reads this file as text.
  return `${pieces.join('')}\n${footer}\n// assayer ${undo.join(',')},${text.length - copied}+0\n`;
}
