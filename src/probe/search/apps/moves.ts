// What a user can do on a page, and doing it.
import type { Deed, Stage } from '../../../domain/search/scene.js';
import { currentWindow, type Element, type Library } from './library.js';
import type { Page } from './page.js';

export interface Move {
  element: Element;
  deed: Deed;
}

/** Values to type, of which the field's type picks one. */
export interface Typing {
  text?: unknown;
  email?: unknown;
  quantity?: unknown;
}

const HANDLERS = {
  onDoubleClick: 'doubleClick',
  onFocus: 'focus',
  onBlur: 'blur',
  onMouseEnter: 'mouseEnter',
  onMouseOver: 'mouseEnter',
  onMouseLeave: 'mouseLeave',
  onMouseOut: 'mouseLeave',
} as const;

/** React keeps an element's props on it, which tells what it listens for. */
function propsOf(element: Element): Record<string, unknown> {
  const key = Object.keys(element).find((name) => /^__react(Props|EventHandlers)\$/.test(name));
  return key ? Reflect.get(element, key) : {};
}

export const takesText = ({ tagName, type = '' }: Element): boolean =>
  tagName === 'TEXTAREA' ||
  (tagName === 'INPUT' && !/^(checkbox|radio|submit|button|reset|file|hidden|image)$/.test(type));
export const submits = (element: Element): boolean => element.type === 'submit' && !!element.form;

function textFor({ type = '' }: Element, typing: Typing): string {
  if (/^(number|range)$/.test(type)) return String(typing.quantity ?? 3);
  return type === 'date' ? '2024-01-15' : String((type === 'email' ? typing.email : typing.text) ?? 'apple');
}

function deedsOn(element: Element, stage: Stage, typing: Typing): Deed[] {
  const props = propsOf(element);
  const deeds: Deed[] = [];
  if (takesText(element)) deeds.push({ event: 'type', value: textFor(element, typing) });
  else if (element.tagName === 'SELECT') {
    const others = [...(element.options ?? [])].filter(({ value }) => value !== element.value);
    deeds.push(...others.slice(0, 4).map(({ value }): Deed => ({ event: 'select', value })));
  } else if (props.onClick || submits(element) || /^(checkbox|radio|reset)$/.test(element.type ?? ''))
    deeds.push({ event: 'click' });
  if (props.onSubmit && ![...element.querySelectorAll('button, input')].some(submits)) deeds.push({ event: 'submit' });
  if (props.onKeyDown) deeds.push(...stage.keys.map((value): Deed => ({ event: 'keyDown', value })));
  for (const [handler, event] of Object.entries(HANDLERS)) if (props[handler]) deeds.push({ event });
  return deeds;
}

/** `fireEvent` reaches a disabled field, and no user does. A disabled button may be clicked, to show that nothing happens. */
function isPossible({ element, deed: { event } }: Move): boolean {
  return !element.disabled || event.startsWith('mouse') || (event === 'click' && element.tagName === 'BUTTON');
}

export function movesOn(page: Page, stage: Stage, typing: Typing): Move[] {
  const moves = page.elements.flatMap((owner) => {
    const deeds = deedsOn(owner, stage, typing);
    // An event on something inside reaches a wrapper that no query finds.
    const element =
      deeds.length > 0 ? [owner, ...owner.querySelectorAll('*')].find((each) => page.queryOf(each)) : undefined;
    return element ? deeds.map((deed) => ({ element, deed: { ...deed, query: page.queryOf(element) } })) : [];
  });
  const { body } = currentWindow().document;
  const keys = stage.hearsPage ? stage.keys : [];
  return [
    ...moves.filter(isPossible),
    ...keys.map((value): Move => ({ element: body, deed: { event: 'keyDown', value } })),
  ];
}

/** `heard` counts the calls of the component's listeners. Returns the deed as the test must repeat it. */
export function perform(library: Library, { element, deed }: Move, { likeUser }: Stage, heard: () => number): Deed {
  const fire = (event: string, init?: object): unknown => library.fireEvent[event]?.(element, init);
  const { event, value = '' } = deed;
  const replaces = event === 'type' && !!element.value;
  if (likeUser && /^(click|type|select)$/.test(event) && !element.disabled) {
    fire('mouseEnter');
    fire('mouseDown');
    library.act(() => element.focus());
  }
  if (event === 'type' && likeUser && /^(text|textarea|email|password|search|tel|url)$/.test(element.type ?? '')) {
    if (replaces) fire('change', { target: { value: '' } });
    // Each character costs a render, which matters only to a listener that counts them.
    const [before, [first, ...rest]] = [heard(), value];
    if (first) fire('change', { target: { value: first } });
    for (const text of heard() > before ? rest : [rest.join('')])
      if (text) fire('change', { target: { value: element.value + text } });
  } else if (event === 'type' || event === 'select') fire('change', { target: { value } });
  else fire(event, event === 'keyDown' ? { key: value } : undefined);
  return replaces ? { ...deed, replaces } : deed;
}
