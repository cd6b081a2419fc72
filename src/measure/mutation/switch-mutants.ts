import MagicString from 'magic-string';
import type { Mutant, SwitchSite } from './mutant.js';

/** In the message of the error that a mutant throws at its hit limit. */
export const ENDLESS = 'The mutant loops without end';

const SWITCH = '__assayerOn';

/** A hoisted declaration in old syntax, so that it works in import cycles and under any compiler target. */
const SWITCH_FUNCTION = [
  `function ${SWITCH}(id) { var probe = globalThis.__assayer; if (!probe) return false; var on = probe.mutant === id;`,
  `if ((on || !probe.mutant) && probe.reach && probe.reach(id, ${SWITCH}) === true) throw new Error('${ENDLESS}');`,
  'return on; }',
].join(' ');

/** Without this, a bracket at the start of a statement would continue the line before it. */
const leadOf = (site: SwitchSite): string => (site.form === 'expression' && site.opensStatement ? 'void 0, ' : '');

/** The file with one mutant written into it. Lines keep their numbers. */
export function applyMutant(text: string, { site }: Mutant): string {
  const lineBreaks = text.slice(site.start, site.end).replace(/[^\n]/g, '');
  const code = site.form === 'expression' ? `${leadOf(site)}(${site.text}${lineBreaks})` : lineBreaks;
  return text.slice(0, site.start) + code + text.slice(site.end);
}

/**
 * The file with all these mutants in it, each active while `globalThis.__assayer.mutant` is its id.
 * Passing the active one, or any while none is, calls `globalThis.__assayer.reach(id)`. Lines keep their numbers.
 */
export function switchMutants(text: string, mutants: readonly Mutant[]): string {
  if (mutants.length === 0) return text;
  const code = new MagicString(text);
  const size = ({ site }: Mutant): number => site.end - site.start + (site.form === 'expression' ? 0 : 0.5);
  // Inner sites go first, and each later one wraps what is there.
  for (const { id, site, file } of mutants.toSorted((one, other) => size(one) - size(other))) {
    const isOn = `${SWITCH}(${id})`;
    if (site.form === 'body') code.prependRight(site.start, `if (${isOn}) return; `);
    else if (site.form !== 'expression') code.prependRight(site.start, `if (!${isOn}) { `).appendLeft(site.end, ' }');
    else if (site.start === site.end) code.appendLeft(site.start, `!${isOn}`);
    else {
      // With `never`, the expression keeps its type for the files that import this one.
      const mutated = /\.[cm]?tsx?$/.test(file) ? `(${site.text}) as never` : `(${site.text})`;
      code.prependRight(site.start, `${leadOf(site)}(${isOn} ? ${mutated} : (`).appendLeft(site.end, '))');
    }
  }
  return `${code}\n${SWITCH_FUNCTION}\n`;
}
