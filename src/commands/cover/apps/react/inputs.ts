// What the search may give a component, and do with it.
import type { Node } from 'oxc-parser';
import type { Stage } from '../../../../domain/search/scene.js';
import type { Field, Primitive, Shape } from '../../../../domain/search/shape.js';
import { kindSuggestedBy } from '../../../../probe/search/typical.js';
import { followerIn } from '../../../../search/analysis/follow.js';
import { Evidence, inferField } from '../../../../search/analysis/inferred-shapes.js';
import { SchemaReader } from '../../../../search/analysis/schemas.js';
import type { Analysis } from '../../../../search/analysis/signatures.js';
import { isFunction, nodesIn, type ParsedSource, walk } from '../../../../source/ast.js';
import { chainOf, constantOf, lastName, propertiesOf } from '../../../../source/syntax.js';
import { constantField, fieldsIn, objectField, oneOfField, optional, typeAt } from '../fields.js';
import { isClassComponent, type ReactSubject } from './find-subjects.js';

/** Twelve divides evenly among one, two, three, four or six things to do. */
const MOVES = 12;
const SPY: Shape = {
  kind: 'function',
  parameters: [],
  returns: { name: 'value', shape: { kind: 'void' } },
  async: false,
};

/** Stands for `<button>Continue</button>`, which the harness and the test each make of it. */
const ELEMENT = objectField('element', [constantField('$element', 'button'), constantField('text', 'Continue')]);

function constantsOf<Type extends Primitive>(root: Node, type: 'string' | 'number'): Type[] {
  const found = new Set<Primitive>();
  walk(root, (node) => {
    if (node.type === 'Literal') found.add(constantOf(node)?.value);
    return (
      !/^(ImportDeclaration|JSXAttribute)$/.test(node.type) ||
      ('value' in node && Object(node.value).type !== 'Literal')
    );
  });
  return [...found].filter((value) => typeof value === type) as Type[];
}

/** Text stands in for anything that can be rendered, and a plain spy for a listener. */
function asProp(field: Field, { text }: ParsedSource): Field {
  const options = field.shape.kind === 'union' ? field.shape.options : [field.shape];
  const isNode =
    options.length > 3 &&
    ['string', 'number', 'object'].every((kind) => options.some((option) => option.kind === kind));
  const isElement = ['type', 'props'].every((key) => fieldsIn(field).some(({ name }) => name === key));
  const isCloned = field.name === 'children' && /\b(cloneElement|Children\.only)\(/.test(text);
  if (isCloned || (isElement && !isNode)) return { ...ELEMENT, name: field.name, optional: field.optional };
  const isChildren = field.name === 'children' && field.loose && !options.some(({ kind }) => kind === 'function');
  if (isNode || isChildren)
    return { name: field.name, shape: { kind: 'string' }, optional: field.optional, samples: ['Hello world'] };
  const isListener = /^(on|handle)[A-Z]|Handler$/.test(field.name) && !options.some(({ kind }) => kind === 'function');
  // Other kinds of value make React warn, and show nothing that a user of the component would do.
  const strict = { ...field, loose: false };
  if (!field.loose) return strict;
  if (isListener) return { ...strict, shape: SPY };
  if (/(className|ClassName)$/.test(field.name)) return { ...strict, shape: { kind: 'string' }, optional: true };
  return field.shape.kind === 'unknown' && !kindSuggestedBy(field.name)
    ? { ...strict, shape: { kind: 'string' } }
    : strict;
}

function staticOf(name: string, source: ParsedSource, { node, exported }: ReactSubject): Node | undefined {
  const assigned = nodesIn(source.program, 'AssignmentExpression').find(
    ({ left }) => chainOf(left)?.join() === `${exported.local},${name}`,
  )?.right;
  return assigned ?? nodesIn(node, 'PropertyDefinition').find(({ key }) => lastName(key) === name)?.value ?? undefined;
}

function declaredPropTypes(analysis: Analysis, source: ParsedSource, subject: ReactSubject): Field[] {
  const declared = staticOf('propTypes', source, subject);
  if (!declared) return [];
  const follow = followerIn(analysis.sources);
  const list = follow({ source, node: declared });
  // The library may be imported under any name, or member by member.
  const required = [...propertiesOf(list.node)]
    .filter(([, node]) => lastName(follow({ ...list, node }).node) === 'isRequired')
    .map(([name]) => name);
  return new SchemaReader(follow)
    .fieldsOf(list)
    .map((field) => ({ ...field, optional: !required.includes(field.name) }));
}

function classProps(analysis: Analysis, source: ParsedSource, node: Node): Field {
  const reads = nodesIn(node, 'MemberExpression').filter((read) => /^_?this\d*,props$/.test(`${chainOf(read)}`));
  const evidence = new Evidence(reads.map((read) => analysis.usage.of(read)));
  const type = reads[0] && typeAt(analysis, source, reads[0]);
  return (type && analysis.shapesIn(source.path)?.field('props', type, evidence, 0)) || inferField('props', evidence);
}

function propsField(analysis: Analysis, source: ParsedSource, subject: ReactSubject): Field {
  const { node } = subject;
  const own =
    isFunction(node) && !isClassComponent(source, subject)
      ? analysis.parametersOf(source, node)[0]
      : classProps(analysis, source, node);
  const declared = declaredPropTypes(analysis, source, subject);
  const defaults = propertiesOf(staticOf('defaultProps', source, subject));
  const variants =
    own?.shape.kind === 'union' && !own.loose ? own.shape.options.map((shape) => ({ ...own, shape })) : [own];
  const options = variants.map((variant) => {
    const used = fieldsIn(variant).map((field) => {
      const typed = declared.find(({ name }) => name === field.name);
      const shape = typed && !/^(unknown|function)$/.test(typed.shape.kind) ? typed.shape : field.shape;
      return { ...field, shape, optional: defaults.has(field.name) || (typed ? typed.optional : field.optional) };
    });
    const unused = declared.filter(({ name, optional }) => !optional && !used.some((field) => field.name === name));
    const given = [...used, ...unused].filter(({ name }) => !/^(key|ref)$/.test(name));
    return objectField(
      'props',
      given.map((field) => asProp(field, source)),
    );
  });
  return options.length === 1 ? (options[0] as Field) : oneOfField('props', options);
}

function attributesOf(element: Extract<Node, { type: 'JSXOpeningElement' }>): Map<string, string> {
  return new Map(
    nodesIn(element, 'JSXAttribute').flatMap(({ name, value }) =>
      name.type === 'JSXIdentifier' && value?.type === 'Literal' ? [[name.name, String(value.value)] as const] : [],
    ),
  );
}

/** One value for each field that is typed into. The harness reads the name and the position from the key. */
function formField(source: ParsedSource, samples: string[]): Field[] {
  const inputs = nodesIn(source.program, 'JSXOpeningElement')
    .filter(({ name }) => /^(input|textarea|\w*(Input|Field|Textarea))$/.test(source.text.slice(name.start, name.end)))
    .map(attributesOf)
    .filter((attributes) => !/^(checkbox|radio|submit|button|reset|file|hidden)$/.test(attributes.get('type') ?? ''));
  const fields = inputs.slice(0, 8).map((attributes, position): Field => {
    const type = attributes.get('type') ?? '';
    const name = /^(email|password|url|date)$/.test(type)
      ? type
      : ['name', 'id', 'label', 'aria-label', 'placeholder'].map((key) => attributes.get(key)).find(Boolean);
    return {
      name: `${position}_${name ?? 'text'}`,
      shape: { kind: /^(number|range)$/.test(type) ? 'number' : 'string' },
      samples: ['', ...samples],
    };
  });
  return fields.length > 0 && /\bonSubmit\b|<button|<Button/.test(source.text)
    ? [optional(objectField('form', fields))]
    : [];
}

export function delayField({ program }: ParsedSource, name: string): Field {
  const samples = constantsOf<number>(program, 'number').filter((value) => value >= 50);
  return { name, shape: { kind: 'number' }, samples, range: [1, 600_000] };
}

export const pendingField = ({ text }: ParsedSource): Field[] =>
  /\bawait\b|\.then\(/.test(text) ? [optional(constantField('pending', true))] : [];

/** The parameters of `playComponent`'s caller: the props, and the script. */
export function componentParameters(
  analysis: Analysis,
  source: ParsedSource,
  subject: ReactSubject,
  stage: Stage,
): Field[] {
  const samples = constantsOf<string>(source.program, 'string').filter((text) => text.length < 20);
  const typing: Field[] = /input|textarea|Field/i.test(source.text)
    ? [{ name: 'text', shape: { kind: 'string' }, samples }]
    : [];
  if (/["']email["']/.test(source.text)) typing.push({ name: 'email', shape: { kind: 'string' } });
  if (/["'](number|range)["']/.test(source.text)) typing.push({ name: 'quantity', shape: { kind: 'number' } });
  const move = oneOfField(
    'move',
    Array.from({ length: MOVES }, (_, index) => constantField('move', index)),
  );
  const parts = [move, ...typing, ...(stage.usesTimers ? [delayField(source, 'delay')] : [])];
  const isInteractive = stage.hearsPage || stage.usesTimers || /\bon[A-Z]\w+/.test(source.text);
  const steps = isInteractive
    ? ['first', 'second', 'third', 'fourth'].map((name) => optional(objectField(name, parts)))
    : [];
  return [
    propsField(analysis, source, subject),
    objectField('script', [...formField(source, samples), ...steps, ...pendingField(source)]),
  ];
}
