import { createHash } from 'node:crypto';
import type { BigIntStats } from 'node:fs';
import type { Repository } from './repository.js';
import { rowsOf } from './run-git.js';

export interface IndexEntry {
  path: string;
  mode: string;
  blob: string;
  assumeUnchanged?: boolean;
  skipWorktree?: boolean;
  /** How the file looks on disk when it is unchanged. Without it, git compares the content. */
  stats?: BigIntStats;
}

const ASSUME_UNCHANGED_FLAG = 0x8000;
const LONGEST_NAME_FIELD = 0xfff;
const NANOSECONDS = 1_000_000_000n;

/** The checkout's index. Of a file in conflict, one side is listed. */
export async function readIndex(repository: Repository): Promise<IndexEntry[]> {
  const entries = new Map<string, IndexEntry>();
  for (const row of rowsOf(await repository.git(['ls-files', '-z', '-v', '--stage']))) {
    const tab = row.indexOf('\t');
    const [tag = '', mode = '', blob = ''] = row.slice(0, tab).split(' ');
    const path = row.slice(tab + 1);
    entries.set(path, { path, mode, blob, assumeUnchanged: /[a-z]/.test(tag), skipWorktree: /s/i.test(tag) });
  }
  return [...entries.values()];
}

/**
 * An index in git's format, version 2. Git could write it only by looking into the worktree, which it must not do on
 * the host. It would also call a file with coverage counters modified, where this can say that it is not.
 */
export function encodeIndex(entries: readonly IndexEntry[], hash: 'sha1' | 'sha256'): Buffer {
  const named = entries.map((entry) => ({ entry, name: Buffer.from(entry.path) }));
  named.sort((a, b) => Buffer.compare(a.name, b.name));
  const header = [Buffer.from('DIRC'), encodeWords([2, entries.length])];
  const content = Buffer.concat([...header, ...named.map(({ entry, name }) => encodeEntry(entry, name))]);
  return Buffer.concat([content, createHash(hash).update(content).digest()]);
}

function encodeEntry(entry: IndexEntry, name: Buffer): Buffer {
  const { ctimeNs = 0n, mtimeNs = 0n, dev = 0, ino = 0, uid = 0, gid = 0, size = 0 } = entry.stats ?? {};
  const times = [ctimeNs, mtimeNs].flatMap((time) => [time / NANOSECONDS, time % NANOSECONDS]);
  const mode = Number.parseInt(entry.mode, 8);
  const isOverlooked = entry.assumeUnchanged || entry.skipWorktree;
  const flags = Buffer.alloc(2);
  flags.writeUInt16BE(Math.min(name.length, LONGEST_NAME_FIELD) | (isOverlooked ? ASSUME_UNCHANGED_FLAG : 0));

  const fields = [encodeWords([...times, dev, ino, mode, uid, gid, size]), Buffer.from(entry.blob, 'hex'), flags, name];
  const length = fields.reduce((sum, field) => sum + field.length, 0);
  // One to eight zeros end the name, and fill the entry to a multiple of eight.
  return Buffer.concat(fields, length + 8 - (length % 8));
}

/** Each as its low 32 bits. */
function encodeWords(values: readonly (number | bigint)[]): Buffer {
  const words = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries())
    words.writeUInt32BE(Number(BigInt.asUintN(32, BigInt(value))), 4 * index);
  return words;
}
