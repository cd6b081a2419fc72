import type { Program, ProgramStep, Value } from '../../domain/search/program.js';
import type { Field } from '../../domain/search/shape.js';

/** One way to call one function. */
export interface CallRoute {
  key: string;
  /** An export, or the tag of the results that have this member. */
  on: Value | string;
  action: ProgramStep['action'];
  member: string | undefined;
  callee: number | undefined;
  parameters: Field[];
  /** It only reports state. */
  observes: boolean;
  /** How often a program was written afresh for it, and how often it was called. */
  tries: number;
  runs: number;
  /** Some call of it reached code that tests are wanted for. */
  relevant: boolean;
  slowRuns: number;
  fuel: number;
  /** Calls that waited in vain for a promise, less those that the wait helped. */
  stalls: number;
  /** The tag of its latest result. */
  yields?: string;
  /** What went wrong with its calls, until one goes well. */
  flaw?: string;
  works?: boolean;
}

/** A program whose step `step` gives a result with some tag. */
export interface Maker {
  program: Program;
  step: number;
  tags: ReadonlyMap<number, string>;
  cost: number;
  /** How many programs in a row that used it were flawed. */
  failures?: number;
}
