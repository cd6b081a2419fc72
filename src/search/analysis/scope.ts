import type { Node } from 'oxc-parser';
import type { ParsedSource } from '../../source/ast.js';
import { variablesOwnedBy } from '../../source/scopes.js';
import { ValueUse } from './use.js';

/** The variables of one function, or of a module. */
export class VariableUses {
  readonly names = new Map<string, ValueUse>();
  readonly returns = new ValueUse();

  constructor(private readonly outer?: VariableUses) {}

  /** Names are declared ahead, and a function's blocks share one scope. */
  declare(source: ParsedSource, owner: Node): void {
    for (const name of variablesOwnedBy(source, owner)) {
      if (!this.names.has(name)) this.names.set(name, new ValueUse(name));
    }
  }

  /** A name that nothing declares is taken to be the module's. */
  named(name: string): ValueUse {
    const use = this.names.get(name) ?? this.outer?.named(name);
    if (use) return use;
    const global = new ValueUse(name);
    this.names.set(name, global);
    return global;
  }
}
