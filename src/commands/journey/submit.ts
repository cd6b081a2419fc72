import { LEAKED_VALUE } from '../../browser/meaning.js';
import type { Player, View } from '../../browser/player.js';
import type { BrowserStep, Check, Target } from '../../domain/browser-steps.js';
import { inMarkdown } from '../../requirements/steps/words.js';
import { type Form, formsOf, signatureOf } from './forms.js';
import { complaintsIn, holding, newsIn, shown, signsOfSuccess, soundsGood } from './outcome.js';
import type { Tour } from './tour.js';
import { type Entry, entriesFor, FILLINGS } from './values.js';

const MOST_PAGES = 5;
const PLAIN_REFUSAL = /\b(error|invalid|incorrect|wrong|required|failed|already|taken|too \w+|at least|valid)\b/i;
const GOES_ON = /\b(next|continue|proceed)\b/i;

/** What came of sending a form. */
export type Answer =
  | { kind: 'accepted'; steps: BrowserStep[]; news: Target[]; player: Player; before: View }
  | { kind: 'refused'; steps: BrowserStep[]; checks: Check[]; words: string }
  /** A server error, a step that failed, or no sign either way. */
  | { kind: 'unclear'; words: string };

async function stoppedByBrowser(player: Player, form: Form, tour: Tour): Promise<Check[]> {
  const same = (await formsOf(player, tour.goal)).find((each) => signatureOf(each) === signatureOf(form));
  const field = same?.fields.find(({ facts }) => facts.invalid && facts.focused);
  return field ? holding(player, [{ expect: 'state', target: field.target, state: 'rejected' }]) : [];
}

/** Plays `filled`, sends the form, and reads the answer. */
export async function submit(tour: Tour, filled: readonly BrowserStep[], form: Form): Promise<Answer> {
  let player = await tour.after(filled);
  if (!player) return { kind: 'unclear', words: 'its fields could not be filled in' };
  const isBlocked: Check[] =
    form.submit.do === 'click' ? [{ expect: 'state', target: form.submit.target, state: 'disabled' }] : [];
  const before = await player.view();
  if (
    before.nodes.some(({ role, name, flags }) => role === 'button' && name === form.name && flags.includes('disabled'))
  ) {
    const checks = await holding(player, isBlocked);
    return { kind: 'refused', steps: [...filled], checks, words: 'its button stays disabled' };
  }
  let steps = [...filled, form.submit];
  const errors = player.serverErrors.length;
  player = await tour.after(steps);
  const question = (await player?.view())?.dialogs[0];
  if (question !== undefined && !tour.goal.forbids(question)) {
    steps = [...filled, { do: 'accept-dialog' }, form.submit];
    player = await tour.after(steps);
  }
  if (!player) return { kind: 'unclear', words: 'it could not be sent' };
  if (player.serverErrors.length > errors) return { kind: 'unclear', words: `${player.serverErrors.at(-1)}` };

  const after = await player.view();
  const [news, complaints] = [newsIn(before, after), complaintsIn(before, after)];
  const signatures = form.fields.length > 0 ? (await formsOf(player, tour.goal)).map(signatureOf) : [];
  const remains = signatures.includes(signatureOf(form));
  const hasGrown = !remains && signatures.some((signature) => signature.startsWith(`${signatureOf(form)}|`));
  if (hasGrown && after.requests.length === 0 && !GOES_ON.test(form.name) && !soundsGood(news))
    return { kind: 'unclear', words: `"${form.name}" only adds fields to the form` };
  const writes = after.requests.filter(({ method }) => method !== 'GET');
  const isRejected = writes.some(({ status }) => status >= 400);
  const leaked = complaints.find(({ name }) => LEAKED_VALUE.test(name));
  if (leaked) {
    tour.fault(
      `The app refuses the form with the message "${inMarkdown(leaked.name)}", which explains nothing.`,
      steps,
    );
    return { kind: 'unclear', words: `it says "${leaked.name}"` };
  }
  const isProminent = complaints.some(({ role, name }) => role && PLAIN_REFUSAL.test(name)) && after.url === before.url;
  if (complaints.length > 0 && (isRejected || (remains && !soundsGood(news.filter(({ role }) => role))) || isProminent))
    return {
      kind: 'refused',
      steps,
      checks: await holding(player, shown(complaints), 1),
      words: `it says "${complaints[0]?.name}"`,
    };
  const native = remains && after.requests.length === 0 ? await stoppedByBrowser(player, form, tour) : [];
  if (native.length > 0 && !soundsGood(news))
    return { kind: 'refused', steps, checks: native, words: 'the browser rejects a field' };
  const hasChanged =
    news.length > 0 || after.url !== before.url || before.texts.some((text) => !after.texts.includes(text));
  if (isRejected || (remains && !hasChanged)) return { kind: 'unclear', words: 'the page shows no answer' };
  return { kind: 'accepted', steps, news, player, before };
}

/** One page of a form, as it was filled in and accepted. */
export interface Page {
  /** The steps up to it. */
  route: BrowserStep[];
  form: Form;
  entries: Entry[];
  news: Target[];
}

export interface Passage {
  pages: Page[];
  /** With the last page sent, and without `checks`. */
  steps: BrowserStep[];
  checks: Check[];
  /** Why the app did not accept it, if it did not. */
  refusal?: string;
}

/** Fills in a form rightly and sends it, through all of its pages. */
export async function passThrough(
  tour: Tour,
  route: readonly BrowserStep[],
  form: Form,
  earlier: Page[] = [],
): Promise<Passage> {
  const tried = new Set<string>();
  let refusal: Passage | undefined;
  for (const filling of FILLINGS) {
    const entries = entriesFor(form, tour.goal, filling);
    const fills = entries.map(({ step }) => step);
    if (tried.has(JSON.stringify(fills)) || (refusal && fills.length === 0)) continue;
    tried.add(JSON.stringify(fills));
    const answer = await submit(tour, [...route, ...fills], form);
    const pages = [
      ...earlier,
      { route: [...route], form, entries, news: answer.kind === 'accepted' ? answer.news : [] },
    ];
    if (answer.kind !== 'accepted') {
      refusal ??= {
        pages,
        steps: [],
        checks: [],
        ...(answer.kind === 'refused' && { steps: answer.steps, checks: answer.checks }),
        refusal: answer.words,
      };
      continue;
    }
    const { steps, player, before } = answer;
    const checks = await signsOfSuccess(player, before);
    const isNew = (other: Form): boolean => pages.every((page) => signatureOf(page.form) !== signatureOf(other));
    const next =
      GOES_ON.test(form.name) && pages.length < MOST_PAGES ? (await formsOf(player, tour.goal)).find(isNew) : undefined;
    const asksForCode = next?.fields.some(({ node }) => /\bcode\b/i.test(node.name) && next.fields.length === 1);
    return next && !asksForCode
      ? passThrough(tour, [...steps, ...checks.slice(0, 1)], next, pages)
      : { pages, steps, checks };
  }
  return refusal ?? { pages: earlier, steps: [], checks: [], refusal: 'it has nothing to fill in' };
}

/** The steps with one check, after which the app has surely answered. */
export const settled = ({ steps, checks }: Pick<Passage, 'steps' | 'checks'>): BrowserStep[] => [
  ...steps,
  ...checks.slice(0, 1),
];
