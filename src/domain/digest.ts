import { createHash } from 'node:crypto';

/** A short name for some content. */
export function digest(text: string, length = 16): string {
  return createHash('sha1').update(text).digest('hex').slice(0, length);
}
