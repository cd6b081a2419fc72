// What a page did in answer to an action, and the checks that say so.
import { COMPLAINT, SERVER_ERROR } from '../../browser/meaning.js';
import type { Player, View } from '../../browser/player.js';
import { wordsOf } from '../../browser/tree.js';
import { type BrowserCheck, type ElementTarget, UNIQUE } from '../../domain/browser-steps.js';

const LONGEST_TEXT = 160;
const MOST_CHECKS = 3;
const PRAISE =
  /\b(thank|success|welcome|saved|created|added|sent|done|complete|updated|verified|confirmed|deleted|removed|check your (inbox|e-?mail))/i;
/** Dates, times and ids, which another run would show otherwise. */
const VOLATILE =
  /\d{1,2}:\d\d|\d{4}-\d\d|\d{1,2}[./]\d{1,2}[./]\d|\b20\d\d\b|\bago\b|\bjust now\b|\b(?=\w*\d)[\da-f]{6,}\b|#\d|\d{4,}/i;
const TELLING_ROLES = ['alert', 'status', 'heading'];

const isVolatile = (text: string): boolean => VOLATILE.test(text.replaceAll(UNIQUE, '')) || text.length > LONGEST_TEXT;

/** The texts that `after` shows and `before` did not, the most telling first. */
export function newsIn(before: View, after: View): ElementTarget[] {
  const said = ({ nodes }: View, role: string): string[] => nodes.filter((node) => node.role === role).map(wordsOf);
  const known = new Set(before.texts);
  const byRole = TELLING_ROLES.flatMap((role) =>
    said(after, role)
      .filter((name) => name !== '' && !said(before, role).includes(name))
      // A router announces the new page's title in an alert that nobody sees.
      .filter(
        (name) =>
          role === 'heading' ||
          (name !== after.title && after.texts.some((text) => text.includes(name) || name.includes(text))),
      )
      .map((name): ElementTarget => ({ name, role })),
  );
  const plain = after.texts.filter(
    (text) => /\p{L}/u.test(text) && !known.has(text) && !byRole.some(({ name }) => name === text),
  );
  return [...byRole, ...[...new Set(plain)].map((name) => ({ name }))];
}

export const pathOf = ({ url }: Pick<View, 'url'>): string => url.replace(/^\w+:\/\/[^/]*/, '');

/** The address as a check can ask for it, with `*` for each part that is an id. */
export function addressOf(view: Pick<View, 'url'>): string {
  const isId = (part: string): boolean => /^\d+$|%7Bunique|\{unique\}|^(?=.*\d)[\w-]{8,}$|^[\w-]{24,}$/.test(part);
  return pathOf(view).replace(/[^/?#&=]+/g, (part) => (isId(part) ? '*' : part));
}

export function complaintsIn(before: View, after: View): ElementTarget[] {
  const wasRefused = after.requests.some(({ method, status }) => method !== 'GET' && status >= 400);
  const news = newsIn(before, after).filter(({ name }) => !SERVER_ERROR.test(name));
  const complaints = news.filter(({ name, role }) => COMPLAINT.test(name) || (role === 'alert' && !PRAISE.test(name)));
  return complaints.length === 0 && wasRefused ? news : complaints;
}

export const soundsGood = (news: readonly ElementTarget[]): boolean =>
  news.some(({ name }) => !COMPLAINT.test(name) && (PRAISE.test(name) || name.includes(UNIQUE)));

/** Those of the checks that hold on the live page, up to `most`. */
export async function holding(
  player: Player,
  checks: readonly BrowserCheck[],
  most = MOST_CHECKS,
): Promise<BrowserCheck[]> {
  const held: BrowserCheck[] = [];
  for (const check of checks.slice(0, 4 * most))
    if (held.length < most && (await player.holds(check))) held.push(check);
  return held;
}

export const shown = (targets: readonly ElementTarget[]): BrowserCheck[] =>
  targets.filter(({ name }) => !isVolatile(name)).map((target) => ({ expect: 'shown', target }));

/** What shows that an action worked: a message, a heading, the data that was entered, the new address, or what went away. */
export async function signsOfSuccess(player: Player, before: View): Promise<BrowserCheck[]> {
  const after = await player.view();
  // A count or a number in the text depends on what earlier runs left.
  const news = newsIn(before, after).filter(({ name }) => !SERVER_ERROR.test(name) && !/\d/.test(name));
  const hasMoved = after.url !== before.url;
  // On another page, all is gone.
  const gone = hasMoved ? [] : steadyTextsGone(before, after);
  const ownGone = gone.filter((text) => text.includes(UNIQUE)).slice(0, 1);

  let checks = await holding(player, [...shown(mostTelling(news)), ...ownGone.map(isGone)]);
  if (checks.length === 0) checks = await holding(player, [...shown(news), ...gone.map(isGone)], 1);
  if (hasMoved) checks.push(...(await holding(player, [{ expect: 'address', path: addressOf(after) }])));
  return checks;
}

const isGone = (name: string): BrowserCheck => ({ expect: 'gone', target: { name } });

function steadyTextsGone(before: View, after: View): string[] {
  return before.texts.filter((text) => !after.texts.includes(text) && !isVolatile(text) && !/\d/.test(text));
}

/** The first of each telling role, the first with the entered data, and the first that sounds like success. */
function mostTelling(news: readonly ElementTarget[]): ElementTarget[] {
  const firsts = [
    ...TELLING_ROLES.map((role) => news.find((target) => target.role === role)),
    news.find(({ name }) => name.includes(UNIQUE)),
    news.find(({ name }) => PRAISE.test(name)),
  ];
  return [...new Set(firsts)].filter((target) => target !== undefined);
}
