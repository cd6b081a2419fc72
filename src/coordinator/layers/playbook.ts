import { UserError } from '../../domain/errors.js';
import type { Layer } from './find-layer.js';
import { type Line, linesOf } from './playbook-lines.js';
import { KIND_RULES, kindNamed, pathRule, type Rule, wordRule } from './rules.js';
import { stemOf, TEMPLATE_LAYERS, TEMPLATES } from './templates.js';

export interface Playbook {
  target: number | undefined;
  template: string | undefined;
  skip: Rule[];
  /** Files that it asks for by name. No rule of kind skips them. */
  keep: Rule[];
  /** It asks for those files and no others. */
  keepOnly: boolean;
  understood: string[];
  ignored: string[];
}

const SKIPPING =
  /\b(skip(?:ped|s)?|exclu(?:ded?|sions?)|ignored?|omit|out of scope|(?:do not|don['’]t|never|not to|no need to|not) (?:be )?(?:test(?:ed)?|cover(?:ed)?))\b/i;
const TESTING =
  /\b(to test|test only|only test|in scope|included?|focus|must (?:be )?(?:test(?:ed)?|cover(?:ed)?)|(?:do not|don['’]t|never) (?:skip|exclude|ignore))\b/i;
const TARGET_WORD = /\b(target|coverage|goal|threshold|minimum|at least|aim)/i;
const NUMBER = String.raw`(?<![\w.,])(-?\d+(?:[.,]\d+)?)`;
const RANGE_END = String.raw`(?:\s*%?\s*(?:[-–—−~]|to|and)\s*\d+(?:[.,]\d+)?)?`;
const PERCENT = new RegExp(String.raw`${NUMBER}${RANGE_END}\s*(?:%|per ?cent\b|pct\b)`, 'i');
const BARE_NUMBER = new RegExp(String.raw`(?:^|[:=]|\bis|\bof)\s*[>≥=\s"'\x60]*${NUMBER}${RANGE_END}["'\x60+.]*$`, 'i');
const OTHER_MEASURE = /\b(branch|function|mutation|mutant|current|today|now|was|flak)/i;

/** Reads what a playbook says about one layer. `otherLayers` are the names of the module's other layers. */
export function readPlaybook(file: string, markdown: string, layer: Layer, otherLayers: readonly string[]): Playbook {
  const playbook: Playbook = {
    target: undefined,
    template: undefined,
    skip: [],
    keep: [],
    keepOnly: false,
    understood: [],
    ignored: [],
  };
  const others = [...otherLayers, ...TEMPLATE_LAYERS].filter((name) => stemOf(name) !== stemOf(layer.layer));
  const targets: { percent: number; text: string; specific: boolean }[] = [];
  for (const line of linesOf(markdown).flatMap(clausesOf)) {
    const percent = percentIn(line);
    // A rule may name a layer by chance, as in "mock data". Only a target is taken by its own words.
    const scope = [...line.under, ...(percent === undefined ? [] : [line.text])].findLast((text) =>
      [layer.layer, ...others].some((name) => isAbout(text, name, text === line.text)),
    );
    const specific = scope !== undefined && isAbout(scope, layer.layer, scope === line.text);
    if (scope !== undefined && !specific) continue;
    if (percent !== undefined) targets.push({ percent, text: line.text, specific });
    else if (!readTemplate(line, playbook) && !readRules(line, layer, playbook) && !line.title)
      playbook.ignored.push(line.text);
  }
  const fitting = targets.some(({ specific }) => specific) ? targets.filter(({ specific }) => specific) : targets;
  const [first] = fitting;
  const rival = fitting.find(({ percent }) => percent !== first?.percent);
  if (first && (rival || first.percent < 0 || first.percent > 100)) {
    throw new UserError('BAD_PLAYBOOK', {
      cause: `${file} gives ${rival ? `two targets for ${layer.layer}: "${first.text}" and "${rival.text}"` : `a target outside 0 to 100: "${first.text}"`}.`,
      remedy: 'State one, as in "Coverage target: 90%", or put the name of its layer before each.',
    });
  }
  if (first) playbook.understood.unshift(`The target is ${first.percent}%.`);
  return { ...playbook, target: first?.percent };
}

/** One line may hold several statements, as in "core 90%, adapters 70%" or "Aim for 80%. Skip mocks." */
function clausesOf(line: Line): Line[] {
  const sentences = line.text.split(/(?<=[.!;])\s+(?=[A-Z`])/);
  const several = (text: string): boolean => text.replace(PERCENT, '').search(PERCENT) !== -1;
  const clauses = sentences.flatMap((text) =>
    several(text) ? text.split(/[,;]\s+|\s+and\s+(?=\D|\d+\s*%\s+\w)|\s+\(/) : [text],
  );
  const lead = TARGET_WORD.exec(line.text)?.[0];
  return clauses.map((text) => ({
    ...line,
    text,
    under: lead && several(line.text) ? [...line.under, lead] : line.under,
  }));
}

/** A title is about a layer if it says little else. A sentence only has to name it. */
function isAbout(text: string, layer: string, loosely: boolean): boolean {
  const words = text
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word && !/^(the|layer|tests?|testing|for|coverage|targets?|\d+)$/i.test(word));
  if (!loosely)
    return stemOf(words.join('')) === stemOf(layer) || new RegExp(`^${stemOf(layer)}\\w* layer\\b`, 'i').test(text);
  return words.some((word, index) =>
    [word, word + (words[index + 1] ?? '')].some((name) => stemOf(name) === stemOf(layer)),
  );
}

function percentIn({ text, under }: Line): number | undefined {
  const nearest = under.at(-1) ?? '';
  if (OTHER_MEASURE.test(`${nearest} ${text}`) && !/\blines?\b/i.test(text)) return undefined;
  const stated = TARGET_WORD.test(text) || under.some((title) => TARGET_WORD.test(title));
  const labelled = /^[\p{L} _-]{1,30}[:=(]?\s*[>≥]?=?\s*\d[^\p{L}]*$/u.test(text) || /^[^\p{L}]+$/u.test(text);
  const number = (stated || labelled ? PERCENT.exec(text) : undefined) ?? (stated ? BARE_NUMBER.exec(text) : undefined);
  return number?.[1] === undefined ? undefined : Number(number[1].replace(',', '.'));
}

function readTemplate({ text, under }: Line, playbook: Playbook): boolean {
  if (!/\b(strategy|template|architecture)\b/i.test(`${under.at(-1)} ${text}`)) return false;
  const template = [...TEMPLATES.keys()].find((name) => text.toLowerCase().split(/\W+/).includes(name));
  if (!template || playbook.template) return false;
  playbook.template = template;
  playbook.understood.push(`The template is ${template}.`);
  return true;
}

function readRules(line: Line, layer: Layer, playbook: Playbook): boolean {
  const says = (text: string): RegExpExecArray | null => {
    const [testing, skipping] = [TESTING.exec(text), SKIPPING.exec(text)];
    return testing && (!skipping || testing.index <= skipping.index) ? testing : skipping;
  };
  const own = says(line.text);
  const order = own ?? line.under.map(says).findLast(Boolean);
  if (!order || (line.title && !/:\s*\S/.test(line.text))) return false;
  const keeps = TESTING.exec(order[0])?.index === 0;
  const [before, after] = own
    ? [line.text.slice(0, own.index), line.text.slice(own.index + own[0].length)]
    : ['', line.text];
  const rules = [
    ...rulesIn(after, layer),
    ...(own && !/^\s*:/.test(after) ? rulesIn(before.replace(/\s(is|are|can|should|may)\b.*/, ''), layer) : []),
  ];
  for (const rule of rules) {
    const count = layer.files.filter((file) => rule.matches(file, file.slice(layer.folder.length + 1))).length;
    (keeps ? playbook.keep : playbook.skip).push(rule);
    playbook.understood.push(
      `${keeps ? 'Test' : 'Skip'} ${rule.name}${count === 0 ? ', which matches no file here' : ''}.`,
    );
  }
  playbook.keepOnly ||= keeps && rules.length > 0 && /\bonly\b/i.test(order.input);
  return rules.length > 0;
}

function rulesIn(text: string, layer: Layer): Rule[] {
  // What follows "because" or "except" is not a list of the same things.
  const [listed = ''] = text.replace(/^[\s:=]+/, '').split(/\s(?:because|since|except|unless|but|[-–—]{1,2})\s/i);
  const spans = [...listed.matchAll(/`([^`]+)`/g)].map(([, span = '']) => span.trim());
  const phrases = listed.replace(/`[^`]*`/g, ',').split(/[,;:()[\]]|\s(?:and|or|&|\/)\s/i);
  const rules = [
    ...spans.map((span) => (kindNamed(span) ? ruleForPhrase(span, layer) : [pathRule(span)])),
    ...phrases.map((phrase) => ruleForPhrase(phrase.replace(/^[\s"'“‘]+|[\s"'”’.!]+$/g, ''), layer)),
  ].flat();
  return rules.filter((rule, index) => rules.findIndex(({ name }) => name === rule.name) === index);
}

function ruleForPhrase(phrase: string, { files, folder }: Layer): Rule[] {
  const kinds = phrase.split('/').map(kindNamed);
  if (kinds.every((kind) => kind !== undefined)) return kinds.map((kind) => KIND_RULES[kind]);
  const paths = phrase.split(' ').filter((word) => /\.[cm]?[jt]sx?$|\*|\/$|\w\/.*\//i.test(word));
  if (paths.length > 0) return paths.map(pathRule);
  const rule = phrase.includes('/') ? pathRule(phrase) : wordRule(phrase);
  return phrase !== '' && files.some((file) => rule.matches(file, file.slice(folder.length + 1))) ? [rule] : [];
}
