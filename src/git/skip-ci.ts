/** In a commit's message, this keeps GitHub Actions and most other CI from starting. */
const SKIP_CI = '[skip ci]';

/** The mark follows the subject, because some CI reads only the start of a message. */
export function withSkipCi(message: string): string {
  const [subject, ...body] = message.split('\n');
  return [subject, '', SKIP_CI, ...body].join('\n');
}

export function withoutSkipCi(message: string): string {
  return message.replace(`\n\n${SKIP_CI}`, '');
}
