import { type BrowserScenario, isAction, splitAtResult, UNIQUE } from '../../domain/browser-steps.js';
import { UserError } from '../../domain/errors.js';
import { BULLET, cleanLines, withoutEmphasis } from '../criteria.js';
import { capitalized, inMarkdown, stepWords } from './words.js';

const MOST_SCENARIOS = 50;

export interface JourneyPlan {
  title: string;
  /** Sentences, in Markdown. */
  overview: string[];
  seed?: string;
  scenarios: BrowserScenario[];
  /** Its first scenario reaches the goal. */
  hasHappyPath: boolean;
  /** What the app does wrong, and what could not be planned, in Markdown. */
  problems: string[];
  notes: string[];
}

export function planText({ title, overview, seed, scenarios, problems, notes }: JourneyPlan): string {
  const sections = scenarios.flatMap(({ title, steps }, index) => {
    const { before, expected } = splitAtResult(steps);
    return [
      `### ${index + 1}. ${inMarkdown(title)}`,
      'Steps:',
      before.map((step, at) => `${at + 1}. ${isAction(step) ? '' : 'Check that '}${stepWords(step)}`).join('\n'),
      'Expected results:',
      expected.map((check) => `- ${capitalized(stepWords(check))}`).join('\n'),
    ];
  });
  const listed = (heading: string, items: string[]): string[] =>
    items.length > 0 ? [`## ${heading}`, items.map((item) => `- ${item}`).join('\n')] : [];
  const remarks = [
    'The expected results are what the app does today.',
    ...(seed ? [`Each scenario starts where \`${seed}\` ends.`] : []),
    ...(JSON.stringify(scenarios).includes(UNIQUE) ? [`\`${UNIQUE}\` is a new value in each run.`] : []),
    'Edit this plan and ask for the journey again, and its tests follow.',
  ];
  const blocks = [
    `# ${inMarkdown(title)}`,
    '## Overview',
    overview.join('\n'),
    remarks.join('\n'),
    '## Scenarios',
    ...sections,
    ...listed('Problems found', problems),
    ...listed('Notes', notes),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** A scenario as its plan has it, not yet understood. */
export interface WrittenScenario {
  number: number;
  title: string;
  line: number;
  items: { text: string; line: number; isResult: boolean }[];
}

const HEADING = /^(#{1,6})\s*(.*?)[\s#]*$/;
const NUMBERED = /^(?:scenario\s*(?:\d+(?:\.\d+)*)?\s*[.:)–—-]|\d+(?:\.\d+)*[.:)]?(?=\s))\s*/i;
const PART = /^(?:(steps?|actions?)|expected(?: results?| outcomes?)?|results?|expect|assertions?)\s*(?::\s*(.*))?$/i;
const PROSE_SECTION = /^(?:(?:application )?overview|problems found|notes|(?:test )?scenarios|assumptions|summary)$/i;

/** The scenarios of a plan that a person may have edited: each heading with a list of steps under it. */
export function readPlan(text: string, name: string): { title: string | undefined; scenarios: WrittenScenario[] } {
  const scenarios: (WrittenScenario & { level: number; isNumbered: boolean })[] = [];
  let title: string | undefined;
  let [current, isResult, isFenced, isInList]: [WrittenScenario | undefined, boolean, boolean, boolean] = [
    undefined,
    false,
    false,
    false,
  ];
  let lastWasItem = false;
  for (const [index, raw] of cleanLines(text).entries()) {
    const [plain, line] = [withoutEmphasis(raw.trim()), index + 1];
    const [, marks, heading] = HEADING.exec(plain) ?? [];
    const bare = heading ?? plain.replace(BULLET, '');
    const part = PART.exec(bare);
    const wraps: boolean = lastWasItem && bare === plain && !part;
    lastWasItem = false;
    if (/^(```|~~~)/.test(plain)) isFenced = !isFenced;
    else if (isFenced || /^[-=*_\s]*$/.test(plain)) continue;
    else if (heading !== undefined && !part) {
      const words = heading.replace(NUMBERED, '').replace(/\\(?=\p{P}|\p{S})/gu, '');
      const isTitle = marks === '#' && title === undefined && !NUMBERED.test(heading);
      if (isTitle) title = words;
      current = isTitle || PROSE_SECTION.test(heading) ? undefined : { number: 0, title: words, line, items: [] };
      [isResult, isInList] = [false, false];
      if (current) scenarios.push({ ...current, level: marks?.length ?? 0, isNumbered: NUMBERED.test(heading) });
    } else if (current && wraps) {
      const last = current.items.at(-1);
      if (last) last.text += ` ${plain}`;
      lastWasItem = true;
    } else if (current) {
      // "- expect: …" under a step is one result, and the steps go on after it.
      if (part && !(part[2] && bare !== plain)) [isResult, isInList] = [part[1] === undefined, true];
      const words = part ? part[2] : bare !== plain || isInList ? bare : undefined;
      if (words) current.items.push({ text: words, line, isResult: part ? part[1] === undefined : isResult });
      lastWasItem = Boolean(words) && bare !== plain;
    }
  }
  // A numbered heading with no steps is a scenario to report, unless it only groups those below it.
  const found = scenarios.filter(
    ({ items, isNumbered, level }, index) =>
      items.length > 0 || (isNumbered && (scenarios[index + 1]?.level ?? 0) <= level),
  );
  if (found.length === 0 || found.length > MOST_SCENARIOS) {
    throw new UserError('BAD_PLAN', {
      cause: `${name} has ${found.length === 0 ? 'no scenario' : `more than ${MOST_SCENARIOS} scenarios`}.`,
      remedy:
        found.length === 0
          ? 'Give each scenario a heading, with its steps and expected results as lists. Or pass --replan for a new plan.'
          : 'Split the plan.',
    });
  }
  return {
    title,
    scenarios: found.map(({ title, line, items }, index) => ({ number: index + 1, title, line, items })),
  };
}
