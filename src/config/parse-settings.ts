import { isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { messageOf, UserError } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { decodeDocument } from '../source/text.js';
import { didYouMean } from './typed-text.js';

const MAX_NESTING = 32;

export function parseSettings<Schema extends z.ZodType>(
  schema: Schema,
  path: string,
  content: Buffer,
): z.infer<Schema> {
  const refuse = (cause: string, remedy: string): UserError => new UserError('BAD_SETTINGS', { cause, remedy });
  if (content.length > LIMITS.settingsBytes) {
    throw refuse(`${path} has ${content.length} bytes, and the limit is ${LIMITS.settingsBytes}.`, 'Shorten it.');
  }
  const text = tidy(decodeDocument(content));
  if (new RegExp(`([[{-]\\s*){${MAX_NESTING}}`).test(text.replace(/#.*/g, ''))) {
    throw refuse(`${path} is nested more than ${MAX_NESTING} deep.`, 'Flatten it: no setting needs that.');
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const placeOf = (offset = 0): string => `${path}:${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) throw refuse(`${placeOf(syntax.pos[0])} is not valid YAML: ${syntax.message}.`, 'Correct that line.');

  let value: unknown;
  try {
    // A key with nothing after it is as good as absent.
    value = document.toJS({ reviver: (_, item) => item ?? undefined }) ?? {};
  } catch (error) {
    throw refuse(`${path} cannot be read: ${messageOf(error)}.`, 'Write the values out in place of the aliases.');
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;

  const problems = parsed.error.issues.flatMap((issue) => {
    const node = document.getIn(issue.path, true);
    if (issue.code !== 'unrecognized_keys') {
      const place = placeOf(isNode(node) ? node.range?.[0] : 0);
      if (issue.path.length === 0) return `${place}: expected lines of the form "key: value".`;
      const found = isScalar(node) ? `, and found "${String(node.value)}"` : '';
      return `${place}: ${issue.path.join('.')}: ${issue.message}${found}.`;
    }
    const known = keysAt(schema, issue.path);
    return issue.keys.map((key) => {
      const keyNode = isMap(node) ? node.items.find((item) => String(item.key) === key)?.key : undefined;
      const guess = didYouMean(key, known);
      const hint = guess ? `Did you mean "${guess}"?` : `The settings here are ${known.join(', ')}.`;
      return `${placeOf(isNode(keyNode) ? keyNode.range?.[0] : 0)}: "${key}" is no setting. ${hint}`;
    });
  });
  throw refuse(problems.join('\n'), `Correct ${path}. docs/settings.md describes each setting.`);
}

/** Undoes what editors and pasting from a web page do to YAML. */
function tidy(text: string): string {
  return text
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/^[ \t]+/gm, (indent) => indent.replaceAll('\t', '  '))
    .replace(/^(\s*(?:- )?[A-Za-z]+):(?=[^\s/])/gm, '$1: ')
    .replace(/(: +|- +)[“‘]([^\n“”‘’]*)[”’] *$/gm, (_, lead: string, inner: string) => lead + JSON.stringify(inner));
}

function keysAt(schema: z.ZodType, path: readonly PropertyKey[]): string[] {
  type DescribedSchema = { properties?: Record<string, DescribedSchema>; items?: DescribedSchema } | undefined;
  let at = z.toJSONSchema(schema, { unrepresentable: 'any' }) as DescribedSchema;
  for (const key of path) at = typeof key === 'number' ? at?.items : at?.properties?.[String(key)];
  return Object.keys(at?.properties ?? {});
}
