import type { Node } from 'oxc-parser';
import { type ParsedSource, parseSource } from '../../source/ast.js';
import { bindingsOf } from '../../source/imports.js';
import { topLevelNames, variablesIn } from '../../source/scopes.js';
import { unwrapped } from '../../source/syntax.js';
import { fullNameOf, outlineOf } from './outline.js';

/** Takes added tests out of a file again, with the groups and names that only they used. What `original` has stays. */
export function removeTests(original: ParsedSource, text: string, names: ReadonlySet<string>): string {
  const [oldEntries, oldNames] = [new Set(outlineOf(original).map(fullNameOf)), topLevelNames(original)];
  for (let current = text; ; ) {
    const source = parseSource(original.path, current);
    const entries = outlineOf(source);
    const isEmpty = (group: string): boolean =>
      !entries.some((entry) => entry.kind === 'test' && fullNameOf(entry).startsWith(`${group} > `));
    const entry = entries.find((each) =>
      each.kind === 'test'
        ? names.has(fullNameOf(each))
        : !oldEntries.has(fullNameOf(each)) && isEmpty(fullNameOf(each)),
    );
    if (entry) {
      current = withoutStatement(current, entry.statement);
      continue;
    }
    const next = withoutUnusedConstant(source, oldNames) ?? withoutUnusedImport(source, oldNames);
    if (next === undefined) return current;
    current = next;
  }
}

/** Set-up that only the removed tests shared. */
function withoutUnusedConstant(source: ParsedSource, oldNames: ReadonlySet<string>): string | undefined {
  const uses = variablesIn(source.program);
  const unused = source.program.body.find((statement) => {
    const { id, init } = (statement.type === 'VariableDeclaration' && statement.declarations[0]) || {};
    const isData = init && /^(Object|Array)Expression$/.test(unwrapped(init).type);
    if (!isData || id?.type !== 'Identifier' || oldNames.has(id.name)) return false;
    return !uses.some(({ name, start }) => name === id.name && start >= statement.end);
  });
  return unused && withoutStatement(source.text, unused);
}

function withoutUnusedImport(source: ParsedSource, oldNames: ReadonlySet<string>): string | undefined {
  const { text } = source;
  const [bindings, uses] = [bindingsOf(source), variablesIn(source.program)];
  const unused = bindings.find(
    ({ as, statement }) =>
      !oldNames.has(as) &&
      !uses.some(({ name, start }) => name === as && (start < statement.start || start >= statement.end)),
  );
  if (!unused) return undefined;
  const { node, statement } = unused;
  if (!bindings.some((other) => other !== unused && other.statement === statement))
    return withoutStatement(text, statement);
  const [before, after] = [text.slice(0, node.start), text.slice(node.end)];
  return /^\s*,\s*[^\s}]/.test(after) ? before + after.replace(/^\s*,\s*/, '') : before.replace(/,\s*$/, '') + after;
}

/** Takes one blank line with it, so that the gaps around it stay even. */
function withoutStatement(text: string, { start, end }: Node): string {
  const before = text.slice(0, start).replace(/[ \t]*$/, '');
  const after = text.slice(end).replace(/^[ \t]*\r?\n/, '');
  const [blankBefore, blankAfter] = [/\n\r?\n$/.test(before), /^\r?\n/.test(after)];
  if (blankAfter && (blankBefore || /(^|\{\r?\n)$/.test(before))) return before + after.replace(/^\r?\n/, '');
  return blankBefore && /^\s*(\}|$)/.test(after) ? before.replace(/\r?\n$/, '') + after : before + after;
}
