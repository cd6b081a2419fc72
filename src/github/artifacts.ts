import { inMebibytes, LIMITS, MIB } from '../domain/limits.js';
import type { Remote } from './remote.js';

export interface WorkflowRun {
  id: number;
  workflow: number;
  isDone: boolean;
}

export interface Artifact {
  id: number;
  name: string;
  bytes: number;
  run: WorkflowRun;
}

const LARGEST_ARCHIVE = 100 * MIB;
const MOST_FILES = 1000;

/** A fork can run a workflow of its own making on any commit, so its runs count only for its own pull request. */
export async function workflowRunsOf(remote: Remote, commit: string, fromForks: boolean): Promise<WorkflowRun[]> {
  const { octokit, at, repository } = remote;
  const runs = await octokit.paginate(octokit.rest.actions.listWorkflowRunsForRepo, {
    ...at,
    head_sha: commit,
    per_page: 100,
  });
  return runs
    .filter((run) => fromForks || Number(run.head_repository?.id) === repository.id)
    .map((run) => ({ id: Number(run.id), workflow: Number(run.workflow_id), isDone: run.status === 'completed' }));
}

/** The newest of each name that has not expired. */
export async function artifactsOf({ octokit, at }: Remote, runs: readonly WorkflowRun[]): Promise<Artifact[]> {
  const all: Artifact[] = [];
  for (const run of runs) {
    const query = { ...at, run_id: run.id, per_page: 100 };
    for (const found of await octokit.paginate(octokit.rest.actions.listWorkflowRunArtifacts, query))
      if (!found.expired) all.push({ id: Number(found.id), name: found.name, bytes: found.size_in_bytes, run });
  }
  return [...new Map(all.sort((a, b) => a.id - b.id).map((artifact) => [artifact.name, artifact])).values()];
}

/** The wanted files of an artifact by their names, or why they cannot be had. The names are not to be trusted. */
export async function readArtifact(
  { octokit, at }: Remote,
  artifact: Artifact,
  isWanted: (name: string) => boolean,
): Promise<Map<string, Uint8Array> | string> {
  if (artifact.bytes > LARGEST_ARCHIVE) return `it is larger than ${inMebibytes(LARGEST_ARCHIVE)}`;
  const { data } = await octokit.rest.actions.downloadArtifact({
    ...at,
    artifact_id: artifact.id,
    archive_format: 'zip',
  });
  const { unzipSync } = await import('fflate');
  let [bytes, files] = [0, 0];
  const fits = (): boolean => bytes <= LIMITS.reportBytes && files <= MOST_FILES;
  try {
    const unpacked = unzipSync(new Uint8Array(data as ArrayBuffer), {
      filter({ name, originalSize }) {
        if (!isWanted(name)) return false;
        [bytes, files] = [bytes + originalSize, files + 1];
        return fits();
      },
    });
    return fits()
      ? new Map(Object.entries(unpacked))
      : `it has over ${MOST_FILES} reports, or ${inMebibytes(LIMITS.reportBytes)} of them`;
  } catch {
    return 'it is no zip archive';
  }
}
