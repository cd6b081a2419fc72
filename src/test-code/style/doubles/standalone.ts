import { isBuiltin } from 'node:module';
import type { Import } from '../../../domain/candidate.js';
import { member, quote } from '../code.js';
import type { Doubles, StubBehavior } from '../house-style.js';
import { chain, implementationOf, type Kit, plainEnvStub } from './kit.js';

// Doubles for the runners that bring no module mocks: Mocha and node:test.

const SINON_ANSWERS = ['returns', 'resolves', 'rejects', 'callsFake'];
const SYNC_EXPORTS = 'syncBuiltinESMExports';

function moduleDoubles(kit: Kit, spyOn: Doubles['spyOn']): Pick<Doubles, 'mockExport' | 'freshImport'> {
  const esm = kit.conventions.modules === 'esm';
  return {
    // The export is replaced on the object that CommonJS and the built-ins hand out.
    mockExport(target, behavior) {
      const builtin = !target.local && isBuiltin(target.from);
      if (target.name === 'default' || target.name === '*' || (esm && !builtin)) return undefined;
      const stem = target.from.replace(/^node:|\.[cm]?[jt]sx?$/g, '').replace(/^.*\/(?!promises$)/, '');
      const as = `${stem.replace(/[\W_]+(.?)/g, (_, next: string) => next.toUpperCase()).replace(/^\d/, '_$&')}Module`;
      const whole: Import = { from: target.from, local: target.local, name: esm ? 'default' : '*', as };
      const made = spyOn(as, target.name, behavior, `${target.as}Spy`);
      if (!esm) return { ...made, imports: [whole] };
      const sync = kit.stub([`${SYNC_EXPORTS}();`], `${SYNC_EXPORTS}();`);
      return {
        spy: made.spy,
        lines: [...made.lines, ...sync.lines],
        preamble: [...made.preamble, ...sync.preamble],
        imports: [whole, { from: 'node:module', local: false, name: SYNC_EXPORTS, as: SYNC_EXPORTS }],
      };
    },
    freshImport: (file, binding) =>
      esm
        ? undefined
        : [
            `delete require.cache[require.resolve(${kit.from(file)})];`,
            `const ${binding} = require(${kit.from(file)});`,
          ],
  };
}

/** One function that gives each answer in turn, and then the last for good. */
function inTurn(behavior: StubBehavior | undefined, maybe: string): string {
  if (!behavior?.first?.length) return implementationOf(behavior);
  const early = behavior.first.map(implementationOf).join(', ');
  const next = `(answers.shift() ?? (${implementationOf(behavior)}))()`;
  return `((answers${maybe ? ': (() => unknown)[]' : ''}) => () => ${next}${maybe ? ' as never' : ''})([${early}])`;
}

export function sinonDoubles(kit: Kit): Doubles {
  const does = (behavior?: StubBehavior): string => {
    if (!behavior) return '';
    return chain(SINON_ANSWERS, behavior.first?.length ? { implementation: inTurn(behavior, kit.maybe) } : behavior);
  };
  const spyOn: Doubles['spyOn'] = (object, method, behavior, as) =>
    kit.spyStub(
      `sinon.stub(${object}, ${quote(method)})${does(behavior)}`,
      as,
      member(object, method),
      'sinon.restore();',
    );
  return {
    stubEnv: plainEnvStub(kit),
    ...moduleDoubles(kit, spyOn),
    spy: (behavior) => `sinon.stub()${does(behavior)}`,
    calledWith: (spy, args, index) =>
      `sinon.assert.calledWithExactly(${[index === undefined ? spy : `${spy}.getCall(${index})`, ...args].join(', ')});`,
    calledTimes: (spy, count) => `sinon.assert.callCount(${spy}, ${count});`,
    argument: (spy, call, index) => `${spy}.getCall(${call}).args[${index}]`,
    spyOn,
    fakeClock: (now) => kit.stub([`const clock = sinon.useFakeTimers(${now});`], 'sinon.restore();'),
    advanceClock: (milliseconds) => `await clock.tickAsync(${milliseconds});`,
  };
}

/** Node's own `mock`, which works under Mocha too. */
export function nodeDoubles(kit: Kit): Doubles {
  const { assert, maybe } = kit;
  const argumentsOf = (spy: string, call: number): string => `${spy}.mock.calls[${call}]${maybe || '.'}arguments`;
  const spyOn: Doubles['spyOn'] = (object, method, behavior, as) =>
    kit.spyStub(
      `mock.method(${object}, ${quote(method)}, ${inTurn(behavior, maybe)})`,
      as,
      member(object, method),
      'mock.restoreAll();',
    );
  const settle = 'await new Promise(setImmediate);';
  return {
    stubEnv: plainEnvStub(kit),
    ...moduleDoubles(kit, spyOn),
    spy: (behavior) => `mock.fn(${behavior ? inTurn(behavior, maybe) : ''})`,
    calledWith: (spy, args, index = 0) => assert.equal(argumentsOf(spy, index), `[${args.join(', ')}]`),
    calledTimes: (spy, count) => assert.same(`${spy}.mock.callCount()`, String(count)),
    argument: (spy, call, index) => `${argumentsOf(spy, call)}.at(${index})`,
    spyOn,
    fakeClock: (now) =>
      kit.stub(
        [`mock.timers.enable({ apis: ['Date', 'setTimeout', 'setInterval'], now: ${now} });`],
        'mock.timers.reset();',
      ),
    advanceClock: (milliseconds) => [settle, `mock.timers.tick(${milliseconds});`, settle].join('\n'),
  };
}
