import { didYouMean } from '../../config/typed-text.js';
import { UserError } from '../../domain/errors.js';
import type { Repository } from '../../git/repository.js';
import { appliedIn, type ProposalCommit, readProposal } from '../../proposal/commit.js';

export interface NamedProposal extends ProposalCommit {
  branch: string;
}

/** Every branch that holds a proposal, the newest first. */
async function listProposals(repository: Repository): Promise<NamedProposal[]> {
  const refs = await repository.git([
    'for-each-ref',
    '--sort=-committerdate',
    '--format=%(refname)',
    'refs/heads/test/',
    'refs/heads/test-*',
  ]);
  const proposals: NamedProposal[] = [];
  for (const ref of refs.split('\n').filter(Boolean)) {
    const proposal = await readProposal(repository, ref);
    if (proposal) proposals.push({ ...proposal, branch: ref.replace('refs/heads/', '') });
  }
  return proposals;
}

/** The proposal on `branch`. With none named, the only one that is open on `head`'s history. */
export async function findProposal(
  repository: Repository,
  head: string,
  branch: string | undefined,
): Promise<NamedProposal> {
  if (branch !== undefined) return named(repository, branch.replace(/^refs\/heads\//, ''));
  const [open, applied, elsewhere]: [NamedProposal[], NamedProposal[], NamedProposal[]] = [[], [], []];
  for (const proposal of await listProposals(repository)) {
    const ours = (await repository.tryGit(['merge-base', '--is-ancestor', proposal.parent, head])) !== undefined;
    ((await appliedIn(repository, proposal, head)) ? applied : ours ? open : elsewhere).push(proposal);
  }
  const [only] = open.length > 0 ? open : applied;
  if (only && open.length <= 1) return only;
  const choices = (open.length > 0 ? open : elsewhere).map((proposal) => proposal.branch).join(', ');
  if (!choices)
    throw new UserError('NO_PROPOSAL', {
      cause: 'There is no proposal to approve.',
      remedy: 'Make one with "assayer cover".',
    });
  throw new UserError('WHICH_PROPOSAL', {
    cause:
      open.length > 0
        ? `Several proposals are open: ${choices}.`
        : `No proposal was made on this branch. Others have: ${choices}.`,
    remedy: 'Name the one to approve.',
  });
}

async function named(repository: Repository, branch: string): Promise<NamedProposal> {
  for (const name of [branch, `test/${branch}`]) {
    const proposal = await readProposal(repository, `refs/heads/${name}`);
    if (proposal) return { ...proposal, branch: name };
  }
  if (await repository.commitOf(`refs/heads/${branch}`)) {
    throw new UserError('NOT_A_PROPOSAL', {
      cause: `The last commit on ${branch} is not a proposal of Assayer's.`,
      remedy: 'Merge that branch with git, or name the branch that "assayer cover" reported.',
    });
  }
  const known = (await listProposals(repository)).map((proposal) => proposal.branch);
  const near = didYouMean(branch, known);
  throw new UserError('NO_PROPOSAL', {
    cause: `There is no branch "${branch}".`,
    remedy: near
      ? `Did you mean ${near}?`
      : known.length > 0
        ? `Name one of ${known.join(', ')}.`
        : 'Make a proposal with "assayer cover".',
  });
}
