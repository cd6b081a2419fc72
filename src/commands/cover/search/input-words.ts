// A test's inputs as they stand in its title.
import type { FoundTest, ProgramStep, Value } from '../../../domain/search/program.js';
import type { Field } from '../../../domain/search/shape.js';
import { fits } from '../../../probe/search/compare.js';
import { childrenOf, isOnlyMethods, isUndefined, visitProgram } from '../../../probe/search/values.js';
import type { Script } from '../../../search/writing/script.js';
import { brief, kindOf, listed } from './value-words.js';

const LONGEST_INPUTS = 50;
const LONGEST_START = 24;
const MOST_DIFFERENCES = 2;

export const focusOf = ({ program, focus }: FoundTest): ProgramStep => program.steps[focus] as ProgramStep;

function parametersOf({ finding, subject }: Script): Field[] {
  return subject.functions[finding.callee ?? -1]?.parameters ?? [];
}

function propertyInWords(name: string, value: Value): string | undefined {
  if (value.kind === 'literal' && value.value === true) return name;
  if (value.kind === 'fake' || value.kind === 'lambda') return `a custom ${name}`;
  const said = brief(value);
  if (isUndefined(value) || said?.startsWith('an empty')) return `no ${name}`;
  return said && `${name} ${said}`;
}

function propertiesInWords(value: Value): string | undefined {
  const parts = value.kind === 'object' ? value.entries.map(([key, part]) => propertyInWords(key, part)) : [];
  return parts.length > 0 && parts.every((part) => part !== undefined) ? listed(parts) : undefined;
}

export interface Inputs {
  /** What the function works on: "1024", or "principal 1000 and months 12". */
  main: string;
  /** "with unit 'kb'", from a last argument that holds options. */
  options?: string;
}

/** Undefined if the arguments are too many or too long to show. */
export function inputsOf(script: Script): Inputs | undefined {
  const { args } = focusOf(script.finding);
  const parameters = parametersOf(script);
  const last = args.at(-1);
  const { optional, name: lastName = '' } = parameters[args.length - 1] ?? {};
  const hasOptions = args.length > 1 && last?.kind === 'object' && (optional || /^(opts?|options)$/.test(lastName));
  const options = hasOptions ? propertiesInWords(last) : undefined;
  const shown = hasOptions ? args.slice(0, -1) : args;
  if (shown.length === 0 || (hasOptions && !options && last.entries.length > 0)) return undefined;

  // A bare number or flag says nothing beside another argument.
  const isBare = (value: Value): boolean => value.kind === 'literal' && /^(number|boolean)$/.test(typeof value.value);
  const needNames = shown.length > 1 && shown.some(isBare);
  const parts = shown.map((argument, index) => {
    const { name = '', rest } = parameters[index] ?? {};
    const needsName = needNames && argument.kind === 'literal' && name.length > 2 && !rest;
    if (needsName) return propertyInWords(name, argument);
    const isNamedArguments = shown.length === 1 && parameters[0]?.shape.kind === 'object';
    return (isNamedArguments && propertiesInWords(argument)) || brief(argument);
  });
  if (!parts.every((part) => part !== undefined)) return undefined;
  const main = listed(parts);
  return main.length + (options?.length ?? 0) <= LONGEST_INPUTS
    ? { main, options: options && `with ${options}` }
    : undefined;
}

function differencesBetween(name: string, own: Value, usual: Value | undefined): (string | undefined)[] {
  if (own.kind === 'fake' || own.kind === 'result') return usual ? [] : [propertyInWords(name, own)];
  // A request, or what a test's helper makes, differs by what it is made from.
  const isMadeOfParts = own.kind === 'made' || (own.kind === 'built-in' && own.items[0]?.kind === 'object');
  if (isMadeOfParts && usual?.kind === own.kind) {
    const others = childrenOf(usual);
    return childrenOf(own).flatMap((part, index) => differencesBetween(name, part, others[index]));
  }
  if (own.kind === 'object') {
    const known = new Map(usual?.kind === 'object' ? usual.entries : []);
    const gone = [...known.keys()].filter((key) => !own.entries.some(([other]) => other === key));
    const changed = own.entries.flatMap(([key, part]) => differencesBetween(key, part, known.get(key)));
    return changed.length > 0 ? changed : gone.map((key) => `no ${key}`);
  }
  if (usual && fits(own, usual) && fits(usual, own)) return [];
  const said = name.length > 1 ? propertyInWords(name, own) : brief(own);
  if (said || own.kind !== 'array') return [said];
  const others = usual?.kind === 'array' ? usual.items : [];
  if (others.length !== own.items.length) return [`${kindOf(own)} in ${name}`];
  return own.items.flatMap((item, index) => differencesBetween(name, item, others[index]));
}

/** "with vatNumber 'DE1'": how a test's arguments differ from those of its function's main test. */
export function differenceOf(script: Script, main: FoundTest | undefined): string | undefined {
  if (!main || main === script.finding) return undefined;
  const [own, usual] = [focusOf(script.finding).args, focusOf(main).args];
  const parameters = parametersOf(script);
  const all = own.flatMap((value, index) => differencesBetween(parameters[index]?.name ?? '', value, usual[index]));
  // A property that the function never reads may differ, and is beside the point.
  const reads = script.subject.functions[script.finding.callee ?? -1]?.reads ?? [];
  const differences = all.filter((each) => each !== undefined);
  const relevant = differences.filter((each) => reads.includes(each.replace(/^no /, '').split(' ')[0] ?? ''));
  const said = (relevant.length > 0 ? relevant : differences).slice(0, MOST_DIFFERENCES);
  return said.length > 0 ? `with ${listed(said)}` : undefined;
}

/** What a collaborator answered, where that and not the arguments decides the outcome. */
export function answerOf({ finding, labels }: Script): { failure?: string; answer?: string } {
  const phrases: { failure?: string; answer?: string } = {};
  visitProgram(finding.program, (value) => {
    if (value.kind !== 'fake' || !finding.called.includes(value.id)) return;
    const [label, reply] = [labels.get(value.id), value.replies[0]];
    if (!reply || !label || reply.how === 'calls') return;
    if (reply.how === 'throws' || reply.how === 'rejects') phrases.failure = `when ${label} fails`;
    const isTelling = !isUndefined(reply.value) && reply.value.kind !== 'built-in' && !isOnlyMethods(reply.value);
    const said = isTelling ? brief(reply.value) : undefined;
    if (said) phrases.answer ??= `when ${label} gives ${said}`;
  });
  return phrases;
}

function timesInWords(name: string, times: number): string {
  if (times === 1) return name;
  if (name.startsWith('a ')) return `${times} ${name.slice(2)}s`;
  return times === 2 ? `${name} twice` : `${name} ${times} times`;
}

/** "after push twice and pop", from the calls that set a test up. */
export function setUpOf({ program, focus }: FoundTest): string | undefined {
  const receiverOf = (step: ProgramStep | undefined): number | undefined =>
    step?.on.kind === 'result' ? step.on.step : undefined;
  const own = receiverOf(program.steps[focus]);
  const earlier = program.steps
    .slice(0, focus)
    .filter((step) => step.action === 'wait' || (own && receiverOf(step) === own));
  const names = earlier.map(({ action, member }) => (action === 'wait' ? 'a wait' : (member ?? 'a call')));
  const counted = [...new Set(names)]
    .slice(-3)
    .map((name) => timesInWords(name, names.filter((each) => each === name).length));
  if (counted.length > 0) return `after ${listed(counted)}`;
  const step = program.steps[focus];
  const receiver = step?.member !== undefined && step.on.kind === 'export' ? step.on.path.at(-1) : undefined;
  if (receiver && /^[A-Z_]+$/.test(receiver)) return `on ${receiver}`;
  const maker = program.steps.find(({ id }) => id === own);
  if (maker?.member !== undefined && maker.on.kind === 'result') return `after ${maker.member}`;
  const args = maker?.args ?? [];
  // One number or an object is more often a setting than a content.
  const isNumber = args[0]?.kind === 'literal' && typeof args[0].value === 'number';
  const isSetting = (args.length === 1 && isNumber) || args.some(({ kind }) => kind === 'object');
  const start = args.map(brief).filter((each) => each !== undefined);
  const isShown = !isSetting && args.length > 0 && start.length === args.length;
  return isShown && listed(start).length <= LONGEST_START ? `starting from ${listed(start)}` : undefined;
}
