import type { z } from 'zod';
import { type Identity, openRemote, type Remote, type RepositoryRef } from '../github/remote.js';
import { paceWrites, waitOutLimits } from './pace.js';
import type { Services } from './server/services.js';
import { repositoryKey } from './work.js';

/** What the work on one repository needs. */
export interface Scope extends Remote {
  services: Services;
  key: string;
  /** GitHub's id for the webhook that led to this work. */
  delivery?: string;
  /** In a GitHub Action, buttons reach nobody, and a fork's code must not run beside the token. */
  inAction: boolean;
  recall<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined>;
  remember(name: string, value: unknown, days?: number): Promise<void>;
  forget(name: string): Promise<void>;
}

const DAYS_REMEMBERED = 90;

export async function openScope(
  services: Services,
  identity: Identity,
  repository: RepositoryRef,
  delivery?: string,
): Promise<Scope> {
  const key = repositoryKey(repository.id);
  const { state } = services.store;
  const remote = await openRemote(services.probot, identity, repository);
  if (repository.installation !== undefined) {
    paceWrites(remote.octokit, services, repository.installation);
    // The last hook runs first, so a write that is held back takes no turn.
    waitOutLimits(remote.octokit, state, repository.installation);
  }
  return {
    ...remote,
    services,
    key,
    delivery,
    inAction: repository.installation === undefined,
    recall: (name, schema) => state.get(key, name, schema),
    remember: (name, value, days = DAYS_REMEMBERED) => state.set(key, name, value, { days }),
    forget: (name) => state.delete(key, name),
  };
}
