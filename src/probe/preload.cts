// Loaded by `--require` into every Node process that a test command starts.
import vm = require('node:vm');
import threads = require('node:worker_threads');
import Recorder = require('./recorder.cjs');
import watchEffects = require('./watch-effects.cjs');
import watchModules = require('./watch-modules.cjs');
import watchReads = require('./watch-reads.cjs');

function install(controlFile: string): void {
  const recorder = new Recorder(controlFile);
  const expose = <Realm extends object>(realm: Realm): Realm =>
    Object.defineProperty(realm, '__assayer', { value: recorder, configurable: true });
  expose(globalThis);
  // Jest and Vitest's vm pools run tests in a realm of their own.
  const { createContext } = vm;
  vm.createContext = (...args: Parameters<typeof createContext>) => {
    const realm = createContext(...args);
    return Object.isExtensible(realm) ? expose(realm) : realm;
  };

  if (recorder.control.traced) {
    watchReads(recorder);
    watchModules(recorder);
  }
  watchEffects(recorder, __filename);

  const child = threads.isMainThread ? process.env.ASSAYER_CHILD || undefined : undefined;

  process.once('exit', () => recorder.flush({ child }));
  // This one is added last, so that code in the other exit handlers counts too.
  process.once('beforeExit', () => process.once('exit', () => recorder.flush()));
  if (recorder.file === '*') {
    // An app under browser tests is killed without notice, and its hits belong to the test that is running now.
    const hit = recorder.hit.bind(recorder);
    const { setImmediate } = globalThis;
    let isDue = false;
    recorder.hit = (...args) => {
      if (!isDue) {
        setImmediate(() => {
          isDue = false;
          recorder.flush();
        });
      }
      isDue = true;
      return hit(...args);
    };
  } else if (!threads.isMainThread && recorder.file !== '') {
    // A thread of module hooks is ended without notice, so it reports each file as it goes.
    const use = recorder.use.bind(recorder);
    recorder.use = (...args) => {
      use(...args);
      recorder.flush();
    };
  }
}

if (process.env.ASSAYER_PROBE && !('__assayer' in globalThis)) install(process.env.ASSAYER_PROBE);
