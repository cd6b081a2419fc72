import type { Layer } from './find-layer.js';
import { type Line, linesOf } from './playbook-lines.js';
import { claimIn, clausesOf, type StatedTarget, targetAmong } from './playbook-target.js';
import { KIND_RULES, kindNamed, type PlaybookRule, pathRule, wordRule } from './rules.js';
import { stemOf, TEMPLATE_LAYERS, TEMPLATES } from './templates.js';

export interface Playbook {
  target: number | undefined;
  template: string | undefined;
  skip: PlaybookRule[];
  /** Files that it asks for by name. No rule of kind skips them. */
  keep: PlaybookRule[];
  /** It asks for those files and no others. */
  keepOnly: boolean;
  understood: string[];
  ignored: string[];
}

const SKIPPING =
  /\b(skip(?:ped|s)?|exclu(?:ded?|sions?)|ignored?|omit|out of scope|(?:do not|don['’]t|never|not to|no need to|not) (?:be )?(?:test(?:ed)?|cover(?:ed)?))\b/i;
const TESTING =
  /\b(to test|test only|only test|in scope|included?|focus|must (?:be )?(?:test(?:ed)?|cover(?:ed)?)|(?:do not|don['’]t|never) (?:skip|exclude|ignore))\b|^test(?=:|$)/i;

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
  const layers = [layer.layer, ...otherLayers, ...TEMPLATE_LAYERS];
  const claims: (StatedTarget & { specific: boolean })[] = [];
  for (const line of linesOf(markdown).flatMap(clausesOf)) {
    const claim = claimIn(line, (words) => layers.some((name) => stemOf(name) === stemOf(words)));
    // A rule may name a layer by chance, as in "mock data". Only a target is taken by its own words.
    const scope = [...line.under, ...(claim ? [line.text] : [])].findLast((text) =>
      layers.some((name) => isAbout(text, name, text === line.text)),
    );
    const specific = scope !== undefined && isAbout(scope, layer.layer, scope === line.text);
    if (scope !== undefined && !specific) continue;
    if (claim) claims.push({ ...claim, specific });
    else if (!readTemplate(line, playbook) && !readRules(line, layer, playbook) && !line.title)
      playbook.ignored.push(line.text);
  }
  const target = targetAmong(claims, file, layer.layer);
  if (target !== undefined) playbook.understood.unshift(`The target is ${target}%.`);
  playbook.ignored.push(...claims.filter(({ percent }) => percent !== target).map(({ text }) => text));
  return { ...playbook, target };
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
  const keeps = TESTING.exec(order.input)?.index === order.index;
  const [before, after] = own
    ? [line.text.slice(0, own.index), line.text.slice(own.index + own[0].length)]
    : ['', line.text];
  // In "Schemas are not tested" and "`a.ts`: skip", the files come first.
  const subject = /^(.+?)(?:\s(?:is|are|can|should|may|must)\b.*|\s*[:–—-]\s*)$/.exec(before)?.[1] ?? '';
  const rules = [...rulesIn(after, layer), ...rulesIn(subject, layer)];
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

function rulesIn(text: string, layer: Layer): PlaybookRule[] {
  // What follows "because", "except" or a path's colon is not a list of the same things.
  const reason = /\s(?:because|since|except|unless|but|[-–—]{1,2})\s|(?<=`|\.[jt]sx?):\s/i;
  const [listed = ''] = text.replace(/^[\s:=]+/, '').split(reason);
  const spans = [...listed.matchAll(/`([^`]+)`/g)]
    .map(([, span = '']) => span.trim())
    .filter((span) => !/['"=;]|\(\)/.test(span));
  const phrases = listed.replace(/`[^`]*`/g, ',').split(/[,;:()[\]]|\s(?:and|or|&|\/)\s/i);
  const rules = [
    ...spans.map((span) => (kindNamed(span) ? ruleForPhrase(span, layer) : [pathRule(span)])),
    ...phrases.map((phrase) => ruleForPhrase(phrase.replace(/^[\s"'“‘]+|[\s"'”’.!]+$/g, ''), layer)),
  ].flat();
  return rules.filter((rule, index) => rules.findIndex(({ name }) => name === rule.name) === index);
}

function ruleForPhrase(phrase: string, { files, folder }: Layer): PlaybookRule[] {
  const kinds = phrase.split('/').map(kindNamed);
  if (kinds.every((kind) => kind !== undefined)) return kinds.map((kind) => KIND_RULES[kind]);
  const paths = phrase.split(' ').filter((word) => /\.[cm]?[jt]sx?$|\*|\/$|\w\/.*\//i.test(word));
  if (paths.length > 0) return paths.map(pathRule);
  const rule = phrase.includes('/') ? pathRule(phrase) : wordRule(phrase);
  return phrase !== '' && files.some((file) => rule.matches(file, file.slice(folder.length + 1))) ? [rule] : [];
}
