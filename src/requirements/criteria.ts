import stripBom from 'strip-bom';
import { UserError } from '../domain/errors.js';
import type { ScenarioStep } from './sentences.js';
import { MOST_STEP_ROWS, tableWords } from './step-table.js';

const MAX_CRITERIA_CHARACTERS = 1_000_000;

/** One acceptance criterion: a list item, a table row, or a Gherkin scenario with its placeholders filled in. */
export interface Criterion {
  /** The item's words, or the scenario's steps on one line. */
  text: string;
  line: number;
  /** The scenario's name. */
  title?: string;
  /** Empty for a plain sentence. */
  steps: ScenarioStep[];
  /** It is a scenario, or stands under a heading such as "Acceptance criteria". */
  declared: boolean;
}

const HEADING = /^(?:(#{1,6})\s*(?!\d+\b)(.+?)[\s#]*|(?:\*\*|__)([^*_]+)(?:\*\*|__):?|([A-Za-z][\w ]{0,40}):)$/;
const CRITERIA_HEADING =
  /acceptance|criteri|requirements?\b|definition of done|done when|expected (?:behaviou?r|results?)|^ACs?\b/i;
export const BULLET =
  /^(?:[-*+•◦–]\s+|[-*+](?=\[|`)|\d+[.)]\s+|AC\s?\d+[.:)]\s*|(?=\[[ xX]?\]\s))(?:\[[ xX]?\](?!\()\s*)?/;
const SCENARIO =
  /^(Feature|Rule|Background|Scenario(?: Outline| Template)?|Examples?|Scenarios)(?:\s+\d+)?\s*:\s*(.*)$/i;
const STEP = /^(given|when|then|and|but)\b[:,]?\s+(.+)$/i;
const STEP_BREAK = /(?<=[,;.]?)\s+(?=(?:when|then)\s)(?=(?:[^`"]*[`"][^`"]*[`"])*[^`"]*$)/i;

interface LooseScenario {
  title?: string;
  line: number;
  steps: ScenarioStep[];
  /** The header of its Examples table, then the rows. */
  table?: { cells: string[]; line: number }[];
}

export function cleanLines(text: string): string[] {
  return stripBom(text)
    .replace(/\r\n?/g, '\n')
    .replace(/<!--[\s\S]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, ''))
    .replace(/[\u00A0\u202F]/g, ' ')
    .replace(/\u200B/g, '')
    .split('\n')
    .map((line) => line.replace(/^(?:\s*>)+ ?/, '').trimEnd());
}

export const withoutEmphasis = (text: string): string =>
  text.replace(/`[^`]*`|\*\*(?=\S)|(?<=\S)\*\*/g, (found) => (found === '**' ? '' : found));
const cellsOf = (row: string): string[] =>
  row
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replaceAll('\\|', '|').trim());

function addSteps(steps: ScenarioStep[], line: string): void {
  for (const part of line.length > 2000 ? [line] : line.split(STEP_BREAK)) {
    const [, word = '', text = ''] = STEP.exec(part.replace(/[,;]$/, '')) ?? [];
    const keyword = (['given', 'when', 'then'] as const).find((each) => each === word.toLowerCase());
    steps.push({ keyword: keyword ?? steps.at(-1)?.keyword ?? 'given', text });
  }
}

function criteriaOfScenario(
  { title, line, steps, table }: LooseScenario,
  background: readonly ScenarioStep[],
): Criterion[] {
  const [header, ...rows] = table ?? [];
  return (rows.length > 0 ? rows : [{ cells: [], line }]).map((row) => {
    const fill = (text: string): string =>
      text.replace(/<([^<>]+)>/g, (whole, name: string) => row.cells[header?.cells.indexOf(name) ?? -1] ?? whole);
    const filled = [...background, ...steps].map((step) => ({ ...step, text: fill(step.text) }));
    const words = filled
      .map(({ keyword, text }, index) => `${filled[index - 1]?.keyword === keyword ? 'and' : keyword} ${text}`)
      .join(', ');
    const text = words.charAt(0).toUpperCase() + words.slice(1) || (title ?? '');
    return { text, line: row.line, ...(title && { title: fill(title) }), steps: filled, declared: true };
  });
}

class CriteriaReader {
  readonly criteria: Criterion[] = [];
  /** The feature's steps, and then those of the rule that the reader is under, if any. */
  #backgrounds: ScenarioStep[][] = [[]];
  #scenario: LooseScenario | undefined;
  #inBackground = false;
  #stepTable: { step: ScenarioStep; words: string; rows: string[][] } | undefined;
  /** The level of the criteria heading that the reader is under. */
  #sectionLevel: number | undefined;
  #openItem: Criterion | undefined;

  read(raw: string, line: number, next: string): void {
    const text = withoutEmphasis(raw.trim());
    const bare = text.replace(BULLET, '');
    const openItem = this.#openItem;
    this.#openItem = undefined;
    if (text === '' || /^(?:[-=*_|:\s]{3,}|@[\w@\s-]+)$/.test(text)) return;
    if (this.#readGherkin(bare.replace(/^#+\s*(?=scenario|background|examples:)/i, ''), line)) return;
    // In a feature file, `#` opens a comment.
    if (this.#scenario && text.startsWith('#') && STEP.test(next.trim()) && /^\s/.test(raw)) return;
    this.endScenario();
    const heading = /^[-=]{3,}$/.test(next.trim()) && bare === text ? ['', '##', text] : HEADING.exec(raw.trim());
    if (heading) this.#enter(heading[1]?.length ?? 7, heading[2] ?? heading[3] ?? heading[4] ?? '');
    else if (text.startsWith('|')) {
      if (!/^[-|:\s]+$/.test(next || '.')) this.#add(cellsOf(text).join(' → '), line);
    } else if (bare !== text) this.#openItem = this.#add(bare, line);
    else if (openItem) {
      openItem.text += ` ${text}`;
      this.#openItem = openItem;
    } else this.#add(text, line);
  }

  /** JSON in a doc string or a code block is the last part of the step or item before it. */
  attach(json: string): void {
    const owner = this.#scenario ? this.#scenario.steps.at(-1) : this.criteria.at(-1);
    if (owner && /(?::|\b(?:with|body|JSON|payload|is|be|contains?)|(?<!\S)["`]?\/\S*)$/i.test(owner.text))
      owner.text = `${owner.text.replace(/:$/, '')} ${json.replace(/\s*\n\s*/g, ' ')}`;
  }

  endScenario(): void {
    const scenario = this.#scenario;
    this.#scenario = undefined;
    if (!scenario) return;
    if (this.#inBackground) this.#backgrounds.splice(-1, 1, scenario.steps);
    else if (scenario.title === undefined && !scenario.steps.some((step) => step.keyword === 'then')) {
      // A sentence that merely starts with "When".
      this.#add(criteriaOfScenario(scenario, [])[0]?.text ?? '', scenario.line);
    } else this.criteria.push(...criteriaOfScenario(scenario, this.#backgrounds.flat()));
    this.#inBackground = false;
  }

  /** A row of the Examples, or else of the last step's own table, which follows its words as JSON. */
  #addRow({ table, steps }: LooseScenario, cells: string[], line: number): void {
    const step = steps.at(-1);
    if (table || !step) return void table?.push({ cells, line });
    if (this.#stepTable?.step !== step) this.#stepTable = { step, words: step.text.replace(/:$/, ''), rows: [] };
    if (this.#stepTable.rows.push(cells) <= MOST_STEP_ROWS)
      step.text = `${this.#stepTable.words} ${tableWords(this.#stepTable.rows)}`;
  }

  #add(text: string, line: number): Criterion {
    const criterion = { text, line, steps: [], declared: this.#sectionLevel !== undefined };
    this.criteria.push(criterion);
    return criterion;
  }

  #enter(level: number, title: string): void {
    if (CRITERIA_HEADING.test(title)) this.#sectionLevel = level;
    else if (level <= (this.#sectionLevel ?? 0) || (level < 7 && this.#sectionLevel === 7))
      this.#sectionLevel = undefined;
  }

  #readGherkin(text: string, line: number): boolean {
    const [, keyword = '', title = ''] = SCENARIO.exec(text) ?? [];
    if (/^(?:examples|scenarios)$/i.test(keyword) && this.#scenario) {
      const earlier = this.#scenario;
      if (earlier.table) this.endScenario();
      this.#scenario = { ...earlier, table: [] };
    } else if (/^(?:feature|rule)$/i.test(keyword)) {
      this.endScenario();
      this.#backgrounds = /^rule$/i.test(keyword) ? [this.#backgrounds[0] ?? [], []] : [[]];
    } else if (/^(?:scenario|background)/i.test(keyword) || (/^example$/i.test(keyword) && title !== '')) {
      this.endScenario();
      this.#inBackground = /^background/i.test(keyword);
      this.#scenario = { title, line, steps: [] };
    } else if (text.startsWith('|') && this.#scenario) this.#addRow(this.#scenario, cellsOf(text), line);
    else if (STEP.test(text) && (this.#scenario || !/^(?:and|but|then)/i.test(text))) {
      const last = this.#scenario?.steps.at(-1)?.keyword;
      const restarts = /^given/i.test(text)
        ? last !== undefined && last !== 'given'
        : /^when/i.test(text) && last !== 'given' && this.#scenario?.title === undefined;
      if (restarts) this.endScenario();
      this.#scenario ??= { line, steps: [] };
      addSteps(this.#scenario.steps, text);
    } else return false;
    return true;
  }
}

/** Every list item, table row, sentence and scenario in Markdown or Gherkin. `name` says where the text is from. */
export function readStatements(text: string, name: string): Criterion[] {
  if (text.length > MAX_CRITERIA_CHARACTERS) {
    throw new UserError('CRITERIA_TOO_LARGE', {
      cause: `${name} has more than ${MAX_CRITERIA_CHARACTERS.toLocaleString('en')} characters.`,
      remedy: 'Keep only the acceptance criteria in it.',
    });
  }
  const reader = new CriteriaReader();
  const lines = cleanLines(text);
  let fence: { isGherkin: boolean; from: number } | undefined;
  let docString: number | undefined;
  const attach = (from: number, to: number): void => {
    const block = lines
      .slice(from + 1, to)
      .join('\n')
      .trim();
    if (/^[{[]/.test(block)) reader.attach(block);
  };
  for (const [index, line] of lines.entries()) {
    const next = lines[index + 1] ?? '';
    const opener = /^\s*(?:```+|~~~+|""")\s*(\w*)[^`]*$/.exec(line);
    if (opener && fence?.isGherkin && line.includes('"""')) {
      if (docString !== undefined) attach(docString, index);
      docString = docString === undefined ? index : undefined;
    } else if (opener) {
      if (fence) attach(fence.from, index);
      const isGherkin =
        /^(?:gherkin|feature|cucumber)$/i.test(opener[1] ?? '') || SCENARIO.test(next.trim()) || STEP.test(next.trim());
      fence = fence ? undefined : { isGherkin, from: index };
    } else if (!fence || (fence.isGherkin && docString === undefined)) reader.read(line, index + 1, next);
  }
  reader.endScenario();
  return reader.criteria.filter((criterion) => criterion.text !== '');
}

/** The criteria of a document that was written to hold them: the declared ones, or else all that it says. */
export function readCriteria(text: string, name: string): Criterion[] {
  const statements = readStatements(text, name);
  const declared = statements.filter((statement) => statement.declared);
  return declared.length > 0 ? declared : statements;
}
