import { at, byRole } from '../../browser/locators.js';
import type { Player, View } from '../../browser/player.js';
import { FIELD_ROLES, PRESSED_ROLES, type TreeNode } from '../../browser/tree.js';
import type { ElementTarget, PageAction } from '../../domain/browser-steps.js';
import type { ControlFacts } from '../../domain/playwright-protocol.js';
import type { JourneyGoal } from './goal.js';

const MOST_CONTROLS = 80;
const MOST_FIELDS = 20;
const SUBMITS =
  /\b(submit|save|send|continue|next|done|ok|go|apply|add|create|confirm|verify|connect|sign|log|register|search)/i;
const BACKS_OUT = /\b(cancel|back|previous|close|show|hide|toggle|reset)\b/i;

export interface PageControl {
  node: TreeNode;
  target: ElementTarget;
}
export type FormField = PageControl & { facts: ControlFacts };

/** Fields that are sent together. */
export interface Form {
  fields: FormField[];
  submit: PageAction;
  /** The submit control's name, or ''. */
  name: string;
}

/** What can be filled in or pressed, each named so that it alone is meant. */
export function controlsOf({ nodes }: View): PageControl[] {
  return nodes
    .filter(({ role }) => FIELD_ROLES.has(role) || PRESSED_ROLES.has(role))
    .map((node, _, controls) => {
      const { role, name } = node;
      const alike = controls.filter((other) => other.role === role && (name === '' || other.name === name));
      return { node, target: { name, role, ...((alike.length > 1 || name === '') && { nth: alike.indexOf(node) }) } };
    });
}

/** Tells one form from another, whatever is filled in. */
export const signatureOf = ({ fields }: Form): string =>
  fields
    .map(({ facts, node }) => `${facts.type} ${facts.hints.replace(/[:«_]r\w*[:»_]/g, '').trim() || node.name}`)
    .join('|');

function formOf(members: FormField[], goal: JourneyGoal): Form | undefined {
  const editable = members.filter(
    ({ node, facts }) => FIELD_ROLES.has(node.role) && facts.editable && facts.type !== 'file',
  );
  const [first] = editable;
  if (!first) return undefined;
  const fields = editable.slice(0, MOST_FIELDS).map((field) => withPlainestTarget(field, editable));

  const isInForm = first.facts.form !== -1;
  // Outside a <form>, a button above the fields belongs to something else.
  const nearby = isInForm ? members : members.slice(members.indexOf(first));
  const buttons = nearby.filter(({ node }) => node.role === 'button');
  const hasSubmit = isInForm && buttons.some(({ facts }) => facts.type === 'submit');
  const isAllowed = ({ node, facts }: FormField): boolean => !goal.forbids(node.name) && !goal.forbids(facts.action);
  const score = (button: FormField): number => scoreAsSubmit(button, hasSubmit, goal);
  const [button] = buttons.filter((each) => isAllowed(each) && score(each) > 0).sort((a, b) => score(b) - score(a));
  if (button) return { fields, submit: { do: 'click', target: button.target }, name: button.node.name };

  const typed = fields.filter(
    ({ facts, node }) => facts.tag === 'input' && /box$|^spin/.test(node.role) && node.role !== 'checkbox',
  );
  const target = typed.at(-1)?.target;
  // Enter presses the form's first button, whatever that does.
  const isEnterSafe = !isInForm || [first, ...buttons].every(isAllowed);
  if (!target || !isEnterSafe) return undefined;
  return { fields: isInForm ? fields : typed, submit: { do: 'press', key: 'Enter', target }, name: '' };
}

/** A label is enough to find a field, unless several share it. */
function withPlainestTarget(field: FormField, all: readonly FormField[]): FormField {
  const { name } = field.node;
  const isShared = all.some((other) => other !== field && other.node.name === name) || field.target.nth !== undefined;
  return isShared ? field : { ...field, target: { name } };
}

/** How likely it is that this button sends the form. 0: it does not. */
function scoreAsSubmit({ node, facts }: FormField, formHasSubmit: boolean, goal: JourneyGoal): number {
  if (facts.type === 'reset') return 0;
  if (BACKS_OUT.test(node.name) && goal.fit(node.name) === 0) return 0;
  // Beside a real submit button, another one does something else, whatever it is called.
  if (formHasSubmit && facts.type !== 'submit') return 0;
  let score = 2 * goal.fitOfControl(node.name);
  if (facts.submits) score += 1;
  if (formHasSubmit) score += 0.25;
  if (SUBMITS.test(node.name)) score += 0.5;
  return score;
}

/** The page's forms. Fields outside any form count as one. */
export async function formsOf(player: Player, goal: JourneyGoal): Promise<Form[]> {
  const view = await player.view();
  const inDialog = view.nodes.some(({ role, within }) => FIELD_ROLES.has(role) && within.includes('dialog'));
  const controls = controlsOf(view)
    .filter(
      ({ node }) =>
        (FIELD_ROLES.has(node.role) || node.role === 'button') && (!inDialog || node.within.includes('dialog')),
    )
    .slice(0, MOST_CONTROLS);
  const locators = controls.map(({ target: { role = '', name, nth } }) =>
    at(byRole(role, name === '' ? undefined : JSON.stringify(player.actual(name))).exact, nth),
  );
  const facts = await player.live.inspect(locators);
  const groups = new Map<number, FormField[]>();
  for (const [index, control] of controls.entries()) {
    const own = facts[index];
    if (own) groups.set(own.form, [...(groups.get(own.form) ?? []), { ...control, facts: own }]);
  }
  return [...groups.values()].flatMap((members) => formOf(members, goal) ?? []);
}
