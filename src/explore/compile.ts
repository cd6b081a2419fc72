import type { CompilerOptions } from 'typescript';
import { parseSource } from '../source/ast.js';
import { isTypeScript, typescript } from './typescript.js';

const MODULE_SYNTAX = /^(Import|Export\w+)Declaration$/;

/** Any module as the body of a CommonJS function. `options` are those of the repository's tsconfig.json. */
export function toCommonJs(path: string, source: string, options: () => CompilerOptions): string {
  const text = source.replace(/^\uFEFF?#!/, '//');
  const { body } = parseSource(path, text).program;
  const isEsm = path.endsWith('.mjs') || body.some(({ type }) => MODULE_SYNTAX.test(type));
  if (!isEsm && !isTypeScript(path) && !/<\/[\w.]*>|\/>|\bimport\(/.test(text)) return text;

  const ts = typescript();
  const { experimentalDecorators, emitDecoratorMetadata, jsxImportSource, useDefineForClassFields, target } = options();
  const declaresRequire = isEsm && /\b(const|let|var) require\b/.test(text);
  const prepared = (declaresRequire ? text.replace(/\brequire\b(?!['"])/g, '__require') : text)
    .replace(/\bcreateRequire\(import\.meta\.url\)/g, '__meta.require')
    .replace(/\bimport\.meta\b/g, '__meta');
  const { outputText } = ts.transpileModule(prepared, {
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
