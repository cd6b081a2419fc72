// The imports that a test and its harness share.
import type { Import } from '../../../domain/candidate.js';
import type { ParsedSource } from '../../../source/ast.js';
import type { ExportBinding } from '../../../source/exports.js';
import { moduleName, variableFor } from '../../../source/identifiers.js';
import { member, quote } from '../../../test-code/style/code.js';
import type { HouseStyle } from '../../../test-code/style/house-style.js';

export const fromPackage = (from: string, name: string, as = name): Import => ({ from, local: false, name, as });

/** What `require` gives, which ESM knows as the default export. */
export const mainExport = (from: string, as: string, style: HouseStyle): Import =>
  fromPackage(from, style.modules === 'esm' ? 'default' : '*', as);

export function importOf(source: ParsedSource, { name, local }: ExportBinding, style: HouseStyle): Import {
  const as = variableFor(/^(default|\*)$/.test(name) ? (local ?? moduleName(source.path)) : name);
  return { from: source.path, local: true, name: name === '*' && style.modules === 'esm' ? 'default' : name, as };
}

function codeOf({ from, name }: Import): string {
  const module = `require(${quote(from)})`;
  if (name === '*') return module;
  return name === 'default' ? `apps.defaultOf(${module})` : member(module, name);
}

/** The same names for a harness. */
export function requireLines(imports: readonly Import[]): string[] {
  const byName = new Map(imports.map((wanted) => [wanted.as, wanted]));
  return [...byName.values()].map((wanted) => `const ${wanted.as} = ${codeOf(wanted)};`);
}
