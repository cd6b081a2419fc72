import { readdir } from 'node:fs/promises';
import { describeError } from '../domain/errors.js';
import type { Job } from '../domain/job.js';
import type { JobControls } from '../domain/progress.js';
import type { Outcome, Report } from '../domain/report.js';
import { withoutPlaywright } from '../runners/playwright/set-up.js';
import type { JobContext } from '../workspace/job-context.js';
import { type JobBasics, openContext } from './context.js';

const CANCELLED = { code: 'CANCELLED', message: 'The job was stopped before it finished.\nFix: Run it again.' };

/** Each workflow is loaded when it is needed, so that a check does not pay for the libraries of the others. */
async function dispatch(basics: JobBasics, open: () => Promise<JobContext>): Promise<Outcome> {
  const { request } = basics.job;
  switch (request.command) {
    case 'check':
      return (await import('./check/check.js')).check(request, await open());
    case 'cover':
      return (await import('./cover/cover.js')).cover(request, await open());
    case 'approve':
      return (await import('./approve/approve.js')).approve(request, await open());
    case 'gaps':
      return (await import('./gaps/gaps.js')).gaps(request, await open());
    case 'verify':
      return (await import('./verify/verify.js')).verify(request, await open());
    case 'red':
      return (await import('./red/red.js')).red(request, await open().catch(withoutPlaywright));
    case 'journey':
      return (await import('./journey/journey.js')).journey(request, await open().catch(withoutPlaywright));
    case 'triage':
      return (await import('./triage/triage.js')).triage(request, await open());
    case 'tidy':
      return (await import('./tidy/tidy.js')).tidy(request, await open());
    case 'doctor':
      return (await import('./doctor/doctor.js')).doctor(basics);
  }
}

/** The one way into every job, for the App and the terminal alike. It never throws, and leaves nothing running. */
export async function run(job: Job, controls: JobControls): Promise<Report> {
  const started = performance.now();
  const notes = new Set<string>();
  const cleanUps: (() => Promise<void> | void)[] = [];
  const basics: JobBasics = {
    ...controls,
    job,
    note: (sentence) => notes.add(sentence),
    defer: (cleanUp) => cleanUps.push(cleanUp),
  };
  let context: JobContext | undefined;
  let outcome: Outcome;
  try {
    outcome = await dispatch(basics, async () => {
      context = await openContext(basics);
      return context;
    });
    controls.signal.throwIfAborted();
  } catch (error) {
    if (process.env.ASSAYER_DEBUG) console.error(error);
    outcome = { outcome: 'error', error: controls.signal.aborted ? CANCELLED : describeError(error) };
  }
  for (let cleanUp = cleanUps.pop(); cleanUp; cleanUp = cleanUps.pop()) {
    try {
      await cleanUp();
    } catch {
      // The steps after it must still run, and the report matters more than a leftover file.
    }
  }
  // Another job or a sweep may have deleted the folder.
  const kept = context ? await readdir(context.artifacts).catch(() => []) : [];
  const artifacts = kept.length > 0 ? context?.artifacts : undefined;
  const seconds = Math.round(performance.now() - started) / 1000;
  return { version: 1, ...outcome, command: job.request.command, seconds, notes: [...notes], artifacts };
}
