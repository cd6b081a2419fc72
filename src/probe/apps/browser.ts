// Makes the search's process look like a test file under a DOM environment, and keeps its runs apart.
import timers from 'node:timers';
import { currentWindow, type Element, type Library, type Window } from './library.js';
import { unfit } from './unfit.js';

/** Node has its own of these, which the DOM would refuse. */
const REPLACED = [
  'Event',
  'EventTarget',
  'CustomEvent',
  'FormData',
  'File',
  'Blob',
  'navigator',
  'localStorage',
  'sessionStorage',
];

let reported: unknown;

/** Working out a style is most of the cost of a query by role, and the answer rests on little. */
function rememberStyles(window: Window): void {
  const compute = window.getComputedStyle.bind(window);
  const styles = new Map<string, unknown>();
  window.getComputedStyle = (element: Element): unknown => {
    const key = [
      element.tagName,
      ...['style', 'hidden', 'type', 'open', 'class'].map((name) => element.getAttribute(name)),
    ].join('|');
    if (!styles.has(key)) styles.set(key, compute(element));
    return styles.get(key);
  };
}

export function installBrowser(window: Window): void {
  rememberStyles(window);
  // React takes a stack trace for each element that it makes.
  Error.stackTraceLimit = 0;
  const names = Object.getOwnPropertyNames(window).filter((name) => !(name in globalThis) && !name.startsWith('_'));
  for (const name of [...names, ...REPLACED, 'window', 'document']) {
    Object.defineProperty(globalThis, name, { value: Reflect.get(window, name), configurable: true, writable: true });
  }
  Reflect.set(globalThis, 'IS_REACT_ACT_ENVIRONMENT', true);
  window.addEventListener('error', (event) => {
    reported ??= event.error;
    event.preventDefault();
  });
  // React's `act` waits for an immediate. The search would take that for a wait on the clock, and run the timers.
  Reflect.set(timers, 'setImmediate', process.nextTick);
}

/** Lets promises settle, and React render what they changed. Returns whether the page changed. */
export async function settle(library: Library, milliseconds?: number): Promise<boolean> {
  const { body } = currentWindow().document;
  const before = body.innerHTML;
  await library.act(
    () => new Promise((resolve) => (milliseconds ? setTimeout(resolve, milliseconds) : process.nextTick(resolve))),
  );
  return body.innerHTML !== before;
}

/** Runs one test's worth of work on an empty page. */
export async function onEmptyPage<Result>(library: Library, work: () => Promise<Result>): Promise<Result> {
  const { document, localStorage, sessionStorage } = currentWindow();
  document.title = '';
  document.body.innerHTML = '';
  localStorage.clear();
  sessionStorage.clear();
  reported = undefined;
  try {
    const result = await work();
    if (reported) throw unfit(`throws in an event handler: ${reported}`);
    return result;
  } finally {
    library.cleanup();
  }
}
