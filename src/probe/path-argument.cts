import path = require('node:path');
import url = require('node:url');

/** The absolute path that an argument of an `fs` function names. A file descriptor names none. */
function pathArgument(value: unknown): string | undefined {
  if (typeof value === 'string') return path.resolve(value);
  if (Buffer.isBuffer(value)) return path.resolve(value.toString());
  // Not `instanceof URL`: Jest and jsdom have their own class.
  const href = (value as { href?: unknown } | null | undefined)?.href;
  return typeof href === 'string' && href.startsWith('file:') ? url.fileURLToPath(href) : undefined;
}

export = pathArgument;
