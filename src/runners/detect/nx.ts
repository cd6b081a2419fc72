import { posix } from 'node:path';
import { quote } from 'shell-quote';
import { z } from 'zod';
import { tryLooseJson } from '../../config/typed-text.js';
import type { Repository } from '../../git/repository.js';
import type { Snapshot } from '../../git/snapshot.js';
import { parentOf } from '../../source/folders.js';
import { bareFolder, depthOf, NOT_A_PACKAGE, type Package } from './packages.js';

const lenient = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
  schema.optional().catch(undefined);
const text = lenient(z.string());

function inTurboWords(project: unknown, target: string): string {
  if (project === 'self') return target;
  return project === 'dependencies' ? `^${target}` : `${project}#${target}`;
}

const dependencySchema = z.union([
  z.string(),
  z
    .object({ target: z.string(), dependencies: z.boolean().optional(), projects: z.unknown().optional() })
    .transform(({ target, dependencies, projects = 'self' }) =>
      [dependencies ? 'dependencies' : projects].flat().map((project) => inTurboWords(project, target)),
    ),
]);
const targetSchema = z
  .object({
    executor: text,
    command: text,
    dependsOn: lenient(z.array(dependencySchema)),
    options: lenient(
      z.object({
        command: text,
        commands: lenient(
          z.array(z.union([z.string(), z.object({ command: z.string() }).transform((c) => c.command)])),
        ),
        cwd: text,
        script: text,
        jestConfig: text,
        configFile: text,
      }),
    ),
  })
  .catch({});
type NxTarget = z.infer<typeof targetSchema>;

const targetsSchema = z.record(z.string(), targetSchema).catch({});
const projectSchema = z
  .object({ name: text, targets: targetsSchema, implicitDependencies: lenient(z.array(z.string())) })
  .catch({ targets: {} });
const pluginSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { plugin: value } : value),
  z.object({ plugin: z.string(), options: lenient(z.object({ targetName: text, testTargetName: text })) }),
);
const workspaceSchema = z
  .object({ targetDefaults: targetsSchema, plugins: z.array(pluginSchema).catch([]) })
  .catch({ targetDefaults: {}, plugins: [] });
type NxWorkspace = z.infer<typeof workspaceSchema>;

/** The plugins that give a project a target wherever it has a tool's config file. */
const INFERRED = [
  { plugin: /^@nx\/jest/, files: ['jest.config'], target: 'test', command: 'jest' },
  { plugin: /^@nx\/vite(st)?(\/|$)/, files: ['vitest.config', 'vite.config'], target: 'test', command: 'vitest run' },
  {
    plugin: /^@nx\/js\/typescript/,
    files: ['tsconfig.lib'],
    target: 'build',
    command: 'tsc --build tsconfig.lib.json',
  },
];
const ENDINGS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'];

function inferredScripts({ plugins }: NxWorkspace, folder: string, snapshot: Snapshot): Record<string, string> {
  const has = (stem: string): boolean =>
    ENDINGS.some((end) => snapshot.files.has(posix.join(folder, `${stem}.${end}`)));
  return Object.fromEntries(
    INFERRED.toReversed().flatMap(({ plugin, files, target, command }) => {
      const used = plugins.find((entry) => plugin.test(entry.plugin));
      const renamed = target === 'test' ? (used?.options?.testTargetName ?? used?.options?.targetName) : undefined;
      return used && files.some(has) ? [[renamed ?? target, command]] : [];
    }),
  );
}

/** A target as a script in its project's folder. One that only Nx can run is left to it. */
function scriptOf(item: Package, name: string, { executor, command, options = {} }: NxTarget): string | undefined {
  const expand = (words: string): string =>
    words
      .replace(/\{workspaceRoot\}\/?/g, '')
      .replaceAll('{projectRoot}', item.folder || '.')
      .replaceAll('{projectName}', item.project ?? '');
  const fromHere = (path = ''): string => quote([posix.relative(`/${item.folder}`, `/${expand(path)}`) || '.']);
  const withConfig = (program: string, path: string | undefined): string =>
    path ? `${program} --config ${fromHere(path)}` : program;
  const kind = executor?.replace(/^@(nx|nrwl)\/workspace:/, 'nx:').replace(/^@nrwl\//, '@nx/');
  if (command || kind === 'nx:run-commands') {
    const commands = [command ?? options.command ?? options.commands ?? []].flat().map(expand);
    return [...(fromHere(options.cwd) === '.' ? [] : [`cd ${fromHere(options.cwd)}`]), ...commands].join(' && ');
  }
  if (kind === '@nx/jest:jest') return withConfig('jest', options.jestConfig);
  if (kind === '@nx/vite:test' || kind === '@nx/vitest:test') return withConfig('vitest run', options.configFile);
  if (kind === 'nx:run-script') return item.scripts[options.script ?? name];
  return kind === undefined || kind === 'nx:noop' ? item.scripts[name] : `nx run ${item.project}:${name}`;
}

/** The packages with Nx's projects among them, each with its targets as scripts. */
export async function withNxProjects(
  repository: Repository,
  snapshot: Snapshot,
  packages: Map<string, Package>,
): Promise<Map<string, Package>> {
  if (!snapshot.files.has('nx.json')) return packages;
  const paths = [...snapshot.files.keys()].filter(
    (path) => /(^|\/)project\.json$/.test(path) && !NOT_A_PACKAGE.test(parentOf(path)),
  );
  const texts = await repository.readTexts(snapshot, ['nx.json', ...paths]);
  const workspace = workspaceSchema.parse(tryLooseJson(texts.get('nx.json') ?? ''));
  const folders = [...new Set([...packages.keys(), ...paths.map(parentOf)])].sort((a, b) => depthOf(a) - depthOf(b));

  const projectIn = (folder: string): Package => {
    const known = packages.get(folder) ?? bareFolder(folder);
    const described = texts.get(posix.join(folder, 'project.json'));
    if (folder === '' && described === undefined && !known.nx) return known;
    const [inManifest, inFile] = [projectSchema.parse(known.nx), projectSchema.parse(tryLooseJson(described ?? ''))];
    const project = inFile.name ?? inManifest.name ?? (known.name || posix.basename(folder));
    const ownScripts = Object.entries(known.scripts).filter(([name, script]) => script !== `nx ${name}`);
    const scripts = { ...inferredScripts(workspace, folder, snapshot), ...Object.fromEntries(ownScripts) };
    const needs = inFile.implicitDependencies ?? inManifest.implicitDependencies;
    const item = { ...known, project, needs, scripts, dependsOn: { ...known.dependsOn } };
    const targets = { ...inManifest.targets, ...inFile.targets };
    for (const name of new Set([...Object.keys(scripts), ...Object.keys(targets)])) {
      const own = targets[name];
      const defaults = workspace.targetDefaults[own?.executor ?? ''] ?? workspace.targetDefaults[name];
      const target = {
        executor: own?.executor ?? defaults?.executor,
        command: own?.command ?? defaults?.command,
        options: { ...defaults?.options, ...own?.options },
      };
      const script = own && scriptOf(item, name, target);
      if (script !== undefined) scripts[name] = script;
      const before = (own?.dependsOn ?? defaults?.dependsOn)?.flat();
      if (before) item.dependsOn[name] = before;
    }
    return item;
  };
  return new Map(folders.map((folder) => [folder, projectIn(folder)]));
}
