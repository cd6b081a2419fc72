import { posix } from 'node:path';
import MagicString from 'magic-string';
import type { Node } from 'oxc-parser';
import type { Splice } from '../../../measure/mutation/mutant.js';
import { literalOf } from '../../../requirements/expressions.js';
import { isFunction, nodesIn, parseSource, textOf, walk } from '../../../source/ast.js';
import { freeIn, variablesIn } from '../../../source/scopes.js';
import { isTypeScript } from '../../../source/typescript.js';
import { ImportList } from '../../../test-code/placement/imports.js';
import { houseStyleFor } from '../../../test-code/style/dialect.js';
import { isRelative, relativeSpecifier } from '../../../test-code/style/specifier.js';
import {
  braces,
  commentsAbove,
  commentsIn,
  edited,
  indentAt,
  movedCode,
  ownComments,
  removal,
  settled,
  unitOf,
} from './code-text.js';
import { type Factory, spanOf } from './factories.js';
import { definitionIn, type SetUp } from './set-ups.js';
import { readTestSource, type TestSource } from './test-source.js';
import { referenceTo } from './values.js';

function awaits({ statements }: SetUp): boolean {
  let found = false;
  for (const statement of statements) {
    walk(statement, (node) => {
      found ||= node.type === 'AwaitExpression';
      return !isFunction(node);
    });
  }
  return found;
}

/** A helper's comment is about the helper, and goes where that goes. */
const rangeOf = (site: SetUp): { start: number; end: number } => ({
  ...spanOf(site),
  ...(site.isHelper && { start: (commentsAbove(site.source, spanOf(site))[0] ?? spanOf(site)).start }),
});

function commentsOf({ sites }: Factory): ReturnType<typeof ownComments> {
  return ownComments(sites.map((site) => ({ source: site.source, range: rangeOf(site) })));
}

/** The function's code. `prefix` is what stands before it, such as `export `. */
export function definitionOf(factory: Factory, prefix = ''): string {
  const { name, sites, parameters, results } = factory;
  const [site] = sites;
  const { source, statements, variables } = site;
  const { layout } = source.conventions;
  const [dropped = []] = commentsOf(factory);
  const splices: Splice[] = dropped.map((comment) => removal(source, comment));
  if (site.isHelper) {
    const above = commentsIn(source, { ...rangeOf(site), end: spanOf(site).start }).filter(
      (comment) => !dropped.includes(comment),
    );
    return [
      ...above.map((comment) => textOf(source, comment)),
      prefix + movedCode(source, statements, '', splices),
    ].join('\n');
  }
  const [unit, semi] = [unitOf(layout), layout.semi ? ';' : ''];
  const names = results.map((index) => variables[index] ?? '');
  const last = statements.at(-1) as Node;
  const { id, value } = definitionIn(last) ?? {};
  const isReturnedAtOnce =
    names.length === 1 &&
    id?.type === 'Identifier' &&
    id.name === names[0] &&
    !id.typeAnnotation &&
    value &&
    variablesIn(value).every((use) => use.name !== id.name);
  for (const statement of statements) {
    const { start } = statement;
    const defined = definitionIn(statement)?.id;
    if (statement === last && isReturnedAtOnce)
      splices.push({ start, end: start + (/^[^=]*=\s*/.exec(textOf(source, last))?.[0].length ?? 0), text: 'return ' });
    else if (
      statement.type === 'ExpressionStatement' &&
      defined?.type === 'Identifier' &&
      variables.includes(defined.name)
    )
      splices.push({ start, end: start, text: 'const ' });
  }
  for (const column of parameters) splices.push(...column.places.map((node) => referenceTo(column, { source, node })));
  const body = movedCode(source, statements, unit, splices);
  const result = isReturnedAtOnce
    ? ''
    : `${body.includes('\n\n') ? '\n' : ''}\n${unit}return ${names.length === 1 ? names[0] : braces(names.join(', '), layout)}${semi}`;
  const typed = parameters.map(({ name: parameter, places }) =>
    isTypeScript(source.path) ? `${parameter}: ${typeof literalOf(places[0])?.value}` : parameter,
  );
  const gap =
    /\bfunction \w+ \(/.test(source.text) ||
    (!layout.semi && /^['"]use strict['"]$/m.test(source.text) && !/\bfunction \w+\(/.test(source.text))
      ? ' '
      : '';
  return `${prefix}${awaits(site) ? 'async ' : ''}function ${name}${gap}(${typed.join(', ')}) {\n${unit}${body}${result}\n}`;
}

function callAt(factory: Factory, site: SetUp): Splice {
  const { source, variables, used } = site;
  const { layout } = source.conventions;
  const index = factory.sites.indexOf(site);
  const comments = (commentsOf(factory)[index] ?? []).map((comment) => textOf(source, comment));
  if (site.isHelper)
    return comments.length > 0 ? { ...rangeOf(site), text: comments.join('\n') } : removal(source, rangeOf(site));
  const names = used.map((at) => variables[at]).join(', ');
  const target = factory.results.length === 1 ? names : braces(names, layout);
  const args = factory.parameters.map(({ cells }) => textOf(source, cells[index]?.node as Node));
  const call = `${site.assigns ? '' : 'const '}${target} = ${awaits(site) ? 'await ' : ''}${factory.name}(${args.join(', ')})${layout.semi ? ';' : ''}`;
  return { ...spanOf(site), text: [...comments, call].join(`\n${indentAt(source, spanOf(site).start)}`) };
}

/** One test file with calls in place of its set-up. `homes` has the file of each shared factory. */
export async function withFactories(
  source: TestSource,
  factories: readonly Factory[],
  homes: ReadonlyMap<Factory, string>,
): Promise<string> {
  const own = factories.filter(({ sites }) => sites.some((site) => site.source === source));
  const splices = own.flatMap((factory) =>
    factory.sites.filter((site) => site.source === source).map((site) => callAt(factory, site)),
  );
  const definitions = own.filter(({ isShared }) => !isShared).map((factory) => `${definitionOf(factory)}\n\n`);
  const first = source.program.body.find(
    ({ end }) => end > Math.min(source.calls[0]?.call.start ?? 0, ...splices.map(({ start }) => start)),
  );
  if (first && definitions.length > 0) {
    const { start } = commentsAbove(source, first)[0] ?? first;
    splices.push({
      start,
      end: start,
      text: (start === 0 || source.text.endsWith('\n\n', start) ? '' : '\n') + definitions.join(''),
    });
  }
  const rewritten = readTestSource(source, edited(source, splices));
  const imports = new ImportList(rewritten, houseStyleFor(source.conventions));
  for (const factory of own) {
    const from = homes.get(factory);
    if (from !== undefined) imports.need({ from, local: true, name: factory.name, as: factory.name });
  }
  const text = new MagicString(rewritten.text);
  await imports.writeTo(text);
  return text.toString();
}

/** The new file that holds shared factories. It has functions only, so that no state is shared through it. */
export async function fixturesFile(path: string, factories: readonly Factory[]): Promise<string> {
  const { conventions, text: sample } = (factories[0] as Factory).sites[0].source;
  const isModule = conventions.modules === 'esm';
  const imports = new ImportList(parseSource(path, ''), houseStyleFor({ ...conventions, testFile: path }));
  for (const { source, statements } of factories.map(({ sites }) => sites[0])) {
    const free = freeIn(source, statements);
    if (statements.some((statement) => nodesIn(statement, 'JSXElement').length > 0)) free.add('React');
    for (const { specifier, name, as, typeOnly } of source.bindings.filter((binding) => free.has(binding.as))) {
      const from = isRelative(specifier)
        ? relativeSpecifier(path, posix.join(posix.dirname(source.path), specifier))
        : specifier;
      imports.need({ from, local: false, name, as, typeOnly });
    }
  }
  const heading = new MagicString('');
  await imports.writeTo(heading);
  const { layout } = conventions;
  const short = braces(factories.map(({ name }) => name).join(', '), layout);
  const long = `{\n${factories.map(({ name }) => unitOf(layout) + name).join(',\n')}${layout.trailingComma === 'none' ? '' : ','}\n}`;
  const names = `module.exports = ${short};`.length > layout.printWidth ? long : short;
  const parts = [
    /^['"]use strict['"];?$/m.exec(sample)?.[0] ?? '',
    heading.toString().trim(),
    ...factories.map((factory) => definitionOf(factory, isModule ? 'export ' : '')),
    isModule ? '' : `module.exports = ${names}${conventions.layout.semi ? ';' : ''}`,
  ];
  return settled(`${parts.filter(Boolean).join('\n\n')}\n`);
}
