import { UserError } from './errors.js';
import { type Request, requestSchema } from './job.js';

/** Checks the values that a user typed, keyed by the request's fields. */
export function parseRequest(command: string, values: Record<string, unknown>): Request {
  const parsed = requestSchema.safeParse({ ...values, command });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = String(issue?.path[0]);
  throw new UserError('BAD_OPTION', {
    cause: `"${String(values[field] ?? '')}" is no valid value for ${field}: ${issue?.message}.`,
    remedy: `Correct it. "assayer ${command} --help" lists the options.`,
  });
}
