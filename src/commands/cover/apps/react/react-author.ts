// Tests React components and hooks through Testing Library.
import type { Import } from '../../../../domain/candidate.js';
import type { Author } from '../../../../proposal/author.js';
import { isFunction, parseSource } from '../../../../source/ast.js';
import { type Drive, type Entry, isAskedFor, type Setting, writeWith } from '../drive.js';
import { fromPackage, importOf } from '../imports.js';
import { entriesOf } from '../take.js';
import { writeComponentTest } from './component-test.js';
import { type ReactSubject, stageOf, subjectsOf } from './find-subjects.js';
import { type Habits, habitsOf, LIBRARY, type Mounting } from './habits.js';
import { hookParameters } from './hook-inputs.js';
import { writeHookTest } from './hook-test.js';
import { componentParameters } from './inputs.js';

const entryImport = ({ exported, name }: ReactSubject, { source, style }: Setting): Import => ({
  ...importOf(source, exported, style),
  as: name,
});

function entryOf(subject: ReactSubject, given: Mounting, habits: Habits, setting: Setting): Entry {
  const { source } = setting;
  const { name, node } = subject;
  const mounting = given.wrapper?.as === name ? { render: given.render } : given;
  const options = mounting.wrapper ? `wrapper: ${mounting.wrapper.as}` : '';
  const stage = stageOf(
    source,
    habits.userEvent !== undefined && !/\bset(Timeout|Interval)\(|\bDate\b/.test(source.text),
  );
  const plan = { subject, entry: entryImport(subject, setting), mounting, habits, stage };
  if (subject.kind === 'hook' && isFunction(node)) {
    const render = `library.renderHook((given) => ${name}(...given), { initialProps: args, ${options} })`;
    return {
      ...{ group: name, node, code: `(script, ...args) => playHook(library, () => ${render}, args, script)` },
      parameters: (analysis) => hookParameters(analysis, source, node, stage),
      effortOf: ({ args }) => entriesOf(args[0]).size,
      write: (take, all) => writeHookTest(take, all, plan),
    };
  }
  const render = `${mounting.render.as}(createElement(${name}, withElements(props, createElement))${options && `, { ${options} }`})`;
  return {
    ...{
      group: name,
      node,
      code: `(props, script) => playComponent(library, ${JSON.stringify(stage)}, (props) => ${render}, props, script)`,
    },
    parameters: (analysis) => componentParameters(analysis, source, subject, stage),
    effortOf: ({ args }) => entriesOf(args[1]).size,
    write: (take, all) => writeComponentTest(take, all, plan),
  };
}

function direct(setting: Setting): Drive[] | string {
  const { source, style, task } = setting;
  if (!style.dependsOn(LIBRARY))
    return `Its components and hooks need ${LIBRARY}, which the repository does not depend on.`;
  const named = subjectsOf(source).filter(
    ({ name, exported }) => !task.exports || [name, exported.name].some((each) => task.exports?.includes(each)),
  );
  const asked = named.filter(({ node }) => isAskedFor(node, setting));
  // A change to a private component or a helper is reached through the exports.
  const subjects = asked.length > 0 ? asked : named;
  const habits = habitsOf(setting);
  return habits.mountings.map((mounting) => {
    const imports = [
      fromPackage(LIBRARY, '*', 'library'),
      fromPackage('react', 'createElement'),
      ...Object.values(mounting),
    ];
    return {
      effort: 0.03,
      header: habits.preamble.join('\n'),
      imports: [...imports, ...subjects.map((subject) => entryImport(subject, setting))],
      opening: ['apps.installBrowser();', 'const { playComponent, playHook, withElements } = apps;'],
      entries: subjects.map((subject) => entryOf(subject, mounting, habits, setting)),
    };
  });
}

export const reactAuthor: Author = {
  name: 'react',
  takes: ({ file }, text) =>
    (file.endsWith('x') || /['"]react[/'"]|\/>|<\//.test(text)) && subjectsOf(parseSource(file, text)).length > 0,
  write: (assignment) => writeWith(direct, assignment),
};
