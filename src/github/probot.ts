import { Probot, ProbotOctokit } from 'probot';

export type Octokit = InstanceType<typeof ProbotOctokit>;

export type ProbotOptions = { baseUrl?: string; log?: Probot['log'] } & (
  | { appId: string | number; privateKey: string; secret: string }
  | { githubToken: string }
);

const REQUEST_TIMEOUT = 60_000;

// The retry plugin resends a POST that GitHub may have stored, and the throttle ignores `retry-after`.
// A failed request fails its work item, which looks at what is there when it runs again.
const PlainOctokit = ProbotOctokit.defaults((options: object) => ({
  ...options,
  retry: { enabled: false },
  throttle: { enabled: false },
}));

export function createProbot(options: ProbotOptions): Probot {
  const fetchInTime: typeof fetch = (url, init) =>
    fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT) });
  return new Probot({ ...options, Octokit: PlainOctokit, request: { fetch: fetchInTime } });
}
