import { JOURNEY, RED } from './commands/browser.js';
import type { CommandDefinition } from './commands/definition.js';
import { TIDY, TRIAGE } from './commands/maintaining.js';
import { CHECK, DOCTOR, GAPS } from './commands/measuring.js';
import { APPROVE, COVER } from './commands/proposing.js';
import { VERIFY } from './commands/verifying.js';

/** Every command that makes a job. This file loads no library, so that `--help` is quick. */
export const COMMANDS: readonly CommandDefinition[] = [
  CHECK,
  COVER,
  APPROVE,
  GAPS,
  VERIFY,
  TRIAGE,
  TIDY,
  RED,
  JOURNEY,
  DOCTOR,
];

export function proposes(command: string): boolean {
  return COMMANDS.some((definition) => definition.name === command && definition.proposes);
}
