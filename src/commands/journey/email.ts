import { z } from 'zod';
import { isLoopback } from '../../browser/app.js';
import { meaningOf } from '../../browser/meaning.js';
import type { BrowserStep, Check } from '../../domain/browser-steps.js';
import { inMarkdown } from '../../requirements/steps/words.js';
import { controlsOf, formsOf } from './forms.js';
import { addressOf, complaintsIn, shown, signsOfSuccess } from './outcome.js';
import { type Passage, settled } from './submit.js';
import type { Tour } from './tour.js';
import { isEmail } from './values.js';

const MAIL_MILLISECONDS = 4000;
const ASKS_TO_CHECK = /\b(check|verify|confirm) your (e-?mail|inbox)|\bsent (you )?(an? )?(\w+ )?(e-?mail|link|code)/i;
const emailSchema = z.object({ subject: z.string(), text: z.string() });

/** The start of the path of the link that the email is about. */
function linkPathIn(text: string, tour: Tour): string | undefined {
  const links = (text.match(/https?:\/\/[^\s"'<>)\]]+/g) ?? [])
    .filter(isLoopback)
    .map((link) => addressOf({ url: link.replace(/[.,]$/, '') }))
    .filter((path) => !tour.goal.forbids(path.replace(/reset/i, '')) && !/\.(png|gif|jpe?g|svg|css)$/.test(path));
  const link =
    links.find((path) => /verif|confirm|activat|token|magic/i.test(path)) ?? links.find((path) => path.includes('*'));
  return link?.replace(/[?*].*/, '');
}

/** Goes on from an accepted form through the email that it sends, by its link or its code. */
export async function verifyByEmail(
  tour: Tour,
  passage: Passage,
): Promise<Pick<Passage, 'steps' | 'checks'> | undefined> {
  const entered = passage.pages.flatMap(({ entries }) => entries).find(({ field }) => isEmail(field))?.step;
  const sent = settled(passage);
  let player = entered?.do === 'fill' ? await tour.after(sent) : undefined;
  if (!player || entered?.do !== 'fill') return undefined;
  const [to, waiting] = [entered.value, await player.view()];
  const isPromised = waiting.texts.some((text) => ASKS_TO_CHECK.test(text));
  if (!tour.mailbox) {
    if (isPromised)
      tour.notes.add('The app says that it sends an email. Name a `mailCatcher` in the settings to follow it.');
    return undefined;
  }
  const email = await player.live.evaluate(`emailTo(${await player.expression(to)})`, emailSchema, MAIL_MILLISECONDS);
  if (!email) {
    if (isPromised) tour.fault(`The app says that it sends an email, and none reaches ${tour.mailbox.kind}.`, sent);
    return undefined;
  }
  const subject = player.generalized(email.subject);
  const arrives: Check = {
    expect: 'email',
    to,
    ...(shown([{ name: subject }]).length > 0 && !/\d/.test(subject) && { subject }),
  };
  const path = linkPathIn(email.text, tour);
  const form = (await formsOf(player, tour.goal)).find(
    ({ fields }) => fields.length === 1 && /\bcode\b|\bOTP\b|\bPIN\b/i.test(fields[0]?.node.name ?? ''),
  );
  const target = form?.fields[0]?.target;
  const follow: BrowserStep[] =
    form && target
      ? [{ do: 'fill-email-code', to, target }, form.submit]
      : path
        ? [{ do: 'open-email-link', to, path }]
        : [];
  if (follow.length === 0) return { steps: passage.steps, checks: [...passage.checks.slice(0, 1), arrives] };

  const steps = [...sent, arrives, ...follow];
  player = await tour.after(steps);
  if (!player || player.serverErrors.length > 0) return undefined;
  let before = waiting;
  // Some apps ask for a click too, so that a mail scanner's visit verifies nothing.
  const button = form
    ? undefined
    : controlsOf(await player.view()).find(
        ({ node }) => node.role === 'button' && meaningOf(node.name)[0] === 'verify' && !tour.goal.forbids(node.name),
      );
  if (button) {
    before = await player.view();
    steps.push({ do: 'click', target: button.target });
    player = await tour.after(steps);
    if (!player || player.serverErrors.length > 0) return undefined;
  }
  const complaint = complaintsIn(before, await player.view()).find(({ role }) => role !== undefined);
  if (complaint) tour.fault(`The app refuses what its own email gives: "${inMarkdown(complaint.name)}".`, steps);
  // The address holds the token, and shows no more than that the link was opened.
  const checks = complaint
    ? []
    : (await signsOfSuccess(player, before)).filter(
        (check) => !('path' in check && path && check.path?.startsWith(path)),
      );
  return checks.length > 0 ? { steps, checks } : undefined;
}
