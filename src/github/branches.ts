import { z } from 'zod';
import { hasErrorType, hasStatus, ignoreRefusal, refusalOf } from './failures.js';
import type { Remote } from './remote.js';

/** A commit of the local clone, in the form that GitHub takes. */
export interface CommitContent {
  parent: string;
  message: string;
  additions: { path: string; contents: string }[];
  deletions: { path: string }[];
}

export type CommitResult =
  { kind: 'committed'; commit: string } | { kind: 'moved' } | { kind: 'refused'; reason: string };

const COMMIT =
  'mutation ($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }';
const commitReplySchema = z.object({ createCommitOnBranch: z.object({ commit: z.object({ oid: z.string() }) }) });

export function proposalBranch(pull: number, runId: string): string {
  return `test/pr-${pull}-${runId}`;
}

export function isProposalBranch(branch: string): boolean {
  return /^test\/pr-\d+-[0-9a-f]{10}$/.test(branch);
}

export async function tipOf({ octokit, at }: Remote, branch: string): Promise<string | undefined> {
  try {
    return (await octokit.rest.git.getRef({ ...at, ref: `heads/${branch}` })).data.object.sha;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

export async function mergeBaseOf({ octokit, at }: Remote, head: string, commit: string): Promise<string | undefined> {
  const comparison = { ...at, basehead: `${commit}...${head}`, per_page: 1 };
  const reply = await octokit.rest.repos.compareCommitsWithBasehead(comparison).catch(ignoreRefusal);
  return reply?.data.merge_base_commit.sha;
}

function refused(error: unknown): CommitResult {
  const reason = refusalOf(error);
  if (reason === undefined) throw error;
  return { kind: 'refused', reason };
}

/** Adds the commit only if the branch still stands at its parent. GitHub signs it, and so gives it another id. */
export async function commitOnBranch(
  { octokit, at }: Remote,
  branch: string,
  content: CommitContent,
): Promise<CommitResult> {
  const { parent, message, additions, deletions } = content;
  if ([...additions, ...deletions].some(({ path }) => path.startsWith('.github/'))) {
    return { kind: 'refused', reason: 'Assayer commits nothing under .github/' };
  }
  const [headline = '', ...rest] = message.trim().split('\n');
  const input = {
    branch: { repositoryNameWithOwner: `${at.owner}/${at.repo}`, branchName: branch },
    expectedHeadOid: parent,
    message: { headline, body: rest.join('\n').trim() },
    fileChanges: { additions, deletions },
  };
  try {
    const reply = commitReplySchema.parse(await octokit.graphql(COMMIT, { input }));
    return { kind: 'committed', commit: reply.createCommitOnBranch.commit.oid };
  } catch (error) {
    return hasErrorType(error, 'STALE_DATA') ? { kind: 'moved' } : refused(error);
  }
}

/** Makes a branch that holds just this commit, in place of whatever an interrupted attempt left there. */
export async function createProposalBranch(
  remote: Remote,
  branch: string,
  content: CommitContent,
): Promise<CommitResult> {
  if (await tipOf(remote, branch)) await deleteBranch(remote, branch);
  try {
    await remote.octokit.rest.git.createRef({ ...remote.at, ref: `refs/heads/${branch}`, sha: content.parent });
  } catch (error) {
    return refused(error);
  }
  const result = await commitOnBranch(remote, branch, content);
  if (result.kind === 'refused') await deleteBranch(remote, branch);
  return result;
}

export async function deleteBranch({ octokit, at }: Remote, branch: string): Promise<void> {
  if (!isProposalBranch(branch)) throw new Error(`Assayer deletes only its own branches, and ${branch} is not one.`);
  await octokit.rest.git.deleteRef({ ...at, ref: `heads/${branch}` }).catch(ignoreRefusal);
}
