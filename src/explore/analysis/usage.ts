// Follows values through assignments, calls and properties, and notes what is done with each.
import type { Node } from 'oxc-parser';
import type { Field } from '../../domain/search/shape.js';
import { childrenOf, type FunctionNode, isFunction, type ParsedSource } from '../../source/ast.js';
import { samplesOf } from '../patterns.js';
import { noteKnownCall } from './known-calls.js';
import { noteBinary } from './operators.js';
import type { SchemaReader } from './schemas.js';
import { Scope } from './scope.js';
import { constantOf, isFarewell, keyName, lastName, nameOf, unwrapped } from './syntax.js';
import { Use } from './use.js';

export class Usage {
  /** The use of each expression and function. */
  readonly #uses = new Map<Node, Use>();
  /** Every property that the code reads, by name. */
  readonly properties = new Map<string, Use[]>();
  /** Functions by name, for calls across files and through `this`. */
  readonly #definitions = new Map<string, Use[]>();
  readonly #calls: { callee: Use; name: string | undefined; args: Use[]; result: Use }[] = [];
  /** Comparisons with names, whose constants are known only once every file is read. */
  readonly #comparisons: [Use, Use][] = [];
  /** All of a file's classes share one `this`. */
  #self = new Use('this');
  #scope = new Scope();
  #source: ParsedSource | undefined;
  readonly #ancestors: Node[] = [];

  constructor(
    sources: readonly ParsedSource[],
    private readonly schemas: SchemaReader,
  ) {
    for (const source of sources) {
      const { program } = source;
      this.#source = source;
      this.#self = new Use('this');
      this.#scope = new Scope();
      this.#scope.declare(program);
      this.visit(program);
    }
    for (const { callee, name, args, result } of this.#calls) {
      const named = this.#definitions.get(name ?? '') ?? [];
      for (const { definition } of callee.definition ? [callee] : named.length <= 3 ? named : []) {
        for (const [index, parameter] of definition?.parameters.entries() ?? []) args[index]?.flows.add(parameter);
        definition?.returns.flows.add(result);
      }
    }
    for (const [use, other] of this.#comparisons) for (const value of other.holds) use.samples.add(value);
  }

  of(node: Node): Use | undefined {
    return this.#uses.get(node);
  }

  compare(use: Use, other: Use): void {
    this.#comparisons.push([use, other]);
  }

  schemaAt(node: Node): Field | undefined {
    return this.#source && this.schemas.fieldOf('value', { source: this.#source, node });
  }

  property(owner: Use, name: string): Use {
    const isNew = !owner.fields.has(name);
    const use = owner.field(name);
    if (isNew && owner.name !== 'exports') this.properties.set(name, [...(this.properties.get(name) ?? []), use]);
    return use;
  }

  #bind(pattern: Node, value: Use): void {
    if (pattern.type === 'AssignmentPattern') {
      value.optional = true;
      this.#suggest(value, this.visit(pattern.right));
      this.#bind(pattern.left, value);
    } else if (pattern.type === 'ObjectPattern') {
      for (const each of pattern.properties) {
        if (each.type === 'RestElement') this.#bind(each.argument, value);
        else this.#bind(each.value, this.property(value, keyName(each.key, each.computed) ?? 'key'));
      }
    } else if (pattern.type === 'ArrayPattern') {
      value.kinds.add('array');
      for (const each of pattern.elements) if (each) this.#bind(each, value.items());
    } else if (pattern.type === 'RestElement') value.flows.add(this.visit(pattern.argument).items());
    else if (pattern.type === 'TSParameterProperty') {
      this.#bind(pattern.parameter, value);
      const inner = pattern.parameter.type === 'AssignmentPattern' ? pattern.parameter.left : pattern.parameter;
      value.flows.add(this.#self.field(lastName(inner) ?? ''));
    } else if (value === this.#self && pattern.type === 'Identifier') this.#scope.names.set(pattern.name, value);
    else {
      const target = this.visit(pattern);
      value.flows.add(target);
      target.definition ??= value.definition;
      for (const held of value.holds) if (target.holds.size < 40) target.holds.add(held);
      for (const [key, { holds }] of value.fields) for (const held of holds) target.field(key).holds.add(held);
    }
  }

  /** A default value shows what kind of value is expected. */
  #suggest(use: Use, fallback: Use): void {
    for (const kind of fallback.kinds) if (kind.startsWith('is:')) use.kinds.add(`${kind.slice(3)}?`);
    if (fallback.definition) use.kinds.add('function?');
  }

  #function(node: FunctionNode): Use {
    const use = node.type === 'FunctionDeclaration' && node.id ? this.#scope.named(node.id.name) : new Use();
    const name = nameOf(node, this.#ancestors.slice(0, -1));
    if (name) this.#definitions.set(name, [...(this.#definitions.get(name) ?? []), use]);
    const outer = this.#scope;
    this.#scope = new Scope(outer);
    if (node.type !== 'ArrowFunctionExpression') this.#scope.names.set('arguments', new Use('values'));
    this.#scope.declare(node);
    const parameters = node.params.map((parameter) => {
      const inner = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
      const bare =
        inner.type === 'AssignmentPattern' ? inner.left : inner.type === 'RestElement' ? inner.argument : inner;
      const value = new Use(
        bare.type === 'Identifier' ? bare.name : bare.type === 'ArrayPattern' ? 'items' : 'options',
      );
      this.#bind(parameter, value);
      if ('typeAnnotation' in bare && bare.typeAnnotation) this.#noteType(value, bare.typeAnnotation.typeAnnotation);
      return value;
    });
    const { returns, names } = this.#scope;
    use.definition = { parameters, returns };
    const result = node.body && this.visit(node.body);
    if (node.body?.type !== 'BlockStatement') result?.flows.add(returns);
    if (node.async) returns.kinds.add('async');
    const everything = names.get('arguments');
    if (everything && (everything.item || everything.flows.size + everything.fields.size + everything.kinds.size > 0))
      use.item = everything.items();
    this.#scope = outer;
    return use;
  }

  #call(node: Extract<Node, { type: 'CallExpression' | 'NewExpression' }>): Use {
    const callee = this.visit(node.callee);
    const args = node.arguments.map((argument) => this.visit(argument));
    const target = unwrapped(node.callee);
    const receiver = target.type === 'MemberExpression' ? this.of(target.object) : undefined;
    const result = callee.returned();
    callee.kinds.add('function');
    callee.optional ||= 'optional' in node && node.optional;
    const parent = this.#ancestors.at(-2);
    callee.needed ||=
      !(parent && isFarewell(parent)) &&
      parent?.type !== 'ExpressionStatement' &&
      (parent?.type !== 'AwaitExpression' || this.#ancestors.at(-3)?.type !== 'ExpressionStatement');
    if (args.length >= callee.args.length) callee.args.splice(0, args.length, ...args);
    const isKnown = noteKnownCall({ node, callee, receiver, args, result, usage: this });
    if (!isKnown) this.#calls.push({ callee, name: lastName(node.callee), args, result });
    return result;
  }

  #tested(node: Node | null): void {
    const use = node && this.visit(node);
    if (use) Object.assign(use, { optional: true }).kinds.add('boolean??');
  }

  /** The use of an expression. A statement has one that nothing reads. */
  visit(node: Node): Use {
    const known = this.#uses.get(node);
    if (known) return known;
    this.#ancestors.push(node);
    const use = this.#evaluate(node) ?? new Use();
    for (const child of isFunction(node) || node.type.startsWith('TS') || node.type === 'MemberExpression'
      ? []
      : childrenOf(node)) {
      if (!/Pattern$/.test(child.type)) this.visit(child);
    }
    this.#ancestors.pop();
    this.#uses.set(node, use);
    return use;
  }

  #evaluate(node: Node): Use | undefined {
    const constant = constantOf(node);
    if (constant) {
      const use = new Use();
      use.holds.add(constant.value);
      if (constant.value !== null && constant.value !== undefined) use.kinds.add(`is:${typeof constant.value}`);
      return use;
    }
    if (node.type === 'TSAsExpression') this.#noteType(this.visit(node.expression), node.typeAnnotation);
    if (unwrapped(node) !== node) return this.visit(unwrapped(node));
    if (isFunction(node)) return this.#function(node);
    const made = new Use();
    switch (node.type) {
      case 'Identifier':
        return this.#scope.named(node.name);
      case 'ThisExpression':
        return this.#self;
      case 'Literal':
        for (const text of 'regex' in node ? samplesOf(node.regex.pattern, node.regex.flags) : []) made.holds.add(text);
        return made;
      case 'TemplateLiteral':
        for (const part of node.expressions) this.visit(part).kinds.add('string?');
        made.kinds.add('is:string');
        return made;
      case 'MemberExpression': {
        const [owner, name] = [this.visit(node.object), keyName(node.property, node.computed)];
        owner.optional ||= node.optional;
        if (name !== undefined) return this.property(owner, name);
        const key = this.visit(node.property);
        const isIndex =
          node.property.type !== 'Identifier'
            ? node.property.type !== 'MemberExpression'
            : /^([ijkn]|idx|index|pos|\w+Index)$/.test(key.name);
        owner.kinds.add(isIndex ? 'array?' : 'keyed?');
        this.compare(key, owner);
        return owner.items();
      }
      case 'ArrayExpression':
        for (const element of node.elements) {
          for (const held of element ? this.visit(element).holds : []) made.holds.add(held);
        }
        made.kinds.add('is:array');
        return made;
      case 'ObjectExpression':
        for (const each of node.properties) {
          const key = each.type === 'Property' ? keyName(each.key, each.computed) : undefined;
          if (each.type === 'SpreadElement') this.visit(each.argument).flows.add(made);
          if (each.type !== 'Property' || key === undefined) continue;
          this.#ancestors.push(each);
          this.#bindField(this.visit(each.value), made.field(key));
          this.#ancestors.pop();
          made.holds.add(key);
        }
        made.kinds.add('is:object');
        return made;
      case 'SpreadElement':
        this.visit(node.argument).kinds.add(this.#ancestors.at(-2)?.type === 'ObjectExpression' ? 'object?' : 'array');
        return undefined;
      case 'AwaitExpression':
        return Object.assign(this.visit(node.argument), { awaited: true });
      case 'UnaryExpression':
        if (node.operator === '!') this.#tested(node.argument);
        else if (/^[-+~]$/.test(node.operator)) this.visit(node.argument).kinds.add('number');
        return undefined;
      case 'UpdateExpression':
        this.visit(node.argument).kinds.add('number');
        return undefined;
      case 'BinaryExpression':
        return noteBinary(this, node as Extract<Node, { type: 'BinaryExpression' }>);
      case 'LogicalExpression':
        this.#tested(node.left);
        if (node.operator !== '&&') this.#suggest(this.visit(node.left), this.visit(node.right));
        for (const side of node.operator === '&&' ? [node.right] : [node.left, node.right])
          this.visit(side).flows.add(made);
        return made;
      case 'ConditionalExpression':
        this.#tested(node.test);
        for (const side of [node.consequent, node.alternate]) this.visit(side).flows.add(made);
        return made;
      case 'CallExpression':
      case 'NewExpression':
        return this.#call(node);
      case 'AssignmentExpression': {
        const value = this.visit(node.right);
        if (node.operator === '=' && node.left.type === 'MemberExpression') {
          const [owner, name] = [this.visit(node.left.object), keyName(node.left.property, node.left.computed)];
          if (name !== undefined && !owner.fields.has(name)) owner.filled.add(name);
        }
        if (node.operator === '=' || /^[|?&]{2}/.test(node.operator)) this.#bind(node.left, value);
        else
          value.kinds.add(
            node.operator === '+=' ? (this.visit(node.left).holds.has('') ? 'string?' : 'number?') : 'number',
          );
        return value;
      }
      default:
        this.#noteStatement(node);
        return undefined;
    }
  }

  #noteStatement(node: Node): void {
    switch (node.type) {
      case 'VariableDeclarator':
        if (node.init) this.#bind(node.id, this.visit(node.init));
        this.#noteState(node);
        if (node.init && node.id.typeAnnotation)
          this.#noteType(this.visit(node.init), node.id.typeAnnotation.typeAnnotation);
        break;
      case 'PropertyDefinition':
        if (node.value)
          this.#bindField(this.visit(node.value), this.#self.field(keyName(node.key, node.computed) ?? ''));
        break;
      case 'ReturnStatement':
        if (node.argument) this.visit(node.argument).flows.add(this.#scope.returns);
        break;
      case 'IfStatement':
      case 'WhileStatement':
        this.#tested(node.test);
        break;
      case 'SwitchStatement': {
        const isType = node.discriminant.type === 'UnaryExpression' && node.discriminant.operator === 'typeof';
        const subject = this.visit(
          node.discriminant.type === 'UnaryExpression' ? node.discriminant.argument : node.discriminant,
        );
        for (const label of node.cases.flatMap(({ test }) => (test ? [this.visit(test)] : []))) {
          if (isType) for (const type of label.holds) subject.kinds.add(String(type));
          else this.compare(subject, label);
        }
        break;
      }
      case 'ForOfStatement':
      case 'ForInStatement': {
        const collection = this.visit(node.right);
        collection.kinds.add(node.type === 'ForOfStatement' ? 'array?' : 'keyed');
        collection.streamed ||= node.type === 'ForOfStatement' && node.await;
        const variable = node.left.type === 'VariableDeclaration' ? node.left.declarations[0]?.id : node.left;
        if (variable && node.type === 'ForOfStatement') this.#bind(variable, collection.items());
        break;
      }
    }
  }

  /** In `const [user, setUser] = useState<User>()`, what the setter gets is what the code reads. */
  #noteState({ id, init }: Extract<Node, { type: 'VariableDeclarator' }>): void {
    if (init?.type !== 'CallExpression' || lastName(init.callee) !== 'useState' || id.type !== 'ArrayPattern') return;
    const [state, setter] = id.elements.map((name) => name && this.visit(name));
    const [type] = init.typeArguments?.params ?? [];
    if (state && setter) setter.definition = { parameters: [state], returns: new Use() };
    if (state && type) this.#noteType(state, type);
  }

  #noteType(use: Use, { start, end }: Node): void {
    use.typedAt = { file: this.#source?.path ?? '', start, end };
  }

  #bindField(value: Use, field: Use): void {
    value.flows.add(field);
    for (const held of value.holds) field.holds.add(held);
  }
}
