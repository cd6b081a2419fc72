import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';

/** A proxy on loopback that leads only to `target`. `sent` is what went through it. */
export async function startProxy({ onTestFinished }, target: string) {
  const { hostname, port } = new URL(target);
  let sent = '';
  const server = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, target);
    const { method, headers } = request;
    sent += `${method} ${pathname}\n`;
    const onward = forward({ hostname, port, path: pathname + search, method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward);
  });
  server.on('connect', (_request, client) => {
    const onward = connect(Number(port), hostname);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.on('data', (chunk) => {
      sent += chunk;
    });
    client.on('error', () => onward.destroy());
    onward.on('error', () => client.destroy());
    client.pipe(onward).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, sent: () => sent };
}
