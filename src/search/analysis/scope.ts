import type { Node } from 'oxc-parser';
import { isFunction, walk } from '../../source/ast.js';
import { ValueUse } from './use.js';

/** The variables of one function, or of a module. */
export class VariableUses {
  readonly names = new Map<string, ValueUse>();
  readonly returns = new ValueUse();

  constructor(private readonly outer?: VariableUses) {}

  /** Names are declared ahead, and a function's blocks share one scope. */
  declare(body: Node): void {
    const add = (pattern: Node): void =>
      walk(pattern, (node, parent) => {
        const isBinding = node.type === 'Identifier' && !(parent?.type === 'Property' && parent.value !== node);
        if (isBinding && !this.names.has(node.name)) this.names.set(node.name, new ValueUse(node.name));
        return !(parent?.type === 'AssignmentPattern' && parent.right === node) && node.type !== 'TSTypeAnnotation';
      });
    if (isFunction(body)) for (const parameter of body.params) add(parameter);
    walk(body, (node) => {
      if (
        node !== body &&
        /^(VariableDeclarator|FunctionDeclaration|ClassDeclaration)$/.test(node.type) &&
        'id' in node &&
        node.id
      )
        add(node.id);
      if (node.type === 'CatchClause' && node.param) add(node.param);
      return node === body || !isFunction(node);
    });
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
