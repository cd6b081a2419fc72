import { MIB } from '../domain/limits.js';

/** What one command may use. The output limit binds every command, and the others bind confined ones. */
export const limits = {
  outputBytes: 256 * MIB,
  /** Of the output, this much is kept from the start, and as much from the end. */
  keptBytes: MIB / 8,
  /** Without a timeout of its own, a confined command still ends. */
  seconds: 6 * 60 * 60,
  processMemoryBytes: 4096 * MIB,
  totalMemoryBytes: 8192 * MIB,
  processes: 256,
  /** The kernel counts threads, and each Node process has about a dozen. */
  threads: 4096,
  fileBytes: 2048 * MIB,
  temporaryBytes: 1024 * MIB,
} as const;
