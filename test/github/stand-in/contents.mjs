import { found, insist, Refusal } from './refusal.mjs';

const refView = (branch, sha) => ({ ref: `refs/heads/${branch}`, object: { type: 'commit', sha } });

export const CONTENT_OPERATIONS = {
  'repos/get-content': {
    needs: 'contents:read',
    answer({ repository: { bare }, params: { ref = 'main', path } }) {
      if (found(bare.listing(bare.tip(ref) ?? ref)?.get(path)) === 'tree') return [];
      return {
        type: 'file',
        encoding: 'base64',
        path,
        content: bare.bytes(['cat-file', 'blob', `${ref}:${path}`]).toString('base64'),
      };
    },
  },
  'repos/compare-commits-with-basehead': {
    needs: 'contents:read',
    answer({ repository: { bare }, params }) {
      const [behind_by, ahead_by] = found(bare.tryGit('rev-list', '--left-right', '--count', params.basehead))
        .split('\t')
        .map(Number);
      const sha = found(bare.tryGit('merge-base', ...params.basehead.split('...')));
      return { behind_by, ahead_by, merge_base_commit: { sha } };
    },
  },
  'git/get-ref': {
    needs: 'contents:read',
    answer({ repository, params }) {
      const branch = params.ref.replace(/^heads\//, '');
      return refView(branch, found(repository.bare.tip(branch)));
    },
  },
  'git/create-ref': {
    needs: 'contents:write',
    status: 201,
    answer({ repository, body, login }) {
      const branch = body.ref.replace(/^refs\/heads\//, '');
      const isFromFork = repository.pulls.some((pull) => pull.isFork && repository.bare.contains(body.sha, pull.head));
      insist(!isFromFork, "A fork's commits were put on a branch, where they would run workflows with secrets");
      if (repository.refusesBranches) throw new Refusal(422, 'Cannot create ref due to creations being restricted.');
      if (repository.bare.tip(branch)) throw new Refusal(422, 'Reference already exists');
      void repository.setBranch(branch, body.sha, login);
      return refView(branch, body.sha);
    },
  },
  'git/delete-ref': {
    needs: 'contents:write',
    status: 204,
    answer({ repository, params, login }) {
      const branch = params.ref.replace(/^heads\//, '');
      if (!repository.bare.tip(branch)) throw new Refusal(422, 'Reference does not exist');
      void repository.setBranch(branch, undefined, login);
    },
  },
};
