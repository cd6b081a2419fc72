import fs = require('node:fs');
import path = require('node:path');
import callersOf = require('./callers.cjs');
import intercept = require('./intercept.cjs');
import pathArgument = require('./path-argument.cjs');

import type Recorder = require('./recorder.cjs');

const { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } = fs;

const INSTALLED_CODE = /\/node_modules\/.*(\.[cm]?js|\.map|\.ts|package\.json|\/[^./]*)$/;
// Jest's index and TypeScript's program read every file, whatever a test needs.
const READS_EVERYTHING = /node_modules\/(jest-haste-map|@jest\/file-map|typescript\/lib)\//;

/** Records the files that a test reads, the folders that it lists and the lookups that fail. */
function watchReads(recorder: Recorder): void {
  let busy = false;
  const watch = (
    names: string[],
    note: (file: string, callers: ReturnType<typeof callersOf>, args: unknown[]) => void,
  ): void => {
    const before = (args: unknown[]): void => {
      const file = busy ? undefined : pathArgument(args[0]);
      if (file === undefined || recorder.relative(file) === undefined || INSTALLED_CODE.test(file)) return;
      busy = true;
      try {
        const callers = callersOf(recorder);
        if (callers.involved || !callers.files.some((caller) => READS_EVERYTHING.test(caller)))
          note(file, callers, args);
      } finally {
        busy = false;
      }
    };
    for (const name of names) {
      intercept(fs, name, before);
      intercept(fs, `${name}Sync`, before);
      intercept(fs.promises, name, before);
    }
  };
  const useWithTarget = (use: 'read' | 'listed' | 'consulted', file: string, suffix = ''): void => {
    recorder.use(use, file + suffix);
    if (existsSync(file)) recorder.use(use, realpathSync.native(file) + suffix);
  };

  watch(['readFile', 'open', 'createReadStream', 'copyFile', 'openAsBlob'], (file, { direct }, args) => {
    useWithTarget(direct ? 'read' : 'consulted', file);
    const opensToWrite = typeof args[1] === 'number' || /^(r\+|[wa]x?\+?)$/.test(String(args[1]));
    if (direct && !opensToWrite) args[0] = originalOf(recorder, file) ?? args[0];
  });
  watch(['cp'], (file) => {
    for (const suffix of ['', '/']) useWithTarget('read', file, suffix);
  });
  watch(['readdir', 'opendir'], (file, { involved }) => {
    if (involved || recorder.file !== '') useWithTarget('listed', file);
  });
  watch(['stat', 'lstat', 'access', 'exists', 'readlink'], (file, { direct, involved }) => {
    if (direct) useWithTarget('read', file);
    else if (involved || recorder.file !== '') recorder.use(existsSync(file) ? 'consulted' : 'read', file);
  });
  for (const owner of [fs, fs.promises]) {
    for (const name of ['glob', 'globSync'])
      intercept(owner, name, () => recorder.use('listed', recorder.control.root));
  }
}

/** A copy of an instrumented file without its counters, for code that reads source as text. */
function originalOf(recorder: Recorder, file: string): string | undefined {
  if (!/\.([cm]?[jt]sx?|vue|svelte)$/.test(file)) return undefined;
  try {
    const code = readFileSync(file, 'utf8').replace(/^\/\/ @ts-nocheck assayer\n/, '');
    const undo = /\n(?:\/\/|<!--) assayer ([\d+,]+)(?: -->)?\n$/.exec(code)?.[1];
    if (undo === undefined) return undefined;
    let [original, at] = ['', 0];
    for (const step of undo.split(',')) {
      const [kept = 0, inserted = 0] = step.split('+').map(Number);
      original += code.slice(at, at + kept);
      at += kept + inserted;
    }
    const copy = path.join(recorder.control.scratch, `originals-${process.pid}`, recorder.relative(file) ?? '');
    mkdirSync(path.dirname(copy), { recursive: true });
    writeFileSync(copy, original);
    return copy;
  } catch {
    // The call itself will now fail in the way that the caller expects.
    return undefined;
  }
}

export = watchReads;
