// What a request to a route may hold.

import type { Field } from '../../../../domain/search/shape.js';
import { Evidence, inferField } from '../../../../search/analysis/inferred-shapes.js';
import type { Analysis } from '../../../../search/analysis/signatures.js';
import { type FunctionNode, isFunction, type ParsedSource } from '../../../../source/ast.js';
import { constantOf } from '../../../../source/syntax.js';
import { fieldsIn, objectField } from '../fields.js';
import { decoration, type Route } from './find-routes.js';
import { declaredData, type Part, type Parts, RequestReader } from './request-reader.js';

/** A client can send anything, so every field may also be left out or have another type. */
function loosened(field: Field): Field {
  const { shape } = field;
  if (shape.kind === 'object')
    return { ...field, loose: true, shape: { kind: 'object', fields: shape.fields.map(loosened) } };
  return { ...field, loose: true, shape: shape.kind === 'array' ? { ...shape, item: loosened(shape.item) } : shape };
}

function controllerParts(analysis: Analysis, source: ParsedSource, method: FunctionNode): Parts {
  const parts: Parts = {};
  const uses = analysis.usage.of(method)?.definition?.parameters ?? [];
  for (const [index, parameter] of method.params.entries()) {
    const marked = decoration(parameter, /^(Body|Param|Query|Headers)$/);
    if (!marked) continue;
    const part = marked.name.toLowerCase().replace('param', 'params') as Part;
    const key = marked.args[0] && constantOf(marked.args[0])?.value;
    const [name, evidence] = [typeof key === 'string' ? key : part, new Evidence([uses[index]])];
    const field = declaredData(analysis, source, parameter, name, evidence) ?? inferField(name, evidence);
    const optional = parameter.type === 'AssignmentPattern' || ('optional' in parameter && parameter.optional === true);
    parts[part] = name === part ? field : objectField(part, [...fieldsIn(parts[part]), { ...field, optional }]);
  }
  return parts;
}

/** On the wire these are text, so a number is as good as a word. */
function onTheWire(field: Field): Field {
  const options = field.shape.kind === 'union' ? field.shape.options : [field.shape];
  const isPlain = options.every(({ kind }) => /^(number|literal)$/.test(kind));
  const samples = (field.samples ?? []).map((sample) =>
    typeof sample === 'string' && /\w $/.test(sample) ? `${sample}token` : sample,
  );
  return {
    ...field,
    samples,
    shape: isPlain ? field.shape : { kind: 'union', options: [{ kind: 'string' }, { kind: 'number' }] },
  };
}

/** The shape of the harness's `Parts` for a route. */
export function requestField(analysis: Analysis, source: ParsedSource, route: Route, path: string): Field {
  const [method] = route.nest ? route.handlers : [];
  const parts =
    method && isFunction(method)
      ? controllerParts(analysis, source, method)
      : new RequestReader(analysis).partsOf(source, route);
  const params = [...path.matchAll(/:(\w+)/g)].map(([, name = '']): Field => {
    const known = fieldsIn(parts.params).find((field) => field.name === name);
    return { ...onTheWire(known ?? { name, shape: { kind: 'unknown' } }), optional: false, loose: false };
  });
  const texts = (part: Part): Field[] => fieldsIn(parts[part]).map((field) => ({ ...onTheWire(field), loose: true }));
  const groups = [
    objectField('params', params),
    objectField('query', texts('query')),
    objectField('headers', texts('headers')),
  ];
  const body =
    parts.body && route.method !== 'get'
      ? [{ ...loosened(parts.body), name: 'body', optional: false, loose: false }]
      : [];
  return objectField('request', [...groups.filter((group) => fieldsIn(group).length > 0), ...body]);
}
