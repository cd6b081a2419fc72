import { z } from 'zod';
import { hostSchema } from './host.js';
import { journeyRequest, redRequest } from './requests/browser.js';
import { tidyRequest, triageRequest } from './requests/maintaining.js';
import { checkRequest, doctorRequest, gapsRequest } from './requests/measuring.js';
import { approveRequest, coverRequest } from './requests/proposing.js';
import { verifyRequest } from './requests/verifying.js';

/** What the user asked for, in the same shape from argv and from a comment. */
export const requestSchema = z.discriminatedUnion('command', [
  checkRequest,
  coverRequest,
  approveRequest,
  gapsRequest,
  verifyRequest,
  redRequest,
  journeyRequest,
  triageRequest,
  tidyRequest,
  doctorRequest,
]);
export type Request = z.infer<typeof requestSchema>;
export type RequestOf<Command extends Request['command']> = Extract<Request, { command: Command }>;

const folderName = z.string().regex(/^[\w-]+$/);

export const jobSchema = z.object({
  /** Short, and safe in a branch or folder name. */
  id: folderName,
  request: requestSchema,
  /** A folder in the user's checkout, or the App's bare clone. Paths in the request are relative to it. */
  directory: z.string(),
  /** The commit to work on. Unset: the checkout as it stands, uncommitted and untracked files included. */
  head: z.string().optional(),
  /** The commit whose settings apply. Unset: the head's own. */
  settingsRef: z.string().optional(),
  pullRequest: z
    .object({
      number: z.number(),
      title: z.string(),
      body: z.string(),
      linkedIssues: z.array(z.object({ number: z.number(), title: z.string(), body: z.string() })).default([]),
    })
    .optional(),
  /** Code that is not merged could forge records, so each change keeps its own in a folder. Unset: it is all trusted. */
  records: z
    .object({
      own: folderName,
      /** Other changes' folders that it may read, such as that of the pull request it is stacked on. */
      borrowed: z.array(folderName),
      /** The merge base is on the default branch, so its record is for everyone. */
      sharesBase: z.boolean(),
    })
    .optional(),
  /** It repeats a check, and so needs to run only what failed. */
  isRetry: z.boolean().optional(),
  /** The files that the repository's CI made for external suites. Unset: those in the checkout. */
  externalReports: z
    .array(z.object({ commit: z.string(), suite: z.string(), name: z.string(), path: z.string() }))
    .optional(),
  /** Someone can answer the report's choices, so a workflow may return them in place of taking defaults. */
  interactive: z.boolean().optional(),
  host: hostSchema,
});
export type Job = z.infer<typeof jobSchema>;
