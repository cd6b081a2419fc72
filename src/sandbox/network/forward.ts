import { connect, createServer, type NetConnectOpts, type Server } from 'node:net';
import { pipeline } from 'node:stream';

/** A server that passes each connection on. Either side may finish writing before the other. */
export function forwarder(target: NetConnectOpts): Server {
  return createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ ...target, allowHalfOpen: true, noDelay: true });
    pipeline(client, upstream, () => {});
    pipeline(upstream, client, () => {});
  });
}
