import { APP } from './auth.mjs';
import { found } from './refusal.mjs';

/** These take the App's JWT, and so name no permission. */
export const APP_OPERATIONS = {
  'apps/get-authenticated': { answer: () => APP },
  'apps/create-installation-access-token': {
    status: 201,
    answer({ github, params: { installation_id: installation }, body }) {
      found(
        github.repositories.find((repository) => repository.installation === installation && repository.isInstalled),
      );
      return github.credentials.issue({
        installation,
        repositories: body?.repository_ids,
        permissions: body?.permissions,
      });
    },
  },
  'apps/list-webhook-deliveries': {
    answer: ({ github, paged }) =>
      paged(github.webhooks.attempts.toReversed(), 'cursor').map(({ id, event, status, at }) => ({
        id,
        guid: event.guid,
        event: event.name,
        delivered_at: at.toISOString(),
        status: status >= 200 && status < 300 ? 'OK' : 'failed to connect',
        status_code: status,
      })),
  },
  'apps/redeliver-webhook-delivery': {
    status: 202,
    answer({ github: { webhooks }, params }) {
      void webhooks.deliver(found(webhooks.attempts.find(({ id }) => id === params.delivery_id)).event);
      return {};
    },
  },
};
