// Writes a finding about a route as a test.
import { STATUS_CODES } from 'node:http';
import type { Outcome, Value } from '../../../../domain/search/program.js';
import { says } from '../../../../probe/search/compare.js';
import { expectValue } from '../../../../search/writing/expectations.js';
import { member, objectOf, quote } from '../../../../test-code/style/code.js';
import { sentence } from '../../search/value-words.js';
import { mainExport } from '../imports.js';
import { entriesOf, type Facts, inWords, itemsOf, literalOf, type Take, type Title } from '../take.js';
import type { Mount } from './mounts.js';

export interface Endpoint {
  method: string;
  /** With `:name` for each parameter. */
  path: string;
}

/** The keys are `status`, `body`, `text` and `header NAME`. */
function factsOf({ value }: Outcome): Facts {
  const [status, body, text, headers] = itemsOf(value);
  const facts = new Map([...entriesOf(headers)].map(([name, header]): [string, Value] => [`header ${name}`, header]));
  if (status) facts.set('status', status);
  if (body && (body.kind !== 'literal' || body.value !== undefined)) facts.set('body', body);
  if (text && literalOf(text)) facts.set('text', text);
  return facts;
}

/** `linked` is code for the last parameter, where an earlier request gave it. */
function urlOf(path: string, params: ReadonlyMap<string, Value>, linked: string | undefined): string {
  const parts = path.split(/:(\w+)/).map((part, index, all) => {
    if (index % 2 === 0) return part;
    return linked && index === all.length - 2 ? '\0' : encodeURIComponent(String(literalOf(params.get(part))));
  });
  const url = parts.join('');
  return linked ? `\`${url.replace(/[`\\$]/g, '\\$&').replace('\0', () => `\${${linked}}`)}\`` : quote(url);
}

function requestCode(
  { script }: Take,
  mount: Mount,
  { method, path }: Endpoint,
  request: Value | undefined,
  linked?: string,
): string {
  const parts = entriesOf(request);
  const url = urlOf(path, entriesOf(parts.get('params')), linked);
  const [query, headers] = ['query', 'headers'].map((part) => {
    const given = [...entriesOf(parts.get(part))].filter(([, value]) => literalOf(value) !== undefined);
    return given.length > 0 ? objectOf(given.map(([key, value]) => [key, quote(String(literalOf(value)))])) : undefined;
  });
  const sent = parts.get('body');
  const body = sent && sent.kind !== 'literal' ? script.print(withoutCasts(sent)) : undefined;
  const present = (options: Record<string, string | undefined>): [string, string][] =>
    Object.entries(options).flatMap(([key, code]) => (code === undefined ? [] : [[key, code]]));
  if (mount.framework === 'fastify') {
    return `await app.inject(${objectOf(present({ method: quote(method.toUpperCase()), url, query, headers, payload: body }))})`;
  }
  const links = present({ query, set: headers, send: body }).map(([link, code]) => `.${link}(${code})`);
  return `await request(${mount.framework === 'nest' ? 'app.getHttpServer()' : 'app'}).${method}(${url})${links.join('')}`;
}

/** No type checks a request's body or a provider's value. */
function withoutCasts(value: Value): Value {
  if (value.kind === 'array') return { ...value, items: value.items.map(withoutCasts) };
  return value.kind === 'object'
    ? { kind: 'object', entries: value.entries.map(([key, part]) => [key, withoutCasts(part)]) }
    : value;
}

function arrangeApp(take: Take, mount: Mount): void {
  const { script } = take;
  take.bind(mount.entry);
  script.imports.push(
    ...mount.imports,
    ...(mount.framework === 'fastify' ? [] : [mainExport('supertest', 'request', script.style)]),
  );
  const parameters = mount.factory?.node.params.slice(mount.factory.skipped) ?? [];
  const args = take.args.slice(1).map((value, index) => {
    const parameter = parameters[index];
    if (value.kind === 'fake' && parameter?.type === 'Identifier') script.labels.set(value.id, parameter.name);
    return script.print(mount.framework === 'nest' ? withoutCasts(value) : value);
  });
  const lines = mount.build(args);
  const isShared = !mount.factory && mount.framework === 'express' && !script.finding.isolated;
  (isShared ? script.preamble : script.lines).push(...lines);
}

/** The fields of a request in words, as "units 0". */
function givenOf(request: Value | undefined): string | undefined {
  const fields = [...entriesOf(request).values()].flatMap((part) => [...entriesOf(part)]);
  const words = fields.map(([key, value]) =>
    inWords(value) === 'empty' ? `an empty ${key}` : sentence(key, inWords(value)),
  );
  const text = words.join(words.length === 2 ? ' and ' : ', ');
  return fields.length === 0
    ? entriesOf(request).has('body')
      ? 'for an empty body'
      : undefined
    : text.length <= 56
      ? `for ${text}`
      : undefined;
}

function titleOf(take: Take, facts: Facts, request: Value | undefined, after: string | undefined): Title {
  const status = Number(literalOf(facts.get('status')));
  const answer = sentence('responds', String(status), STATUS_CODES[status]);
  const given = givenOf(request);
  const body = entriesOf(facts.get('body'));
  const [message] = ['message', 'error']
    .map((key) => literalOf(body.get(key)))
    .filter((text) => typeof text === 'string' && text.length <= 48);
  // The checks that a success passed say little, and neither does a condition that is code or has several arms.
  const isTelling = (condition: string): boolean =>
    !/[.(]| or /.test(condition) && (status >= 400 || !/ is (not|at least|at most|given|set)/.test(condition));
  const when = take.when && isTelling(take.when) ? take.when : undefined;
  const reason = status < 400 ? when : (when ?? (message ? `with "${message}"` : given));
  return {
    name: sentence(answer, reason, after),
    fuller: sentence(answer, given ?? when, after),
    scenario: status >= 400 ? 'error' : when?.includes('exactly') ? 'edge' : 'happy',
  };
}

export function writeRouteTest(
  take: Take,
  { mount, endpoint, earlier }: { mount: Mount; endpoint: Endpoint; earlier?: Endpoint },
): Title | undefined {
  const { script, outcome } = take;
  if (outcome.error) return undefined;
  const steps = entriesOf(take.args[0]);
  const isFastify = mount.framework === 'fastify';
  const bodyOf = (response: string): string => `${response}.${isFastify ? 'json()' : 'body'}`;
  script.arrangeWorld();
  arrangeApp(take, mount);

  const link = literalOf(itemsOf(outcome.value)[4]);
  const linked = typeof link === 'string' ? member(bodyOf('created'), link) : undefined;
  const first = earlier && steps.has('earlier') ? requestCode(take, mount, earlier, steps.get('earlier')) : undefined;
  if (first) script.lines.push(`${linked ? 'const created = ' : ''}${first};`);
  script.lines.push(`const response = ${requestCode(take, mount, endpoint, steps.get('request'), linked)};`);

  const facts = factsOf(outcome);
  const isStatusText = (key: string): boolean =>
    literalOf(facts.get(key)) === STATUS_CODES[Number(literalOf(facts.get('status')))];
  const wanted = ['status', 'body', 'text', 'header location'].filter(
    (key) => says(facts.get(key)) && !isStatusText(key),
  );
  const places = {
    status: `response.${isFastify ? 'statusCode' : 'status'}`,
    body: bodyOf('response'),
    text: `response.${isFastify ? 'body' : 'text'}`,
  };
  for (const key of take.choose(factsOf, wanted, (each) => (each.startsWith('header ') ? 0 : undefined))) {
    const place = places[key as keyof typeof places] ?? member('response.headers', key.slice('header '.length));
    script.lines.push(...expectValue(script, place, facts.get(key) ?? { kind: 'literal', value: undefined }, false));
  }
  script.lines.push(...take.callChecks());
  return titleOf(take, facts, steps.get('request'), first && `after POST ${earlier?.path}`);
}
