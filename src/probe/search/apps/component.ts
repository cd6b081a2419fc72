// Plays one test of a component: renders it, acts on it as a user, and reports what the page shows.
import type { Deed, Stage } from '../../../domain/search/scene.js';
import { onEmptyPage, settle } from './browser.js';
import { currentWindow, type Element, type Library } from './library.js';
import { type Move, movesOn, perform, submits, type Typing, takesText } from './moves.js';
import { type Facts, Page } from './page.js';
import { unfit } from './unfit.js';

/** `move` picks one of the things that can be done on the page at that time. */
type Step = Typing & { move: number; delay?: number };

/** The search fills this in. Each part is optional, so that it can shrink the script by leaving one out. */
interface Script {
  /** Values for a form's fields, by name. The form is then submitted. */
  form?: Record<string, unknown>;
  first?: Step;
  second?: Step;
  third?: Step;
  fourth?: Step;
  /** Look at the page before its promises settle. */
  pending?: boolean;
}

/** The search writes down twenty properties of an object, so the facts come in sheets. */
const SHEET = 20;
const MOST_SHEETS = 3;
const isDetail = (key: string): boolean => /"attribute":"(class|style|data-)/.test(key);

function sheetsOf(facts: Facts, changed: readonly string[]): object[] {
  const rank = (key: string): number => (isDetail(key) ? 2 : changed.includes(key) ? 0 : 1);
  const entries = [...facts].sort(([one], [other]) => rank(one) - rank(other));
  const count = Math.min(Math.ceil(entries.length / SHEET), MOST_SHEETS);
  return Array.from({ length: count }, (_, sheet) =>
    Object.fromEntries(entries.slice(sheet * SHEET, (sheet + 1) * SHEET)),
  );
}

/** What picks each next move. It is asked only then, since every move may change the page. */
function choosersOf(script: Script, stage: Stage, start: Page): ((page: Page) => Move | undefined)[] {
  const on = (page: Page, element: Element | undefined, deed: Deed): Move | undefined => {
    const query = element && page.queryOf(element);
    return element && query && { element, deed: { ...deed, query } };
  };
  const fields = start.elements.filter(takesText);
  const filling = Object.entries(script.form ?? {}).map(([key, value]) => (page: Page) => {
    if (typeof value !== 'string' && typeof value !== 'number') throw unfit('needs text that could not be found');
    const [, position, name] = /^(\d+)_(.*)/.exec(key) ?? [];
    const named = fields.find((field) => field.getAttribute('name') === name || field.getAttribute('id') === name);
    return value === ''
      ? undefined
      : on(page, named ?? fields[Number(position)], { event: 'type', value: String(value) });
  });
  const submitting = (page: Page): Move | undefined =>
    on(page, page.elements.find(submits) ?? page.elements.findLast(({ tagName }) => tagName === 'BUTTON'), {
      event: 'click',
    });
  const steps = [script.first, script.second, script.third, script.fourth].flatMap((step) => step ?? []);
  const stepping = steps.map((step) => (page: Page) => {
    const wait: Move = { element: currentWindow().document.body, deed: { event: 'wait', value: String(step.delay) } };
    const moves = [...movesOn(page, stage, step), ...(stage.usesTimers ? [wait] : [])];
    return moves[step.move % moves.length];
  });
  return [...filling, ...(script.form ? [submitting] : []), ...stepping];
}

/** The search has no value for a React element, and gives its tag and text. */
export function withElements(props: object, create: (tag: string, props: null, text: unknown) => unknown): object {
  const made = (value: unknown): unknown => {
    const { $element, text } = Object(value);
    return typeof $element === 'string' ? create($element, null, text) : value;
  };
  return Object.fromEntries(Object.entries(props).map(([name, value]) => [name, made(value)]));
}

/** Gives a list, since the search would pass an object on to other calls: nonsense, notes, then sheets of facts. */
export function playComponent(
  library: Library,
  stage: Stage,
  render: (props: object) => void,
  props: object,
  script: Script = {},
): Promise<object> {
  return onEmptyPage(library, async () => {
    let heard = 0;
    const counted = (value: unknown): unknown =>
      typeof value === 'function'
        ? new Proxy(value, { apply: (target, self, args) => ++heard && Reflect.apply(target, self, args) })
        : value;
    render(Object.fromEntries(Object.entries(props).map(([name, value]) => [name, counted(value)])));
    const isStill = Object.keys(script).every((key) => key === 'pending');
    let late = isStill && script.pending ? false : await settle(library);
    let page = new Page(library);
    let before: Facts | undefined;
    let touched: Element | undefined;
    const deeds: string[] = [];
    const choosers = choosersOf(script, stage, page);
    for (const choose of choosers) {
      const move = choose(page);
      if (!move) continue;
      const isFilling = choosers.indexOf(choose) < Object.keys(script.form ?? {}).length;
      if (!isFilling) before = page.facts(touched);
      if (move.deed.query) touched = move.element;
      const waits = move.deed.event === 'wait';
      deeds.push(
        JSON.stringify({ ...(waits ? move.deed : perform(library, move, stage, () => heard)), ...(late && { late }) }),
      );
      const looksEarly = script.pending && !waits && !stage.likeUser && choose === choosers.at(-1);
      late = looksEarly ? false : await settle(library, waits ? Number(move.deed.value) : undefined);
      if (!isFilling || page.isStale()) page = new Page(library);
    }
    const facts = page.facts(touched);
    const keys = new Set([...facts.keys(), ...(before?.keys() ?? [])]);
    const changed = before ? [...keys].filter((key) => facts.get(key) !== before?.get(key)) : [];
    // The search avoids inputs whose result reads like this.
    const nonsense = /\bundefined\b|\bNaN\b|\[object /.exec(currentWindow().document.body.innerHTML)?.[0] ?? '';
    return [nonsense, { late, deeds, changed: changed.slice(0, 6) }, ...sheetsOf(facts, changed)];
  });
}
