import { meaningOf } from '../../browser/meaning.js';
import type { View } from '../../browser/player.js';
import { type BrowserStep, UNIQUE } from '../../domain/browser-steps.js';
import { verifyByEmail } from './email.js';
import { type Control, controlsOf, type Form, formsOf, signatureOf } from './forms.js';
import type { Goal } from './goal.js';
import { addressOf, pathOf } from './outcome.js';
import { passThrough, settled } from './submit.js';
import type { Tour } from './tour.js';

const MOST_PAGES = 24;
const MOST_CLICKS = 4;
const GOOD_ENOUGH = 0.7;
/** Buttons that only show something. Any other is pressed only if the goal names it. */
const ONLY_OPENS = /\b(menu|navigation|more|account|profile|settings|new|add|open|show|details)\b/i;

/** Where the goal can be reached. Without a form, being there is the goal. */
export interface Find {
  route: BrowserStep[];
  form: Form | undefined;
  fit: number;
}

interface Lead {
  promise: number;
  depth: number;
  /** The name of what is pressed last. */
  via: string;
  walk(): Promise<BrowserStep[] | undefined>;
}

const headingsOf = ({ nodes }: View): string[] =>
  nodes.filter(({ role }) => role === 'heading').map(({ name }) => name);

function mayPress({ node: { role, name, url, flags } }: Control, view: View, goal: Goal): boolean {
  if (name === '' || flags.includes('disabled') || goal.forbids(name)) return false;
  if (role !== 'link') return role === 'tab' || goal.fit(name) > 0 || ONLY_OPENS.test(name);
  if (url === undefined || /^(#|javascript:.*)?$/.test(url)) return goal.fit(name) > 0;
  const to = URL.canParse(url, view.url) ? new URL(url, view.url) : undefined;
  return (
    to?.origin === new URL(view.url).origin &&
    !goal.forbids(to.pathname + to.search) &&
    !/\.(?!html?$|php$)\w{2,4}$/.test(to.pathname)
  );
}

/** Looks through the app, the most promising link first, for the form or control that does what `goal` says. */
export async function findWay(
  tour: Tour,
  goal: Goal,
  start: readonly BrowserStep[],
): Promise<{ best?: Find; seen: string[] }> {
  const leads: Lead[] = [{ promise: 1, depth: 0, via: '', walk: async () => [...start] }];
  const [known, seen] = [new Set<string>(), new Set<string>()];
  const isNew = (key: string): boolean => !known.has(key) && Boolean(known.add(key));
  let best: Find | undefined;
  const consider = (find: Find): void => {
    if (find.fit > (best?.fit ?? 0)) best = find;
  };

  for (let pages = 0; pages < MOST_PAGES && (pages === 0 || !tour.isOutOfTime); pages++) {
    const lead = leads.sort((a, b) => b.promise - a.promise || a.depth - b.depth).shift();
    if (!lead || (best && (best.fit >= GOOD_ENOUGH || (lead.promise <= 0 && lead.depth > 1)))) break;
    const walked = await lead.walk();
    const player = walked && (await tour.after(walked));
    if (!walked || !player || (lead.depth > 0 && player.serverErrors.length > 0)) continue;
    const view = await player.view();
    const controls = controlsOf(view);
    if (!URL.canParse(view.url) || !isNew(`${view.url} ${controls.map(({ node }) => node.name)}`)) continue;
    known.add(view.url);
    // On a page that renders itself, the next step must not find the last page's fields.
    const last = walked.at(-1);
    const hasMoved = last && 'do' in last && last.do === 'click' && isNew(`at ${view.url}`);
    known.add(`at ${view.url}`);
    const route: BrowserStep[] = hasMoved ? [...walked, { expect: 'address', path: addressOf(view) }] : walked;
    const around = [lead.via, view.title, pathOf(view), ...headingsOf(view).slice(0, 3)].join(' . ');
    const forms = await formsOf(player, goal);
    for (const form of forms) {
      const fieldNames = form.fields.map(({ node }) => node.name).join(' . ');
      const fit = goal.fitOfDeed(form.name, `${around} . ${fieldNames}`);
      seen.add(`a form${form.name && ` "${form.name}"`} at ${pathOf(view)}`);
      const isOwn = JSON.stringify(route).includes(UNIQUE);
      consider({ route, form, fit: fit && fit + (isOwn && goal.intent === 'edit' ? 0.05 : 0) });
      // An account may open the way, and a thing must exist before it can be changed.
      const opensWay =
        meaningOf(form.name).includes('signup') ||
        (goal.intent !== 'create' && goal.fit(`${around} ${fieldNames}`) > 0);
      if (fit > 0 || !opensWay || goal.intent === 'signin' || !isNew(signatureOf(form))) continue;
      const walk = async (): Promise<BrowserStep[] | undefined> => {
        const passage = await passThrough(tour, route, form);
        return passage.refusal ? undefined : settled((await verifyByEmail(tour, passage)) ?? passage);
      };
      leads.push({ promise: 0, depth: lead.depth + 1, via: '', walk });
    }
    const isThere = !goal.intent && lead.via !== '';
    if (isThere && goal.fit(around) === 1) consider({ route: walked, form: undefined, fit: GOOD_ENOUGH - 0.1 });

    for (const control of controls.filter(
      (each) => !forms.some(({ name }) => name === each.node.name && each.node.role === 'button'),
    )) {
      const { role, name, url, row } = control.node;
      if (!/^(link|button|tab|menuitem)$/.test(role) || !mayPress(control, view, goal)) continue;
      // What the visit made itself is there in every run, and is the only thing that it should change.
      const beside = name.includes(UNIQUE) ? undefined : row?.find((text) => text.includes(UNIQUE));
      const ownBonus = beside !== undefined || name.includes(UNIQUE) ? 0.05 : 0;
      const click = { do: 'click', target: beside === undefined ? control.target : { name, role, beside } } as const;
      const promise = goal.fit(`${name} ${url ?? ''}`);
      // A lone button may be the whole deed, unless it turns out to open a form.
      const isDeed = role === 'button' || goal.intent === 'signout';
      const fit = isDeed && goal.fit(name) > 0 ? goal.fitOfDeed(name, around) : 0;
      consider({ route, form: { fields: [], submit: click, name }, fit: fit && fit / 2 + ownBonus });
      const address =
        url && !/^(#|javascript:.*)$/.test(url) ? new URL(url, view.url).href : `${role} ${name} ${beside}`;
      if (lead.depth >= MOST_CLICKS || !isNew(address)) continue;
      if (url && promise > 0) seen.add(`a link "${name}"`);
      leads.push({
        promise: promise + ownBonus - lead.depth / 100 + (url ? 0 : -0.005),
        depth: lead.depth + 1,
        via: name,
        walk: async () => [...route, click],
      });
    }
  }
  return { best, seen: [...seen] };
}
