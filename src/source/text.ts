import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';

/**
 * The Encoding Standard's "decode": a byte order mark names the encoding, and is dropped.
 * Code that we edit does not come this way, as it must keep its own bytes.
 */
export const decodeText = (bytes: Uint8Array): string =>
  legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252');

export const withLineFeeds = (text: string): string => text.replace(/\r+\n?/g, '\n');

/** A file that a person saved, with `\n` at the end of its lines. */
export const decodeDocument = (bytes: Uint8Array): string => withLineFeeds(decodeText(bytes));
