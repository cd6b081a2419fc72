import type { Node } from 'oxc-parser';
import type { Splice } from '../../../measure/mutation/mutant.js';
import { isFunction, nodesIn, type ParsedSource, textOf, walk } from '../../../source/ast.js';
import { isIdentifier, isVariableName } from '../../../source/identifiers.js';
import { bindingsOf, specifierIn, type TopLevelImport } from '../../../source/imports.js';
import { variablesIn } from '../../../source/scopes.js';
import { nameIn } from '../../../source/surface.js';
import { chainOf } from '../../../source/test-calls.js';
import { namesFile, requoted, resolveRelative, respelled } from '../../../test-code/modules.js';
import { isRelative } from '../../../test-code/style/specifier.js';
import { changedCodeOf, type Succession } from './changed-code.js';
import type { Breakage, Repair, Repairer } from './repairer.js';
import { leftBehind, repairBy } from './rewrite.js';

const SPY = /^(?:spyOn|stub|spy|method|replace)$/;
const isWhole = (name: string): boolean => name === 'default' || name === '*';
const put = ({ start, end }: Pick<Node, 'start' | 'end'>, text: string): Splice => ({ start, end, text });

/** A key under its new name. A shorthand keeps its variable. */
function renamedKey(source: ParsedSource, property: Node, { before, after }: Succession): Splice[] {
  if (property.type !== 'Property' || property.computed || nameIn(property.key) !== before.name) return [];
  return [put(property.key, property.shorthand ? `${after.name}: ${textOf(source, property.key)}` : after.name)];
}

/** `object.name` and `spyOn(object, 'name')`. */
function renamedAccesses(
  source: ParsedSource,
  { before, after }: Succession,
  isOwner: (object: Node) => boolean,
): Splice[] {
  const splices: Splice[] = [];
  walk(source.program, (node) => {
    if (
      node.type === 'MemberExpression' &&
      !node.computed &&
      nameIn(node.property) === before.name &&
      isOwner(node.object)
    )
      splices.push(put(node.property, after.name));
    if (node.type !== 'CallExpression' || !SPY.test(chainOf(node.callee).at(-1) ?? '')) return;
    const [object, name] = node.arguments;
    if (object && name?.type === 'Literal' && name.value === before.name && isOwner(object))
      splices.push(put(name, requoted(textOf(source, name), after.name)));
  });
  return splices;
}

/** The statement that imports one name, in the manner of the one that had it. */
function statementFor(
  source: ParsedSource,
  binding: TopLevelImport,
  name: string,
  as: string,
  specifier: string,
): string {
  const old = textOf(source, binding.statement);
  const from = requoted(/['"]/.exec(old)?.[0] ?? "'", specifier);
  const end = old.endsWith(';') ? ';' : '';
  const braces = (separator: string): string => `{ ${name === as ? name : name + separator + as} }`;
  if (binding.statement.type === 'ImportDeclaration')
    return `import ${binding.typeOnly ? 'type ' : ''}${isWhole(name) ? as : braces(' as ')} from ${from}${end}`;
  return `const ${name === '*' ? as : braces(': ')} = require(${from})${end}`;
}

function reimported(
  source: ParsedSource,
  binding: TopLevelImport,
  name: string,
  as: string,
  specifier: string,
): Splice[] {
  const { node, statement } = binding;
  const isInBraces = node.type === 'ImportSpecifier' || node.type === 'Property';
  if (specifier === binding.specifier && isInBraces && !isWhole(name)) {
    const separator = node.type === 'Property' ? ': ' : ' as ';
    const marker = textOf(source, node).startsWith('type ') ? 'type ' : '';
    return [put(node, marker + (name === as ? name : name + separator + as))];
  }
  const fresh = statementFor(source, binding, name, as, specifier);
  const siblings = bindingsOf(source).filter((other) => other.statement === statement);
  if (siblings.length === 1) return [put(statement, fresh)];
  const comma = /^\s*,\s*/.exec(source.text.slice(node.end))?.[0].length;
  const previous = siblings.findLast((other) => other.node.end <= node.start && other.node.type === node.type);
  const cut = comma
    ? { start: node.start, end: node.end + comma }
    : { start: previous?.node.end ?? node.start, end: node.end };
  const lineBreak = source.text.includes('\r\n') ? '\r\n' : '\n';
  return [put(cut, ''), put({ start: statement.end, end: statement.end }, lineBreak + fresh)];
}

function renameExport(source: ParsedSource, succession: Succession, { context, change }: Breakage): Splice[] {
  const { before, after, home } = succession;
  const isHome = (specifier: string): boolean =>
    namesFile(specifier, source.path, home, context.head) ||
    namesFile(specifier, source.path, before.source.path, change.base);
  // An index file, or a package's own name, may pass the export on. The run shows whether it does.
  const mayPassOn = (specifier: string): boolean =>
    !isWhole(before.name) &&
    (isRelative(specifier)
      ? /(^|\/)(index|main|mod)\.\w+$/.test(resolveRelative(specifier, source.path, context.head) ?? 'index.js')
      : !/^(node:|vitest$|@jest\/|chai$|assert$)/.test(specifier));
  const fits = (specifier: string): boolean => isHome(specifier) || mayPassOn(specifier);
  const bindings = bindingsOf(source).filter(({ specifier }) => fits(specifier));
  const uses = variablesIn(source.program);
  const splices: Splice[] = [];

  const isOld = ({ name }: TopLevelImport): boolean =>
    name === before.name || (name === 'default' && before.name === '*');
  for (const binding of bindings.filter(isOld)) {
    const isFree = isVariableName(after.name) && !uses.some(({ name }) => name === after.name);
    const as = binding.as === before.name && isFree ? after.name : binding.as;
    const hasLeft = after.source.path !== home && isHome(binding.specifier);
    const specifier = hasLeft
      ? respelled(binding.specifier, source.path, { from: home, to: after.source.path })
      : binding.specifier;
    if (after.name === before.name && !hasLeft) continue;
    splices.push(...reimported(source, binding, after.name, as, specifier));
    const { start, end } = binding.statement;
    for (const use of as === binding.as ? [] : uses)
      if (use.name === binding.as && (use.start < start || use.start >= end))
        splices.push(put(use, use.shorthand ? `${use.name}: ${as}` : as));
  }
  if (after.name === before.name || after.name === '*') return splices;

  const loads = (node: Node | null): boolean => {
    const specifier = node && specifierIn(node.type === 'AwaitExpression' ? node.argument : node, source.text);
    return specifier ? fits(specifier.value) : false;
  };
  const declarators = nodesIn(source.program, 'VariableDeclarator').filter(({ init }) => loads(init));
  const namespaces = new Set([
    ...bindings.flatMap(({ name, as }) => (isWhole(name) ? as : [])),
    ...declarators.map(({ id }) => nameIn(id)),
  ]);
  const factories = nodesIn(source.program, 'CallExpression').flatMap((call) =>
    loads(call) || loads(call.arguments[0] ?? null) ? call.arguments.slice(1) : [],
  );
  const keys = [
    ...declarators.flatMap(({ id }) => (id.type === 'ObjectPattern' ? id.properties : [])),
    ...factories.flatMap((factory) => nodesIn(factory, 'Property')),
  ].filter((key) => !bindings.some(({ node }) => node === key));
  return [
    ...splices.filter((splice) => !keys.some(({ start }) => start === splice.start)),
    ...keys.flatMap((key) => renamedKey(source, key, succession)),
    ...renamedAccesses(
      source,
      succession,
      (object) => loads(object) || (object.type === 'Identifier' && namespaces.has(object.name)),
    ),
  ];
}

/** The methods of objects that a test makes to stand in for the real one. */
function renamedFakes(source: ParsedSource, succession: Succession): Splice[] {
  const isFake = (value: Node): boolean =>
    isFunction(value) || value.type === 'Identifier' || chainOf(value).some((word) => /^(fn|stub|spy)$/.test(word));
  return [
    ...nodesIn(source.program, 'Property').flatMap((property) =>
      isFake(property.value) ? renamedKey(source, property, succession) : [],
    ),
    ...nodesIn(source.program, 'MethodDefinition').flatMap(({ key }) =>
      nameIn(key) === succession.before.name ? put(key, succession.after.name) : [],
    ),
  ];
}

function reasonFor({ before, after, home }: Succession): string {
  const say = (name: string): string => (isWhole(name) ? 'the default export' : `\`${name}\``);
  const sentence =
    after.source.path === home
      ? `${say(before.name)} of \`${home}\` is now ${say(after.name)}.`
      : `${say(before.name)} moved from \`${home}\` to \`${after.source.path}\`${after.name === before.name ? '' : `, as ${say(after.name)}`}.`;
  return sentence.replace(/^t/, 'T');
}

/** Follows an export or a method to its new name or file, in imports, calls, spies and mocks. */
export const renamedExports: Repairer = {
  name: 'renamed exports',
  async offer(breakage) {
    const repairs: Repair[] = [];
    const said = breakage.failures.map(({ message }) => message).join('\n');
    for (const succession of (await changedCodeOf(breakage.context, breakage.change)).renamed) {
      // The edits write the new name bare, so one such as `to-upper` would become other code.
      if (!isIdentifier(succession.after.name) && !isWhole(succession.after.name)) continue;
      const { name, kind } = succession.before;
      const reason = reasonFor(succession);
      if (kind === 'export') {
        const edit = (source: ParsedSource): Splice[] => renameExport(source, succession, breakage);
        const [repair] = repairBy(breakage, reason, edit);
        const stale = repair && !isWhole(name) ? await leftBehind(breakage.context, name, edit) : undefined;
        if (repair) repairs.push({ ...repair, warning: stale && `${stale} still uses the old name.` });
        continue;
      }
      // Other objects may have a method of that name, so the ones that the failures blame get a try of their own.
      const isBlamed = (object: Node): boolean => said.includes(`${chainOf(object).at(-1)}.${name}`);
      for (const isOwner of [() => true, isBlamed]) {
        const edit = (source: ParsedSource): Splice[] => [
          ...renamedAccesses(source, succession, isOwner),
          ...renamedFakes(source, succession),
        ];
        repairs.push(...repairBy(breakage, reason, edit));
      }
    }
    return repairs;
  },
};
