// The imports that a test and its harness share.
import { posix } from 'node:path';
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

/** The same names for a CommonJS harness that stands beside the file `beside`. */
export function requireLines(imports: readonly Import[], beside: string): string[] {
  return [...new Map(imports.map((wanted) => [wanted.as, wanted])).values()].map(({ from, local, name, as }) => {
    const module = `require(${quote(local ? `./${posix.relative(posix.dirname(beside), from)}` : from)})`;
    const value = name === '*' ? module : name === 'default' ? `${module}.default ?? ${module}` : member(module, name);
    return `const ${as} = ${value};`;
  });
}
