import { posix } from 'node:path';
import { type App, openApp } from '../../browser/app.js';
import { Live } from '../../browser/live.js';
import { findMailbox } from '../../browser/mail.js';
import { styleOf } from '../../browser/spec-file.js';
import type { Outcome } from '../../domain/report.js';
import type { Finding } from '../../domain/reports/verification.js';
import { freeName, nameOf, planPath, specPath } from '../../proposal/acceptance/browser-files.js';
import { readChecklists } from '../../proposal/acceptance/checklist.js';
import { certify } from '../../proposal/loop.js';
import { planText, readPlan } from '../../requirements/steps/plan-file.js';
import { makeFinding, ranked } from '../../verifier/finding.js';
import type { JobContext } from '../../workspace/job-context.js';
import { readNamedFile } from '../../workspace/named-file.js';
import { type AppFault, Explorer } from './explorer.js';
import { journeyGates } from './gates.js';
import { JourneyGoal } from './goal.js';
import { offerJourney } from './offer.js';
import { planJourney } from './planner.js';
import type { JourneyRequest } from './request.js';
import { headingFor, JourneyTests } from './write-tests.js';

const EXPLORING_SECONDS = 180;
const PLAN_FILE = { code: 'BAD_PLAN', wanted: 'a plan in Markdown, or a goal such as "sign up"', kibibytes: 256 };

/** The plan that the goal names or has, and its text unless it is still to be made. */
async function planOf(
  { goal, replan }: JourneyRequest,
  app: App,
): Promise<{ path: string; text?: string; words: string }> {
  const { context } = app;
  if (/\.(md|markdown)$/i.test(goal)) {
    const [text, path] = [await readNamedFile(context, goal, PLAN_FILE), context.pathOf(goal)];
    return replan ? { path, words: readPlan(text, path).title ?? posix.parse(path).name } : { path, text, words: goal };
  }
  const { words } = new JourneyGoal(goal);
  const isChecklist = (await readChecklists(context)).texts.has(planPath(app, nameOf(words)));
  const path = planPath(app, nameOf(words) + (isChecklist ? '-journey' : ''));
  if (replan || !context.head.files.has(path)) return { path, words: goal };
  const from = context.job.head === undefined ? posix.join(context.repository.root, path) : path;
  return { path, text: await readNamedFile(context, from, PLAN_FILE), words: goal };
}

/** The test file that an earlier run wrote for this plan, or else a new one. */
async function fileFor(app: App, folder: string, plan: string): Promise<string> {
  const { repository, head } = app.context;
  const { name } = posix.parse(plan);
  const own = await repository.readTexts(
    head,
    app.testFiles.filter((file) => file.includes(nameOf(name)) && head.files.has(file)),
  );
  const earlier = [...own].find(([, text]) => text.includes(headingFor(plan)))?.[0];
  return (
    earlier ??
    specPath(
      app,
      folder,
      freeName(app.context, name, (each) => [specPath(app, folder, each)]),
    )
  );
}

function findingOf({ message, steps }: AppFault, file: string, text = ''): Finding {
  const line = text.split('\n').findIndex((each) => each.includes(message)) + 1 || 1;
  const reproduce = steps.map((step, index) => `${index + 1}. ${step}`).join('\n');
  return makeFinding(
    { kind: 'requirement-mismatch', file, line, message: message.replace(/\\(.)/g, '$1'), reproduce },
    [message],
  );
}

/** The Planner writes a plan unless there is one, the Generator its tests, and what the Verifier and the gates pass is proposed. */
export async function runJourney(request: JourneyRequest, context: JobContext): Promise<Outcome> {
  const app = await openApp(context);
  const { path, text: given, words } = await planOf(request, app);
  if (given !== undefined) readPlan(given, path);
  const { folder, ...style } = await styleOf(app, { seeded: true });
  context.emit({ step: 'Starting the app' });
  const live = await Live.open(app, folder, style.opening);
  const { mailCatcher } = context.settings;
  const mailbox = mailCatcher === undefined ? undefined : await findMailbox(live, mailCatcher);

  const explored = given === undefined;
  const explorer = new Explorer(
    live,
    new JourneyGoal(words),
    mailbox,
    Date.now() + (request.budget ?? EXPLORING_SECONDS) * 1000,
  );
  if (explored) context.emit({ step: 'Exploring the app' });
  else context.note(`The tests follow ${path} as it stands. With --replan, the app is explored again.`);
  const planned = explored ? await planJourney(explorer, request.start, app.seed) : undefined;
  for (const note of explorer.notes) context.note(note.replace(/\\(.)/g, '$1'));
  const text = given ?? (planned ? planText(planned) : '');
  const { title = words, scenarios } = planned?.scenarios.length === 0 ? { scenarios: [] } : readPlan(text, path);

  const tests = new JourneyTests(app, { path, text, title }, { ...style, mailbox });
  for (const scenario of scenarios) {
    context.emit({
      step: 'Writing and verifying the tests',
      detail: scenario.title,
      done: scenario.number - 1,
      total: scenarios.length,
    });
    await tests.write(live, scenario);
  }
  await live.close();
  const drafter = tests.drafterFor(await fileFor(app, folder, path));
  const certified = await certify(context, { drafter, gates: journeyGates(app) });
  const kept = certified?.trial.draft.tests ?? [];
  const rows = scenarios.map((scenario) => ({
    number: scenario.number,
    title: scenario.title,
    proposed: tests.isKept(scenario, kept),
  }));
  const faults = explorer.faults.map((fault) =>
    certified ? findingOf(fault, path, text) : findingOf(fault, app.config),
  );
  const outcome = {
    journey: { plan: path, explored, scenarios: rows },
    findings: ranked([...faults, ...tests.findings]),
    ...tests.ledger.report(kept.map(({ candidate }) => candidate)),
  };
  if (!certified) return { outcome: 'fail', ...outcome };

  const gaps = { scenarios: scenarios.length, hasHappyPath: planned?.hasHappyPath ?? true };
  const withheld = rows.flatMap(({ title, proposed }) => (proposed ? [] : title));
  return {
    ...outcome,
    ...(await offerJourney(app, { path, title, text: explored ? text : undefined, withheld, ...gaps }, certified)),
  };
}
