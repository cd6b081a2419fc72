// The scenarios around a happy path: each mistake in a field, and sending the same thing twice.
import { type BrowserScenario, type BrowserStep, isAction, UNIQUE } from '../../domain/browser-steps.js';
import { inMarkdown } from '../../requirements/steps/words.js';
import type { Explorer } from './explorer.js';
import { type Form, formsOf, signatureOf } from './forms.js';
import { holding, pathOf } from './outcome.js';
import { type FormPage, type FormSubmission, settled, submit } from './submit.js';
import { isEmail, labelOf, mistakesIn, withMistake } from './values.js';

const MOST_MISTAKES = 10;

async function shows(explorer: Explorer, steps: readonly BrowserStep[], form: Form): Promise<boolean> {
  const player = await explorer.after(steps);
  const forms = player ? await formsOf(player, explorer.goal) : [];
  return forms.some((each) => signatureOf(each) === signatureOf(form));
}

async function pathAfter(explorer: Explorer, steps: readonly BrowserStep[]): Promise<string | undefined> {
  const player = await explorer.after(steps);
  return player && pathOf(await player.view());
}

/** The form's own address, where that shows it. Only the happy path need click its way there. */
export async function shortcutTo(explorer: Explorer, { route, form }: FormPage): Promise<BrowserStep[]> {
  const url = await pathAfter(explorer, route);
  const direct: BrowserStep[] = url && !url.includes(UNIQUE) ? [{ do: 'open', path: url }] : [];
  const onlyClicks = route.filter(isAction).every((step) => step.do === 'open' || step.do === 'click');
  return onlyClicks && route.length > 1 && direct.length > 0 && (await shows(explorer, direct, form)) ? direct : route;
}

export async function validationScenarios(
  explorer: Explorer,
  pages: readonly FormPage[],
  isAccepted: boolean,
): Promise<BrowserScenario[]> {
  const scenarios: BrowserScenario[] = [];
  const said = new Set<string>();
  // Each field's most telling mistake goes before any field's second.
  const trials = pages
    .flatMap((page) =>
      page.entries.flatMap((entry) =>
        mistakesIn(entry, page.entries).map((mistake, rank) => ({ page, entry, mistake, rank })),
      ),
    )
    .sort((a, b) => a.rank - b.rank);
  for (const { page, entry, mistake } of trials) {
    if (scenarios.length === MOST_MISTAKES || explorer.isOutOfTime) break;
    const answer = await submit(explorer, [...page.route, ...withMistake(page.entries, entry, mistake)], page.form);
    if (answer.kind === 'refused' && answer.checks.length > 0) {
      const key = JSON.stringify([isAccepted && entry.field.target, answer.checks]);
      if (!said.has(key))
        scenarios.push({ title: `Rejects ${mistake.words}`, steps: [...answer.steps, ...answer.checks] });
      said.add(key);
    }
    const [sign] = page.news;
    const isTaken = answer.kind === 'accepted' && answer.news.some(({ name }) => name === sign?.name);
    if (isTaken && mistake.rule)
      explorer.fault(
        inMarkdown(`The app accepts ${mistake.words}, though the field says that it ${mistake.rule}.`),
        answer.steps,
      );
  }
  return scenarios;
}

export async function duplicateScenario(
  explorer: Explorer,
  submission: FormSubmission,
  first: FormPage,
): Promise<BrowserScenario | undefined> {
  const { pages } = submission;
  const entries = pages.flatMap((page) => page.entries);
  const fresh = entries.filter(({ step }) => step.do === 'fill' && step.value.includes(UNIQUE));
  const key = fresh.find(({ field }) => isEmail(field)) ?? fresh[0];
  if (!key || /^(signin|search|edit|recover)$/.test(explorer.goal.intent ?? '') || explorer.isOutOfTime)
    return undefined;
  const url = (await pathAfter(explorer, first.route)) ?? '/';
  // The clicks after the last page change, such as one that opens a dialog.
  const clicks = first.route.slice(first.route.findLastIndex((step) => !isAction(step) || step.do !== 'click') + 1);
  const back: BrowserStep[] = [{ do: 'open', path: url }, ...clicks];
  const once = [...first.route, ...settled(submission).slice(pages[0]?.route.length)];
  let steps: BrowserStep[] | undefined;
  for (const way of [back, [{ do: 'forget' } as const, ...back]])
    if (!steps && (await shows(explorer, [...once, ...way], first.form))) steps = [...once, ...way];

  const label = `"${labelOf(key.field)}"`;
  for (const { entries, form } of pages) {
    const answer = steps && (await submit(explorer, [...steps, ...entries.map(({ step }) => step)], form));
    if (answer?.kind === 'refused' && answer.checks.length > 0)
      return {
        title: `Rejects a second submission with the same ${label}`,
        steps: [...answer.steps, ...answer.checks],
      };
    if (answer?.kind !== 'accepted') return undefined;
    steps = answer.steps;
    if (form !== pages.at(-1)?.form) continue;
    const name = key.step.do === 'fill' ? key.step.value : '';
    const [twice] = isEmail(key.field)
      ? []
      : await holding(answer.player, [{ expect: 'shown', target: { name }, times: 2 }]);
    if (twice) return { title: `Keeps both of two submissions with the same ${label}`, steps: [...steps, twice] };
    explorer.notes.add(
      inMarkdown(
        `The app accepts a second submission with the same ${label}. No test holds it to that, as it may be a fault.`,
      ),
    );
  }
  return undefined;
}
