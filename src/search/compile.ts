import MagicString from 'magic-string';
import type { CompilerOptions } from 'typescript';
import { type ParsedSource, parseSource, walk } from '../source/ast.js';
import { isTypeScript, typescript } from '../source/typescript.js';

const MODULE_SYNTAX = /^(Import|Export\w+)Declaration$/;

/** CommonJS has no `import.meta`, and its imports need the name `require` that an ES module may have taken. */
function withoutModuleNames({ program, text }: ParsedSource, isEsm: boolean): string {
  const declaresRequire = isEsm && /\b(const|let|var) require\b/.test(text);
  if (!declaresRequire && !text.includes('import.meta')) return text;
  const edited = new MagicString(text);
  walk(program, (node, parent) => {
    const code = text.slice(node.start, node.end);
    const rename = (name: string): false => {
      edited.overwrite(node.start, node.end, name);
      return false;
    };
    if (node.type === 'CallExpression' && code === 'createRequire(import.meta.url)') return rename('__meta.require');
    if (node.type === 'MetaProperty' && node.meta.name === 'import') return rename('__meta');
    if (!declaresRequire || node.type !== 'Identifier' || code !== 'require') return true;
    if (parent?.type === 'Property' && parent.shorthand) return rename('require: __require');
    if (!parent || !('computed' in parent) || parent.computed) return rename('__require');
    const isLabel = ('key' in parent && parent.key === node) || ('property' in parent && parent.property === node);
    return isLabel || rename('__require');
  });
  return edited.toString();
}

/** Any module as the body of a CommonJS function. `options` are those of the repository's tsconfig.json. */
export function toCommonJs(path: string, source: string, options: () => CompilerOptions): string {
  const text = source.replace(/^\uFEFF?#!/, '//');
  const parsed = parseSource(path, text);
  const isEsm = path.endsWith('.mjs') || parsed.program.body.some(({ type }) => MODULE_SYNTAX.test(type));
  if (!isEsm && !isTypeScript(path) && !/<\/[\w.]*>|\/>|\bimport\(/.test(text)) return text;

  const ts = typescript();
  const { experimentalDecorators, emitDecoratorMetadata, jsxImportSource, useDefineForClassFields, target } = options();
  const { outputText } = ts.transpileModule(withoutModuleNames(parsed, isEsm), {
    fileName: isTypeScript(path) ? (path.endsWith('x') ? 'module.tsx' : 'module.ts') : 'module.jsx',
    compilerOptions: {
      ...{ experimentalDecorators, emitDecoratorMetadata, jsxImportSource },
      useDefineForClassFields: useDefineForClassFields ?? (target === undefined || target >= ts.ScriptTarget.ES2022),
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.CommonJS,
      jsx: ts.JsxEmit.ReactJSX,
      esModuleInterop: true,
      alwaysStrict: isEsm,
      removeComments: true,
    },
  });
  // In a block, the module may declare names such as `__dirname` for itself.
  return isEsm ? `'use strict'; exports[Symbol.for('assayer.esm')] = true; {${outputText}\n}` : outputText;
}
