/** A problem that the user can fix. It is shown with its remedy and without a stack trace. */
export class UserError extends Error {
  override readonly name = 'UserError';

  constructor(
    readonly code: string,
    text: { cause: string; remedy: string },
    options?: ErrorOptions,
  ) {
    super(`${text.cause}\nFix: ${text.remedy}`, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `error` field of a report, for anything that was thrown. */
export function describeError(error: unknown): { code: string; message: string } {
  if (error instanceof UserError) return { code: error.code, message: error.message };
  return {
    code: 'INTERNAL',
    message: `Assayer hit a fault of its own: ${messageOf(error)}\nFix: Run it again with ASSAYER_DEBUG=1, and report the stack trace.`,
  };
}
