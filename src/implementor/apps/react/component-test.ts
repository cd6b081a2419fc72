// Writes a finding about a component as a test.
import { z } from 'zod';
import type { Outcome, Value } from '../../../domain/search/program.js';
import { aspectSchema, type Deed, deedSchema } from '../../../domain/search/scene.js';
import { Unwritable } from '../../search/script.js';
import { objectOf } from '../../style/code.js';
import { entriesOf, type Facts, inWords, itemsOf, literalOf, sentence, type Take, type Title } from '../take.js';
import { allWords, type Claim, claimCode, claimWords, deedCode, deedWords } from './page-code.js';
import { arrange, awaiting, type Plan, waitCode, writeThrow } from './plan.js';

/** How many facts a test asserts beyond those that catch its mutants. */
const SALIENT = { first: 4, afterDeeds: 2 };
const ORDER = [
  'empty',
  'text',
  'texts',
  'presence',
  'count',
  'disabled',
  'checked',
  'value',
  'title',
  'attribute',
  'focus',
];

function parsed<Shape>(schema: z.ZodType<Shape>, json: unknown): Shape {
  try {
    return schema.parse(JSON.parse(String(json)));
  } catch {
    throw new Unwritable('shows something else each time that it runs');
  }
}

function factsOf({ value }: Outcome): Facts {
  return new Map(
    itemsOf(value)
      .slice(2)
      .flatMap((sheet) => [...entriesOf(sheet)])
      .filter(([, fact]) => fact.kind === 'literal'),
  );
}

const notesOf = ({ outcome }: Take): Map<string, Value> => entriesOf(itemsOf(outcome.value)[1]);

const deedsOf = (take: Take): Deed[] =>
  itemsOf(notesOf(take).get('deeds')).map((deed) => parsed(deedSchema, literalOf(deed)));

/** That a field takes what is typed needs no test of its own, where another test goes on to use it. */
function isOnlyTyping(take: Take, all: readonly Take[], claims: readonly Claim[]): boolean {
  const [deed, ...more] = deedsOf(take);
  const typesThere = ({ event, query }: Deed): boolean =>
    event === 'type' && JSON.stringify(query) === JSON.stringify(deed?.query);
  const isBare =
    more.length === 0 &&
    claims.every(({ of }) => of === 'value') &&
    take.script.finding.observation.calls.every(({ count }) => count === 0);
  return deed?.event === 'type' && isBare && all.some((other) => deedsOf(other).slice(0, -1).some(typesThere));
}

function claimOf(key: string, facts: Facts): Claim {
  const aspect = parsed(aspectSchema, key);
  const query = JSON.stringify(aspect.query);
  const value = literalOf(facts.get(key)) as Claim['value'];
  if (aspect.of === 'texts' && value !== undefined) parsed(z.array(z.string()), value);
  if (aspect.of === 'count' && value !== undefined) parsed(z.int(), value);
  const isOptional = /^(disabled|focus|attribute)$/.test(aspect.of);
  return {
    ...aspect,
    value,
    exists: facts.has(key) || (isOptional && [...facts.keys()].some((other) => other.includes(query))),
  };
}

function chooseClaims(take: Take, all: readonly Take[], hasDeeds: boolean): Claim[] {
  const facts = factsOf(take.outcome);
  const others = all.filter((other) => other !== take).map(({ outcome }) => factsOf(outcome));
  const differsIn = (other: Facts, key: string): boolean => literalOf(other.get(key)) !== literalOf(facts.get(key));
  const isDetail = ({ attribute = '' }: Claim): boolean => /^(class|style|data-)/.test(attribute);
  const rank = (key: string): number | undefined => {
    const claim = claimOf(key, facts);
    if (claim.value === undefined && (claim.of === 'empty' || (claim.query?.nth !== undefined && !claim.exists)))
      return undefined;
    // Styling is asserted only where it depends on something.
    const varies = others.some((other) => differsIn(other, key) && claimOf(key, other).exists);
    if (isDetail(claim) && !(claim.exists && varies)) return undefined;
    const said = claim.of === 'text' ? claim.value : (claim.query?.name ?? claim.query?.match);
    // What the component works out says more than what stands in its source.
    const isFixed = typeof said === 'string' && take.setting.source.text.includes(said);
    return (
      ORDER.indexOf(claim.of) +
      (isFixed && take === all[0] ? 4 : 0) +
      (claim.exists ? 0 : 20) +
      (isDetail(claim) ? 40 : 0)
    );
  };
  const best = (keys: Iterable<string>, count: number): string[] =>
    [...keys]
      .filter((key) => rank(key) !== undefined)
      .sort((one, other) => (rank(one) ?? 0) - (rank(other) ?? 0))
      .slice(0, count);

  const plainest = factsOf(all[0]?.outcome ?? {});
  const changed = itemsOf(notesOf(take).get('changed')).flatMap((key) =>
    key.kind === 'literal' ? [String(key.value)] : [],
  );
  const unlikePlainest = [...new Set([...facts.keys(), ...plainest.keys()])].filter((key) => differsIn(plainest, key));
  const wanted = hasDeeds
    ? best(changed, SALIENT.afterDeeds)
    : take === all[0]
      ? best(facts.keys(), SALIENT.first)
      : [];
  const keys = take.choose(factsOf, wanted, (key) =>
    rank(key) === undefined ? undefined : (rank(key) ?? 0) + (unlikePlainest.includes(key) ? 0 : 0.5),
  );
  const assertsCalls = take.script.finding.observation.calls.length > 0;
  if (keys.length === 0 && !assertsCalls)
    keys.push(...[...best(unlikePlainest, 1), ...best(facts.keys(), 1)].slice(0, 1));
  return keys.map((key) => claimOf(key, facts));
}

function elementCode(take: Take, { entry }: Plan): string {
  const { script, setting } = take;
  const props = [...entriesOf(take.args[0])].filter(
    ([, value]) => value.kind !== 'literal' || value.value !== undefined || !value.field?.optional,
  );
  const codes = props.map(([name, value]): [string, string] => [name, script.print(value)]);
  const { testFile, runner, neighbor } = script.style;
  const takesJsx =
    testFile.endsWith('x') ||
    (runner === 'jest' &&
      testFile.endsWith('.js') &&
      /\/>|<\//.test(setting.sources.text(neighbor ?? entry.from) ?? ''));
  if (!takesJsx) return `createElement(${entry.as}${codes.length > 0 ? `, ${objectOf(codes)}` : ''})`;
  const plainText = (code: string): string | undefined => /^'((?! )[^'"\\{}<>&]*(?<! ))'$/.exec(code)?.[1];
  const attributes = codes.flatMap(([name, code]) => {
    if (name === 'children') return [];
    if (!/^[\w-]+$/.test(name)) return [`{...${objectOf([[name, code]])}}`];
    return [
      code === 'true' ? name : plainText(code) === undefined ? `${name}={${code}}` : `${name}="${plainText(code)}"`,
    ];
  });
  const children = codes.find(([name]) => name === 'children')?.[1];
  const opening = `<${[entry.as, ...attributes].join(' ')}`;
  return children === undefined
    ? `${opening} />`
    : `${opening}>${plainText(children) || `{${children}}`}</${entry.as}>`;
}

/** The props in which a test differs from the plainest one, as "with max 1". */
function givenOf(take: Take, plainest: Take | undefined): string | undefined {
  const usual = entriesOf(plainest?.args[0]);
  const words = [...entriesOf(take.args[0])].flatMap(([name, value]) => {
    const said = value.kind === 'array' && value.items.length > 0 ? String(value.items.length) : inWords(value);
    const usualValue = usual.get(name);
    const isUsual =
      usualValue && (usualValue.kind === 'array' ? String(usualValue.items.length) : inWords(usualValue)) === said;
    if (!said || isUsual) return [];
    return [
      said === 'true'
        ? name
        : said === 'empty'
          ? `no ${name}`
          : value.kind === 'array'
            ? `${said} ${name}`
            : `${name} ${said}`,
    ];
  });
  return words.length > 0 ? `with ${words.slice(0, 2).join(' and ')}` : undefined;
}

function titleOf(take: Take, all: readonly Take[], claims: readonly Claim[], deeds: readonly Deed[]): Title {
  const [claim, last] = [claims[0], deeds.at(-1)];
  const changes = itemsOf(notesOf(take).get('changed')).length > 0;
  const [shown, called] = [
    claim && (!last && take === all[0] ? allWords(claims) : claimWords(claim)),
    take.callInWords(true),
  ];
  const effect =
    (last && changes ? shown : undefined) ??
    (last && called) ??
    (last && take.callInWords(false)) ??
    shown ??
    called ??
    take.callInWords(false);
  const repeats = last && deeds.filter((deed) => deedWords(deed) === deedWords(last)).length;
  const after =
    last &&
    sentence('after', deedWords(last), repeats === 2 && 'twice', !!repeats && repeats > 2 && `${repeats} times`);
  const isPending = entriesOf(take.args[1]).has('pending');
  const given = givenOf(take, all[0]);
  const when = isPending ? 'while it waits' : take === all[0] ? undefined : take.when;
  const failed = claims.some(({ query }) => query?.match === 'alert') && claim?.exists;
  return {
    name: sentence(effect, after, after ? isPending && when : (when ?? given)),
    fuller: sentence(effect, after, (after ? when : undefined) ?? given ?? when),
    scenario: failed ? 'error' : /exactly|equals|empty/.test(when ?? '') ? 'edge' : 'happy',
  };
}

export function writeComponentTest(take: Take, all: readonly Take[], plan: Plan): Title | undefined {
  const { script, outcome } = take;
  const { mounting, habits, stage } = plan;
  const hasClock = arrange(take, plan);
  const rendering = `${mounting.render.as}(${elementCode(take, plan)}${mounting.wrapper ? `, { wrapper: ${mounting.wrapper.as} }` : ''})`;
  const scripted = entriesOf(take.args[1]);
  if (outcome.error) return scripted.size === 0 ? writeThrow(take, rendering) : undefined;
  if (literalOf(itemsOf(outcome.value)[0])) return undefined;

  const deeds = deedsOf(take);
  const claims = chooseClaims(take, all, deeds.length > 0);
  if (isOnlyTyping(take, all, claims)) return undefined;
  const acts = deeds.flatMap((deed) => {
    if (deed.event === 'wait') return [waitCode(take, Number(deed.value))];
    return [...(deed.late && hasClock ? [waitCode(take, 0)] : []), ...deedCode(deed, stage.likeUser, !hasClock)];
  });
  if (habits.userEvent && acts.some((line) => line.startsWith('await user.'))) {
    script.imports.push(habits.userEvent);
    script.lines.push('const user = userEvent.setup();');
  }
  const calls = scripted.has('pending') ? [] : take.callChecks();
  const checks = [...claims.map((claim) => claimCode(claim, script.style, habits.matchers)), ...calls];
  if (checks.length === 0) return undefined;
  const isAsync =
    literalOf(notesOf(take).get('late')) === true ||
    (calls.length > 0 && /\bawait\b|\.then\(/.test(take.setting.source.text));
  const hasWaited = acts.at(-1)?.startsWith('await');
  script.lines.push(`${claims.some(({ of }) => of === 'empty') ? 'const { container } = ' : ''}${rendering};`, ...acts);
  script.lines.push(...(isAsync && !hasWaited ? awaiting(take, checks, hasClock) : checks));
  return titleOf(take, all, claims, deeds);
}
