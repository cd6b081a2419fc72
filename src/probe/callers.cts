import url = require('node:url');

import type Recorder = require('./recorder.cjs');

const PLAIN_FILE_ACCESS = /^node:(?!internal\/modules)|node_modules\/(graceful-fs|fs-extra|universalify|jsonfile)\//;

interface Callers {
  /** The repository's code made the call itself. */
  direct: boolean;
  /** It is somewhere on the stack, and is not just importing the library that made the call. */
  involved: boolean;
  files: string[];
}

/** Who is calling the function that the probe has wrapped. */
function callersOf(recorder: Recorder): Callers {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: string[] } = {};
  let files: string[] = [];
  try {
    Error.stackTraceLimit = 24;
    Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName() ?? '');
    Error.captureStackTrace(holder);
    files = Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
  files = files
    .map((file) => (file.startsWith('file:') ? url.fileURLToPath(file) : file))
    .filter((file) => file !== '' && !file.startsWith(__dirname) && !PLAIN_FILE_ACCESS.test(file));
  const first = files.findIndex((file) => recorder.relative(file)?.includes('node_modules/') === false);
  const importing = files.slice(0, first).some((file) => /^node:internal\/modules|\/jest-runtime\//.test(file));
  return { direct: first === 0, involved: first >= 0 && !importing, files };
}

export = callersOf;
