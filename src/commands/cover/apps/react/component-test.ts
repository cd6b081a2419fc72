// Writes a finding about a component as a test.
import { frameworkOf } from '../../../../runners/frameworks.js';
import { objectOf } from '../../../../test-code/style/code.js';
import { entriesOf, itemsOf, literalOf, type Take, type Title } from '../take.js';
import { chooseClaims, deedsOf, isOnlyTyping, notesOf } from './claims.js';
import { titleOf } from './component-title.js';
import { claimCode, deedCode } from './page-code.js';
import { arrange, awaiting, type Plan, waitCode, writeThrow } from './plan.js';

function elementCode(take: Take, { entry, habits }: Plan): string {
  const { script, setting } = take;
  const props = [...entriesOf(take.args[0])].filter(
    ([, value]) => value.kind !== 'literal' || value.value !== undefined || !value.field?.optional,
  );
  const { testFile, runner, neighbor } = script.style;
  const takesJsx =
    testFile.endsWith('x') ||
    (frameworkOf(runner).dialect.jsxInJs &&
      testFile.endsWith('.js') &&
      /\/>|<\//.test(setting.sources.text(neighbor ?? entry.from) ?? ''));
  const codes = props.map(([name, value]): [string, string] => {
    const [tag, text] = ['$element', 'text'].map((key) => literalOf(entriesOf(value).get(key)));
    if (tag !== 'button' || text !== 'Continue') return [name, script.print(value)];
    return [name, takesJsx ? `<${tag}>${text}</${tag}>` : `createElement('${tag}', null, '${text}')`];
  });
  if (!takesJsx) return `createElement(${entry.as}${codes.length > 0 ? `, ${objectOf(codes)}` : ''})`;
  // No statement names it, so it would be dropped from the imports as unused.
  if (habits.classicJsx)
    script.preamble.push(
      script.style.modules === 'esm' ? "import React from 'react';" : "const React = require('react');",
    );
  const plainText = (code: string): string | undefined => /^'((?! )[^'"\\{}<>&]*(?<! ))'$/.exec(code)?.[1];
  const attributes = codes.flatMap(([name, code]) => {
    if (name === 'children') return [];
    if (!/^[A-Za-z_][\w-]*$/.test(name)) return [`{...${objectOf([[name, code]])}}`];
    return [
      code === 'true' ? name : plainText(code) === undefined ? `${name}={${code}}` : `${name}="${plainText(code)}"`,
    ];
  });
  const children = codes.find(([name]) => name === 'children')?.[1];
  const opening = `<${[entry.as, ...attributes].join(' ')}`;
  return children === undefined
    ? `${opening} />`
    : `${opening}>${plainText(children) || (children.startsWith('<') ? children : `{${children}}`)}</${entry.as}>`;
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
