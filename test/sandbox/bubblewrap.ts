import { bubblewrapProblem } from '../../src/sandbox/choose.js';
import { skipWithout } from '../support/programs.js';

/** Having the program is not enough: a container can forbid what it needs. */
export function skipWithoutBubblewrap(context: { skip(note: string): never }): void {
  skipWithout(context, 'a working bubblewrap', bubblewrapProblem() ? '' : 'bwrap');
}
