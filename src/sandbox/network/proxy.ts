import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

export interface Proxy {
  /** The hosts that it refused, in order. */
  blocked: Set<string>;
  close(): Promise<void>;
}

const maxConnections = 256;
const maxBlockedNames = 10;
const ignore = (): void => {};

/** An entry is `host`, `*.domain` or either with `:port`. With no port, it allows 80 and 443. */
export function isAllowed(hosts: readonly string[], name: string, port: number): boolean {
  return hosts.some((entry) => {
    const [, pattern = '', wanted] = /^(.*?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
    const nameFits = pattern.startsWith('*.') ? name.endsWith(pattern.slice(1)) : name === pattern;
    return nameFits && (wanted ? port === Number(wanted) : port === 80 || port === 443);
  });
}

/** An HTTP proxy on a Unix socket that reaches the given hosts and no others. */
export async function openProxy(socketPath: string, hosts: readonly string[]): Promise<Proxy> {
  const blocked = new Set<string>();
  const open = new Set<{ destroy(): unknown }>();
  const track = <Stream extends NodeJS.EventEmitter & { destroy(): unknown }>(stream: Stream): Stream => {
    open.add(stream);
    return stream.on('error', ignore).on('close', () => open.delete(stream));
  };
  const admit = (address: string): { host: string; port: number; path: string } | undefined => {
    if (!address.startsWith('http://') || !URL.canParse(address)) return undefined;
    const url = new URL(address);
    const port = Number(url.port || 80);
    if (isAllowed(hosts, url.hostname, port)) {
      return { host: url.hostname.replace(/^\[|\]$/g, ''), port, path: url.pathname + url.search };
    }
    if (blocked.size < maxBlockedNames) blocked.add((port === 443 ? url.hostname : url.host).slice(0, 260));
    return undefined;
  };

  const forward = (incoming: IncomingMessage, response: ServerResponse): void => {
    const target = admit(incoming.url ?? '');
    if (!target) {
      response.writeHead(403).end();
      return;
    }
    const outgoing = track(request({ ...target, method: incoming.method, headers: incoming.headers, agent: false }));
    outgoing.on('error', () => response.destroy());
    outgoing.on('response', (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), ignore),
    );
    pipeline(incoming, outgoing, ignore);
  };
  const tunnel = (incoming: IncomingMessage, client: Duplex, head: Buffer): void => {
    const target = admit(`http://${incoming.url}`);
    if (!target) {
      client.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n');
      return;
    }
    const upstream = track(connect(target.port, target.host));
    upstream.on('error', () => client.destroy());
    upstream.on('connect', () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      upstream.write(head);
      pipeline(client, upstream, client, ignore);
    });
  };

  const server = createServer(forward).on('connect', tunnel).on('connection', track);
  server.maxConnections = maxConnections;
  await once(server.listen(socketPath), 'listening');
  return {
    blocked,
    close: async () => {
      for (const stream of open) stream.destroy();
      await once(server.close(), 'close');
    },
  };
}
