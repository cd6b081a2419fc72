import { defineConfig } from 'vitest/config';
import all from '../vitest.config.js';

// The files of `npm test` that take a few seconds at most.
const QUICK = [
  'references',
  '{config,coverage,git,requirements,source,store,workspace,render/html}/*',
  'apps/reading',
  'browser/{parts,steps}',
  'coordinator/{browser-files,exported-range}',
  'explore/{compile,parts}',
  'gates/diagnostics',
  'github/{comment-command,markdown,rules,stand-in}',
  'implementor/{browser-writer,placement}',
  'layers/playbook',
  'llm/models',
  'mutation/mutants',
  'runners/detect',
  'sandbox/{process-tree,proxy}',
  'selection/{hang-limit,record-store,reruns}',
  'server/config',
  'verifier/{judgement,weak-tests}',
];

export default defineConfig({ test: { ...all.test, include: QUICK.map((name) => `test/${name}.test.ts`) } });
