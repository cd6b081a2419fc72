import { wordsOf } from '../../browser/tree.js';
import { type BrowserScenario, type BrowserStep, type Check, isAction } from '../../domain/browser-steps.js';
import { UserError } from '../../domain/errors.js';
import { plural } from '../../domain/words.js';
import type { JourneyPlan } from '../../requirements/steps/plan-file.js';
import { capitalized, inMarkdown, quoted } from '../../requirements/steps/words.js';
import { verifyByEmail } from './email.js';
import { type Find, findWay } from './find.js';
import type { Form } from './forms.js';
import { Goal } from './goal.js';
import { addressOf, holding, signsOfSuccess } from './outcome.js';
import { type Passage, passThrough, settled } from './submit.js';
import type { Tour } from './tour.js';
import { labelOf } from './values.js';
import { duplicateScenario, shortcutTo, validationScenarios } from './variations.js';

/** Of the checks, those that hold for another visitor with other data too. */
async function lasting(tour: Tour, { steps, checks }: Pick<Passage, 'steps' | 'checks'>): Promise<Check[]> {
  const player = await tour.after(steps, { anew: true });
  return player && player.serverErrors.length === 0 ? holding(player, checks, checks.length) : [];
}

/** To sign in with no account given, it first signs up. */
async function withAccount(
  tour: Tour,
  start: readonly BrowserStep[],
  route: readonly BrowserStep[],
  form: Form,
): Promise<Passage | undefined> {
  const { best } = await findWay(tour, new Goal('sign up'), start);
  const signedUp = best?.form && (await passThrough(tour, best.route, best.form));
  if (!signedUp || signedUp.refusal) return undefined;
  const account = settled((await verifyByEmail(tour, signedUp)) ?? signedUp);
  const passage = await passThrough(tour, [...account, { do: 'forget' }, ...route], form);
  return passage.refusal ? undefined : passage;
}

async function visitScenario(tour: Tour, { route }: Find): Promise<BrowserScenario[]> {
  const before = await (await tour.after(route.slice(0, route.findLastIndex(isAction))))?.view();
  const player = await tour.after(route);
  const checks =
    before && player ? await lasting(tour, { steps: route, checks: await signsOfSuccess(player, before) }) : [];
  return checks.length > 0 ? [{ title: capitalized(tour.goal.words), steps: [...route, ...checks] }] : [];
}

async function formScenarios(
  tour: Tour,
  start: readonly BrowserStep[],
  route: BrowserStep[],
  form: Form,
): Promise<BrowserScenario[]> {
  const { goal } = tour;
  const tried = await passThrough(tour, route, form);
  const isUnknownUser = tried.refusal !== undefined && goal.intent === 'signin';
  const passage = (isUnknownUser && (await withAccount(tour, start, route, form))) || tried;
  const [page, ...later] = tried.pages;
  const first = page && { ...page, route: await shortcutTo(tour, page) };
  const scenarios: (BrowserScenario | undefined)[] = [];
  const checks = passage.refusal ? [] : await lasting(tour, passage);
  if (checks.length > 0) {
    const title = form.fields.length > 0 ? `${capitalized(goal.words)} with valid details` : capitalized(goal.words);
    scenarios.push({ title, steps: [...passage.steps, ...checks] });
  } else {
    const why = passage.refusal ?? 'the page shows nothing that would be the same in another run';
    tour.notes.add(
      inMarkdown(`There is no happy path: ${why}. Give values in the goal, as in: with password "secret".`),
    );
  }
  const unknown =
    isUnknownUser && tried.checks.length > 0
      ? { title: 'Rejects an unknown account', steps: [...tried.steps, ...tried.checks] }
      : undefined;
  const mistakes = first ? await validationScenarios(tour, [first, ...later], !tried.refusal) : [];
  // A refusal that right values get as well shows nothing about the mistake.
  const isOwn = ({ steps }: BrowserScenario): boolean =>
    !tried.refusal || JSON.stringify(steps.at(-1)) !== JSON.stringify(tried.checks.at(-1));
  scenarios.push(unknown, ...mistakes.filter(isOwn));
  if (checks.length > 0 && first && passage === tried) {
    scenarios.push(await duplicateScenario(tour, { ...passage, checks }, first));
    const verified = goal.intent === 'signin' ? undefined : await verifyByEmail(tour, { ...passage, checks });
    const held = verified ? await lasting(tour, verified) : [];
    const title = verified?.steps.length === passage.steps.length ? 'Sends an email' : 'Verifies the email address';
    if (verified && held.length > 0) scenarios.push({ title, steps: [...verified.steps, ...held] });
  }
  return scenarios.filter((scenario) => scenario !== undefined);
}

/** Explores the running app toward the goal, and plans what it finds. */
export async function planJourney(
  tour: Tour,
  startPath: string | undefined,
  seed: string | undefined,
): Promise<JourneyPlan> {
  const { goal } = tour;
  const seeded = seed !== undefined && (await (await tour.after([]))?.view())?.url !== 'about:blank';
  const start: BrowserStep[] = seeded && startPath === undefined ? [] : [{ do: 'open', path: startPath ?? '/' }];
  const { best, seen } = await findWay(tour, goal, start);
  const plan = {
    title: capitalized(goal.words),
    seed,
    overview: [],
    scenarios: [],
    hasHappyPath: false,
    problems: [],
    notes: [],
  };
  if (!best && tour.faults.length > 0) return plan;
  if (!best) {
    throw new UserError('GOAL_NOT_FOUND', {
      cause: `Found no way to "${goal.words}" from ${start.length > 0 ? (startPath ?? '/') : 'where the seed ends'}.${seen.length > 0 ? ` It saw ${seen.slice(0, 8).join(', ')}.` : ''}`,
      remedy: "Use the app's own words, name the page with --start, or sign in first in a seed.spec.ts.",
    });
  }
  const { route, form } = best;
  const view = await (await tour.after(route))?.view();
  const missing = goal.thingsMissingIn([view?.url, view?.title, ...(view?.nodes.map(wordsOf) ?? [])].join(' '));
  if (missing.length > 0)
    tour.notes.add(
      `The page does not say ${quoted(missing.join(' '))}. Check that this is the journey that you meant.`,
    );
  const scenarios = form ? await formScenarios(tour, start, route, form) : await visitScenario(tour, best);
  const fields = form?.fields.map((field) => quoted(labelOf(field))) ?? [];
  const overview = [
    `The journey ${form ? 'goes through' : 'ends at'} ${quoted(view ? addressOf(view) : '/')}${view?.title ? `, titled ${quoted(view.title)}` : ''}.`,
    ...(fields.length > 0 ? [`Its form has ${plural(fields.length, 'field')}: ${fields.join(', ')}.`] : []),
  ];
  const problems = tour.faults.map(({ message, steps }) => `${message} Steps: ${steps.join('; ')}.`);
  const hasHappyPath = scenarios[0]?.title.startsWith(plan.title) ?? false;
  return { ...plan, overview, scenarios, hasHappyPath, problems, notes: [...tour.notes] };
}
