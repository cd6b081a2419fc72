import { type DestinationStream, type Logger, pino } from 'pino';
import type { AttemptEnd } from '../../queue/queue-worker.js';
import type { ServerConfig } from './config.js';

const HIDDEN = '[hidden]';
/** Hiding shorter values would garble every line. */
const SHORTEST_SECRET = 6;
const SECRET_SHAPES: readonly [RegExp, string][] = [
  [/\b(gh[pousr]|github_pat)_[\w.-]{8,}/g, HIDDEN],
  [/\beyJ[\w-]+\.[\w-]+\.[\w-]+/g, HIDDEN],
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[^"-]*(-----END [A-Z ]*-----)?/g, HIDDEN],
  [/(:\/\/[^\s/:@"\\]*:)[^\s/"\\]+@/g, `$1${HIDDEN}@`],
  [/(authorization: *(?:basic|bearer|token) +|_(?:authToken|auth|password) *= *)[\w+/=.-]+/gi, `$1${HIDDEN}`],
  [/(\/runs\/)[\w-]{32}/g, `$1${HIDDEN}`],
];

/** One JSON object a line. Secrets are taken out of the finished line, so it does not matter who logged what. */
export function createLog(config: ServerConfig, env: NodeJS.ProcessEnv, destination?: DestinationStream): Logger {
  const keys = Object.entries(env).flatMap(([name, value]) => (/_API_KEY$/.test(name) ? [value] : []));
  const secrets = [config.WEBHOOK_SECRET, config.ASSAYER_METRICS_TOKEN, config.DATABASE_URL, ...keys].flatMap(
    (secret) => (secret && secret.length >= SHORTEST_SECRET ? [JSON.stringify(secret).slice(1, -1)] : []),
  );
  const hide = (line: string): string =>
    SECRET_SHAPES.reduce(
      (text, [shape, replacement]) => text.replace(shape, replacement),
      secrets.reduce((text, secret) => text.replaceAll(secret, HIDDEN), line),
    );
  return pino(
    {
      level: config.LOG_LEVEL,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describe, event: nameOf },
      hooks: { streamWrite: hide },
    },
    destination,
  );
}

export function logAttempt(log: Logger, { claim, result, seconds, error }: AttemptEnd): void {
  const { item, lane, attempt } = claim;
  const level = ['failed', 'abandoned', 'dropped'].includes(result) ? 'error' : 'info';
  const fields = {
    item: item.id,
    repository: item.repository,
    lane,
    attempt,
    result,
    seconds: Number(seconds.toFixed(3)),
  };
  log[level](error === undefined ? fields : { ...fields, err: error }, 'An attempt ended');
}

/** Octokit's errors carry their whole request and reply, and the webhook's payload. */
function describe(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { name, message, stack, code, status } = error as Error & { code?: unknown; status?: unknown };
  return { name, message, stack, code, status };
}

function nameOf(event: unknown): unknown {
  return typeof event === 'object' && event !== null && 'name' in event ? event.name : event;
}
