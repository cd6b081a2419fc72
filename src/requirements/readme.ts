import stripBom from 'strip-bom';
import { examplesInCode } from './code-examples.js';
import type { ExampleImport, Requirement } from './requirement.js';

const FENCE = /^([ \t]*)(```+|~~~+)[ \t]*([\w-]*)[^\n]*\n([\s\S]*?)^[ \t]*\2[ \t]*$/gm;
const SCRIPT_LANGUAGE = /^(?:|[cm]?[jt]s|javascript|typescript|node)$/i;

/** The examples in a Markdown file's code blocks. A block may use what an earlier one imported. */
export function readmeRequirements(path: string, markdown: string): Requirement[] {
  const text = stripBom(markdown).replace(/\r\n?/g, '\n');
  const requirements: Requirement[] = [];
  let bindings: ExampleImport[] = [];
  for (const { 3: language = '', 4: code = '', index } of text.matchAll(FENCE)) {
    if (!SCRIPT_LANGUAGE.test(language)) continue;
    const firstLine = text.slice(0, index).split('\n').length + 1;
    const block = examplesInCode(code, bindings);
    bindings = block.bindings;
    for (const { quote, line, example } of block.examples) {
      requirements.push({ quote, source: { kind: 'readme', name: path, line: firstLine + line }, example });
    }
  }
  return requirements;
}
