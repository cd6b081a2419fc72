import { isBuiltin } from 'node:module';
import type { Import } from '../../domain/candidate.js';
import { arrow, block, member, objectOf, quote } from './code.js';
import { type Conventions, isTypeScript } from './conventions.js';
import type { Assertions, Behavior, Doubles, SpyStub, Stub } from './house-style.js';
import { specifierOf } from './specifier.js';

export function doublesFor(conventions: Conventions, assert: Assertions): Doubles {
  const kit = kitFor(conventions);
  switch (conventions.doubles) {
    case 'vi':
      return vitestDoubles(kit);
    case 'jest':
      return jestDoubles(kit);
    case 'sinon':
      return sinonDoubles(kit);
    case 'node':
      return nodeDoubles(kit, assert);
  }
}

interface Kit {
  conventions: Conventions;
  /** Lines for the test, and a statement that undoes them after it. */
  stub(lines: string[], cleanUp: string, declaration?: string): Stub;
  spyStub(expression: string, as: string | undefined, fallback: string, cleanUp: string): SpyStub;
}

function kitFor(conventions: Conventions): Kit {
  const stub: Kit['stub'] = (lines, cleanUp, declaration) => ({
    lines,
    preamble: [...(declaration ? [declaration] : []), `${conventions.words.afterEach}(() => ${block([cleanUp])});`],
    imports: [],
  });
  return {
    conventions,
    stub,
    spyStub: (expression, as, fallback, cleanUp) => ({
      ...stub([as ? `const ${as} = ${expression};` : `${expression};`], cleanUp),
      spy: as ?? fallback,
    }),
  };
}

function implementationOf(behavior: Behavior | undefined): string {
  if (!behavior) return '() => undefined';
  if ('returns' in behavior) return arrow(behavior.returns);
  if ('resolves' in behavior) return `() => Promise.resolve(${behavior.resolves})`;
  if ('rejects' in behavior) return `() => Promise.reject(${behavior.rejects})`;
  return behavior.implementation;
}

/** The chained call that gives a spy its behavior, from the library's four method names. */
function chain(names: readonly [string, string, string, string], behavior: Behavior): string {
  if ('returns' in behavior) return `.${names[0]}(${behavior.returns})`;
  if ('resolves' in behavior) return `.${names[1]}(${behavior.resolves})`;
  if ('rejects' in behavior) return `.${names[2]}(${behavior.rejects})`;
  return `.${names[3]}(${behavior.implementation})`;
}

const mockChain = (behavior: Behavior = { implementation: '() => undefined' }): string =>
  chain(['mockReturnValue', 'mockResolvedValue', 'mockRejectedValue', 'mockImplementation'], behavior);

/** Stubs that need no library. */
function plainStubs({ stub }: Kit): Pick<Doubles, 'stubEnv' | 'stubGlobal'> {
  return {
    stubEnv: (name, value) =>
      stub(
        [
          `process.env = { ...process.env, ${objectOf([[name, value === undefined ? 'undefined' : quote(value)]]).slice(2)};`,
        ],
        'process.env = originalEnv;',
        'const originalEnv = process.env;',
      ),
    stubGlobal(name, value) {
      const saved = `original${name.replace(/\W/g, '').replace(/^./, (first) => first.toUpperCase())}`;
      const assign = (to: string): string => `Object.assign(globalThis, ${objectOf([[name, to]])});`;
      return stub([assign(value)], assign(saved), `const ${saved} = Reflect.get(globalThis, ${quote(name)});`);
    },
  };
}

/** What Vitest's `vi` and Jest's `jest` have in common. */
function jestLikeDoubles(api: 'vi' | 'jest', kit: Kit, mockOptions: string): Omit<Doubles, 'stubEnv' | 'stubGlobal'> {
  const { conventions, stub, spyStub } = kit;
  // The types of @jest/globals let a bare jest.fn() resolve to nothing.
  const chains = conventions.frameworkModule !== '@jest/globals';
  return {
    spy(behavior) {
      if (!behavior) return `${api}.fn()`;
      if (chains && !('implementation' in behavior)) return `${api}.fn()${mockChain(behavior)}`;
      return `${api}.fn(${implementationOf(behavior)})`;
    },
    calledWith: (spy, args, index) =>
      index === undefined
        ? `expect(${spy}).toHaveBeenCalledWith(${args.join(', ')});`
        : `expect(${spy}).toHaveBeenNthCalledWith(${[index + 1, ...args].join(', ')});`,
    calledTimes: (spy, count) =>
      count === 0 ? `expect(${spy}).not.toHaveBeenCalled();` : `expect(${spy}).toHaveBeenCalledTimes(${count});`,
    spyOn: (object, method, behavior, as) =>
      spyStub(
        `${api}.spyOn(${object}, ${quote(method)})${mockChain(behavior)}`,
        as,
        member(object, method),
        `${api}.restoreAllMocks();`,
      ),
    mockExport(target, behavior) {
      const from = target.local ? specifierOf(target.from, conventions) : target.from;
      const mocked = isTypeScript(conventions.testFile) ? `${api}.mocked(${target.as})` : target.as;
      const declaration = `${api}.mock(${quote(from)}${mockOptions});`;
      const made = stub([`${mocked}${mockChain(behavior)};`], `${mocked}.mockReset();`, declaration);
      return { ...made, imports: [target], spy: target.as };
    },
    fakeClock: (now) => stub([`${api}.useFakeTimers({ now: ${now} });`], `${api}.useRealTimers();`),
    advanceClock: (milliseconds) => `await ${api}.advanceTimersByTimeAsync(${milliseconds});`,
  };
}

function vitestDoubles(kit: Kit): Doubles {
  // With `spy`, the module keeps working for the file's other tests.
  const mockOptions = (kit.conventions.runnerVersion ?? 3) >= 3 ? ', { spy: true }' : '';
  return {
    ...jestLikeDoubles('vi', kit, mockOptions),
    stubEnv: (name, value) =>
      kit.stub([`vi.stubEnv(${quote(name)}, ${value === undefined ? value : quote(value)});`], 'vi.unstubAllEnvs();'),
    stubGlobal: (name, value) => kit.stub([`vi.stubGlobal(${quote(name)}, ${value});`], 'vi.unstubAllGlobals();'),
  };
}

function jestDoubles(kit: Kit): Doubles {
  return { ...jestLikeDoubles('jest', kit, ''), ...plainStubs(kit) };
}

/** With no module mocks, an export is replaced on the object that CommonJS and the built-ins hand out. */
function replaceExport({ conventions, stub }: Kit, spyOn: Doubles['spyOn']): Doubles['mockExport'] {
  return (target, behavior) => {
    const builtin = !target.local && isBuiltin(target.from);
    const esm = conventions.modules === 'esm';
    if (target.name === 'default' || target.name === '*' || (esm && !builtin)) return undefined;
    const stem = target.from.replace(/^node:|\.[cm]?[jt]sx?$/g, '').replace(/^.*\/(?!promises$)/, '');
    const as = `${stem.replace(/[\W_]+(.?)/g, (_, next: string) => next.toUpperCase()).replace(/^\d/, '_$&')}Module`;
    const whole: Import = { from: target.from, local: target.local, name: esm ? 'default' : '*', as };
    const made = spyOn(as, target.name, behavior, `${target.as}Spy`);
    if (!esm) return { ...made, imports: [whole] };
    const sync = stub(['syncBuiltinESMExports();'], 'syncBuiltinESMExports();');
    return {
      spy: made.spy,
      lines: [...made.lines, ...sync.lines],
      preamble: [...made.preamble, ...sync.preamble],
      imports: [
        whole,
        { from: 'node:module', local: false, name: 'syncBuiltinESMExports', as: 'syncBuiltinESMExports' },
      ],
    };
  };
}

function sinonDoubles(kit: Kit): Doubles {
  const does = (behavior?: Behavior): string =>
    behavior ? chain(['returns', 'resolves', 'rejects', 'callsFake'], behavior) : '';
  const spyOn: Doubles['spyOn'] = (object, method, behavior, as) =>
    kit.spyStub(
      `sinon.stub(${object}, ${quote(method)})${does(behavior)}`,
      as,
      member(object, method),
      'sinon.restore();',
    );
  return {
    ...plainStubs(kit),
    spy: (behavior) => `sinon.stub()${does(behavior)}`,
    calledWith: (spy, args, index) =>
      `sinon.assert.calledWithExactly(${[index === undefined ? spy : `${spy}.getCall(${index})`, ...args].join(', ')});`,
    calledTimes: (spy, count) => `sinon.assert.callCount(${spy}, ${count});`,
    spyOn,
    mockExport: replaceExport(kit, spyOn),
    fakeClock: (now) => kit.stub([`const clock = sinon.useFakeTimers(${now});`], 'sinon.restore();'),
    advanceClock: (milliseconds) => `await clock.tickAsync(${milliseconds});`,
  };
}

/** Node's own `mock`, which works under Mocha too. */
function nodeDoubles(kit: Kit, assert: Assertions): Doubles {
  const dot = isTypeScript(kit.conventions.testFile) ? '?.' : '.';
  const spyOn: Doubles['spyOn'] = (object, method, behavior, as) =>
    kit.spyStub(
      `mock.method(${object}, ${quote(method)}, ${implementationOf(behavior)})`,
      as,
      member(object, method),
      'mock.restoreAll();',
    );
  return {
    ...plainStubs(kit),
    spy: (behavior) => `mock.fn(${behavior ? implementationOf(behavior) : ''})`,
    calledWith: (spy, args, index = 0) =>
      assert.equal(`${spy}.mock.calls[${index}]${dot}arguments`, `[${args.join(', ')}]`),
    calledTimes: (spy, count) => assert.same(`${spy}.mock.callCount()`, String(count)),
    spyOn,
    mockExport: replaceExport(kit, spyOn),
    fakeClock: (now) =>
      kit.stub(
        [`mock.timers.enable({ apis: ['Date', 'setTimeout', 'setInterval'], now: ${now} });`],
        'mock.timers.reset();',
      ),
    advanceClock: (milliseconds) => `mock.timers.tick(${milliseconds});`,
  };
}
