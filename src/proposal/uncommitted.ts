import type { JobContext } from '../workspace/job-context.js';

/** Tells whether the job sees a file otherwise than the user's last commit has it. */
export async function uncommittedIn({ repository, head }: JobContext): Promise<(file: string) => boolean> {
  const committed = await repository.snapshotOf(head.commit);
  return (file) => head.files.get(file)?.blob !== committed.files.get(file)?.blob;
}
