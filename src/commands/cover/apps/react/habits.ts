// How a repository's tests use Testing Library.

import type { Import } from '../../../../domain/candidate.js';
import { frameworkOf } from '../../../../runners/frameworks.js';
import { exportsOf } from '../../../../source/exports.js';
import { isCode, isTestFile } from '../../../../source/file-kind.js';
import { importsOf } from '../../../../source/imports.js';
import { closestFirst } from '../../../../test-code/placement/places.js';
import type { Setting } from '../drive.js';
import { fromPackage, importOf } from '../imports.js';

export const LIBRARY = '@testing-library/react';
const USER_EVENT = '@testing-library/user-event';
const MOST_EXAMPLES = 40;

/** How a component gets what it needs around it. */
export interface Mounting {
  render: Import;
  /** A provider to pass as the `wrapper`. */
  wrapper?: Import;
}

export interface Habits {
  /** jest-dom's matchers are in use. */
  matchers: boolean;
  /** user-event, if the tests act through it. */
  userEvent: Import | undefined;
  /** What every test needs: its imports, and its statements at the top of the file. */
  imports: Import[];
  preamble: string[];
  /** JSX needs `React` in scope. */
  classicJsx: boolean;
  /** The DOM that the tests run in. */
  dom: 'jsdom' | 'happy-dom';
  /** The ways to mount, best first. */
  mountings: Mounting[];
}

/** The repository's own `render`, which wraps a component in its providers. */
function ownRender({ sources, files, style }: Setting, examples: readonly string[]): Import | undefined {
  const used = examples.flatMap((file) =>
    importsOf(sources.parsed(file)).flatMap(({ specifier }) => sources.localFile(specifier, file) ?? []),
  );
  const named = files.filter(
    (file) => isCode(file) && /test(ing)?s?[-_./]?(utils?|helpers?|render|support)/i.test(file),
  );
  for (const file of new Set([...used, ...named])) {
    const source = !isTestFile(file) && sources.text(file)?.includes(LIBRARY) ? sources.parsed(file) : undefined;
    const render = source && exportsOf(source).find(({ name }) => /^(custom|wrapped)?render(?!Hook)/i.test(name));
    if (render) return importOf(source, render, style);
  }
  return undefined;
}

/** A router, or the provider that stands beside a context which the module uses. */
function providerFor({ source, sources, style }: Setting): Import | undefined {
  const imported = importsOf(source);
  const router = imported.find(({ specifier }) => /^react-router(-dom)?$/.test(specifier));
  if (router) return fromPackage(router.specifier, 'MemoryRouter');
  const contexts = imported
    .filter(({ as }) => /^use[A-Z]|Context$/.test(as ?? ''))
    .flatMap(({ specifier }) => sources.localFile(specifier, source.path) ?? []);
  for (const module of [source.path, ...contexts].flatMap((file) => sources.parsed(file) ?? [])) {
    const provider =
      module.text.includes('createContext') &&
      exportsOf(module).find(({ name, local }) => /Provider$/.test(local ?? name));
    if (provider) return importOf(module, provider, style);
  }
  return undefined;
}

export function habitsOf(setting: Setting): Habits {
  const { sources, files, style, task, source } = setting;
  const examples = closestFirst(
    files.filter((file) => isTestFile(file) && isCode(file)),
    task.file,
  )
    .slice(0, MOST_EXAMPLES)
    .filter((file) => /\b(screen|render\w*)\b/.test(sources.text(file) ?? ''));
  const text = examples.map((file) => sources.text(file)).join('\n');
  const config = [
    task.suite.command,
    ...files
      .filter((file) => /(^|\/)(vite(st)?|jest)\.config\.\w+$|setup[\w.-]*$/i.test(file))
      .map((file) => sources.text(file)),
  ].join('\n');
  const dom =
    /happy-dom/.test(config + text) || (style.dependsOn('happy-dom') && !style.dependsOn('jsdom'))
      ? 'happy-dom'
      : 'jsdom';

  const { globals, environmentComment } = frameworkOf(style.runner).dialect;
  const turnsGlobalsOn = /globals['"]?: *true|--globals|\bcleanup\b/.test(config);
  const cleansUp = globals === 'always' || (globals === 'optional' && turnsGlobalsOn);
  const matchersImport = /^import ['"]@testing-library\/jest-dom[\w/-]*['"]/m.exec(text)?.[0];
  const environment =
    /@(vitest|jest)-environment +[\w-]+/.exec(text)?.[0] ??
    (environmentComment && !config.includes(dom) ? `${environmentComment} ${dom}` : undefined);
  // A TypeScript module may import React only for its types.
  const model = examples[0] ?? (style.typescript ? undefined : source.path);
  const classicJsx = importsOf(model === undefined ? undefined : sources.parsed(model)).some(
    ({ specifier, as }) => specifier === 'react' && as === 'React',
  );
  const [own, wrapper, render] = [ownRender(setting, examples), providerFor(setting), fromPackage(LIBRARY, 'render')];
  return {
    dom,
    classicJsx,
    matchers:
      style.conventions.assertions === 'expect' &&
      style.dependsOn('@testing-library/jest-dom') &&
      /toBeInTheDocument|toHaveTextContent|toBeVisible|jest-dom/.test(text + config),
    userEvent: text.includes(USER_EVENT) ? fromPackage(USER_EVENT, 'default', 'userEvent') : undefined,
    imports: [
      ...['screen', 'fireEvent', 'waitFor', 'act', 'cleanup', 'renderHook'].map((name) => fromPackage(LIBRARY, name)),
      fromPackage('react', 'createElement'),
    ],
    preamble: [
      ...(environment ? [`/** ${environment} */`] : []),
      ...(matchersImport ? [`${matchersImport};`] : []),
      ...(cleansUp ? [] : [`${style.conventions.words.afterEach}(() => {\ncleanup();\n});`]),
    ],
    mountings: [...(own ? [{ render: own }] : []), ...(wrapper ? [{ render, wrapper }] : []), { render }],
  };
}
