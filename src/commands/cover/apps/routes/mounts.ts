// Works out how a test gets an application that serves a module's routes.

import { posix } from 'node:path';
import type { Node } from 'oxc-parser';
import type { Import } from '../../../../domain/candidate.js';
import { coreOf, declarationsOf } from '../../../../search/analysis/top-level.js';
import type { Sources } from '../../../../search/sources.js';
import { type FunctionNode, isFunction, nodesIn, type ParsedSource, textOf, walk } from '../../../../source/ast.js';
import { exportsOf } from '../../../../source/exports.js';
import { importsOf, requiredSpecifier } from '../../../../source/imports.js';
import { variablesIn } from '../../../../source/scopes.js';
import { chainOf, constantOf, lastName, propertiesOf, unwrapped } from '../../../../source/syntax.js';
import type { HouseStyle } from '../../../../test-code/style/house-style.js';
import { fromPackage, importOf, mainExport } from '../imports.js';
import { decoration, joinPaths } from './find-routes.js';

export interface Mount {
  framework: 'express' | 'fastify' | 'nest';
  /** The repository's export that the application is made from. */
  entry: Import;
  /** The packages and other names that `build` uses. */
  imports: Import[];
  prefix: string;
  /** The function whose parameters a test supplies, after the first `skipped`. */
  factory?: { source: ParsedSource; node: FunctionNode; skipped: number };
  /** Statements that declare `app`, given code for those parameters. None, if the entry is `app` itself. */
  build(args: readonly string[]): string[];
}

/** What a variable is, judged by the call that makes it. */
function kindOf(scope: Node, owner: string): 'express' | 'fastify' | 'router' | undefined {
  const made = nodesIn(scope, 'VariableDeclarator').find(
    ({ id }) => id.type === 'Identifier' && id.name === owner,
  )?.init;
  const calls =
    made && !isFunction(made) ? [...nodesIn(made, 'CallExpression'), ...nodesIn(made, 'NewExpression')] : [];
  const words = calls.map(({ callee }) =>
    callee.type === 'CallExpression' ? String(constantOf(callee.arguments[0] ?? callee)?.value) : lastName(callee),
  );
  if (words.includes('Router')) return 'router';
  return (['express', 'fastify'] as const).find((framework) => words.some((word) => word?.toLowerCase() === framework));
}

/** Importing such a module would start a server. */
export function listensOnLoad(source: ParsedSource): boolean {
  const listens = (node: Node): boolean =>
    nodesIn(node, 'CallExpression').some(({ callee }) => lastName(callee) === 'listen');
  const starters = [...declarationsOf(source)]
    .filter(([, value]) => isFunction(value) && listens(value))
    .map(([name]) => name);
  let found = false;
  walk(source.program, (node) => {
    const name = node.type === 'CallExpression' ? lastName(node.callee) : undefined;
    found ||= name === 'listen' || starters.includes(name ?? '');
    return !isFunction(node) && node.type !== 'IfStatement';
  });
  return found;
}

/** From the module's own export: the application itself, or a router or plug-in that the test mounts. */
export function ownMount(source: ParsedSource, owner: string, style: HouseStyle): Mount | undefined {
  const express = { framework: 'express' as const, prefix: '', imports: [mainExport('express', 'express', style)] };
  const mounted = (router: string): string[] => [`const app = express().use(express.json()).use(${router});`];
  for (const exported of exportsOf(source)) {
    const entry = importOf(source, exported, style);
    const kind = exported.local === owner ? kindOf(source.program, owner) : undefined;
    if (kind === 'router') return { ...express, entry, build: () => mounted(entry.as) };
    if (kind) return { framework: kind, prefix: '', imports: [], entry: { ...entry, as: 'app' }, build: () => [] };

    const node = coreOf(source, exported.value);
    if (!node || !isFunction(node)) continue;
    if (entry.as === 'app') entry.as = 'createApp';
    const call = (args: readonly string[]): string => `${node.async ? 'await ' : ''}${entry.as}(${args.join(', ')})`;
    const made = kindOf(node, owner);
    const factory = { source, node, skipped: made ? 0 : 1 };
    if (made === 'router') return { ...express, entry, factory, build: (args) => mounted(call(args)) };
    if (made)
      return {
        framework: made,
        prefix: '',
        imports: [],
        entry,
        factory,
        build: (args) => [`const app = ${call(args)};`],
      };
    if (!node.params[0] || lastName(node.params[0]) !== owner) continue;
    if (!style.dependsOn('fastify')) {
      return {
        ...express,
        entry,
        factory,
        build: (args) => ['const app = express().use(express.json());', `${call(['app', ...args])};`],
      };
    }
    const build = (args: readonly string[]): string[] => [
      `const app = Fastify().register(${[entry.as, ...args.slice(0, 1)].join(', ')});`,
    ];
    return {
      framework: 'fastify',
      prefix: '',
      imports: [mainExport('fastify', 'Fastify', style)],
      entry,
      factory,
      build,
    };
  }
  return undefined;
}

/** Where `parent` hangs the module `file` into something of its own, and under which prefix. */
function attachmentIn(
  sources: Sources,
  parent: ParsedSource,
  file: string,
): { owner: string; prefix: string } | undefined {
  const names = importsOf(parent)
    .filter(({ specifier }) => sources.localFile(specifier, parent.path) === file)
    .map(({ as }) => as);
  const isChild = (node: Node): boolean => {
    const required = requiredSpecifier(node);
    return required !== undefined
      ? sources.localFile(required, parent.path) === file
      : names.includes(chainOf(node)?.[0] ?? '');
  };
  for (const { callee, arguments: args } of nodesIn(parent.program, 'CallExpression')) {
    const [owner, word] = chainOf(callee) ?? [];
    if (!owner || !/^(use|register)$/.test(word ?? '') || !args.some((argument) => isChild(unwrapped(argument))))
      continue;
    const prefix = constantOf((word === 'use' ? args[0] : propertiesOf(args[1]).get('prefix')) ?? callee)?.value;
    return { owner, prefix: typeof prefix === 'string' ? prefix : '' };
  }
  return undefined;
}

/** The repository's own application that serves a router or a plug-in, with its middleware and error handler. */
export function applicationServing(
  sources: Sources,
  file: string,
  files: readonly string[],
  style: HouseStyle,
  depth = 0,
): Mount | undefined {
  const isLikely = (other: string): boolean =>
    other !== file &&
    /^(app|application|server|index|main|api|routes?|router)\./.test(posix.basename(other)) &&
    !posix.relative(posix.dirname(other), file).startsWith('../../');
  for (const parent of files.filter(isLikely).flatMap((other) => sources.parsed(other) ?? [])) {
    const attachment = attachmentIn(sources, parent, file);
    if (!attachment || listensOnLoad(parent)) continue;
    const own = ownMount(parent, attachment.owner, style);
    const isWhole =
      own?.imports.length === 0 && (own.factory?.node.params ?? []).every(({ type }) => type === 'AssignmentPattern');
    const outer = isWhole
      ? { ...own, factory: undefined }
      : depth < 2
        ? applicationServing(sources, parent.path, files, style, depth + 1)
        : undefined;
    if (outer) return { ...outer, prefix: joinPaths(outer.prefix, attachment.prefix) };
  }
  return undefined;
}

/** What Nest injects a constructor's parameter by: the argument of `@Inject`, else its class. */
function tokenOf(parameter: Node): Node | undefined {
  const [given] = decoration(parameter, /^Inject$/)?.args ?? [];
  const [deferred] = given?.type === 'CallExpression' && lastName(given.callee) === 'forwardRef' ? given.arguments : [];
  if (given) return deferred?.type === 'ArrowFunctionExpression' ? deferred.body : given;
  const inner = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
  const bare = inner.type === 'AssignmentPattern' ? inner.left : inner;
  const type = bare.type === 'Identifier' ? (bare.typeAnnotation?.typeAnnotation as Node | undefined) : undefined;
  return type?.type === 'TSTypeReference' ? type.typeName : undefined;
}

/** A testing module with the controller, and a fake for each thing that it is injected with. */
export function controllerMount(
  source: ParsedSource,
  owner: string,
  sources: Sources,
  style: HouseStyle,
): Mount | undefined {
  const exported = exportsOf(source).find(({ local }) => local === owner);
  if (!exported) return undefined;
  const made = nodesIn(exported.value, 'MethodDefinition').find(({ kind }) => kind === 'constructor')?.value;
  const injected = (made?.params ?? []).map(tokenOf);
  const tokens = injected.map((node) => (node ? textOf(source, node) : 'Object'));
  const names = injected.flatMap((node) => (node ? variablesIn(node) : [])).map(({ name }) => name);
  const imported = importsOf(source).flatMap(({ as: name, specifier: from, path }): Import[] => {
    const local = sources.localFile(from, source.path);
    return name && names.includes(name)
      ? [{ from: local ?? from, local: local !== undefined, name: path[0] ?? '*', as: name }]
      : [];
  });
  const siblings = exportsOf(source)
    .filter(({ name }) => names.includes(name))
    .map((each) => importOf(source, each, style));
  const entry = importOf(source, exported, style);
  const build = (args: readonly string[]): string[] => {
    const providers = tokens.map((token, index) => `{ provide: ${token}, useValue: ${args[index] ?? '{}'} }`);
    const metadata = `{ controllers: [${entry.as}]${providers.length > 0 ? `, providers: [${providers.join(', ')}]` : ''} }`;
    return [
      `const moduleRef = await Test.createTestingModule(${metadata}).compile();`,
      'const app = await moduleRef.createNestApplication({ logger: false }).init();',
    ];
  };
  const imports = [fromPackage('@nestjs/testing', 'Test'), ...imported, ...siblings];
  return { framework: 'nest', prefix: '', entry, imports, factory: made && { source, node: made, skipped: 0 }, build };
}
