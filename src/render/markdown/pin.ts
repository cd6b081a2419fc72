import type { Pinned } from '../../domain/reports/verification.js';
import { type Origin, shortSha } from './common.js';
import { APPLY_PATCH, patchBlock } from './proposal.js';
import { code, page } from './text.js';

export function pinnedReply({ commit, file, passes }: Pinned): string {
  const state = passes ? 'It passes.' : 'It fails until the earlier behavior is back.';
  return `✅ **Committed** ${code(file)} in ${shortSha(commit)}. ${state}`;
}

export function pinnedForFork(patch: string, origin: Origin): string {
  return page([
    `This pull request comes from a fork, which Assayer cannot commit to. ${APPLY_PATCH}`,
    patchBlock(patch, origin),
  ]);
}

export function pinnedTooLate(): string {
  return 'The branch has moved since your comment. If the test is not on it, comment the same again.';
}
