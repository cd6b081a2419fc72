import type { Node } from 'oxc-parser';
import type { ParsedSource } from '../../source/ast.js';
import { chainOf, constantOf } from '../../source/syntax.js';
import type { Sources } from '../sources.js';

const MOCKER = /^(vi|vitest|jest),(mock|unstable_mockModule)$/;

/** A call such as `vi.mock('./db')`, at the top of a test file. */
export interface ModuleMock {
  /** A repository file, or a package. */
  module: string;
  isLocal: boolean;
  statement: Node;
  specifier: Node;
  /** Without one, the mock is automatic or comes from a `__mocks__` folder. */
  factory: Node | undefined;
}

export function moduleMocksIn(source: ParsedSource, sources: Sources): ModuleMock[] {
  return source.program.body.flatMap((statement): ModuleMock[] => {
    const call = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
    if (call?.type !== 'CallExpression' || !MOCKER.test(String(chainOf(call.callee)))) return [];
    const [first, factory] = call.arguments;
    const specifier = first?.type === 'ImportExpression' ? first.source : first;
    const name = specifier && constantOf(specifier)?.value;
    if (!specifier || typeof name !== 'string') return [];
    const file = sources.localFile(name, source.path);
    return [{ module: file ?? name, isLocal: file !== undefined, statement, specifier, factory }];
  });
}
