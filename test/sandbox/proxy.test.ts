import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isAllowed, openProxy } from '../../src/sandbox/network/proxy.js';

test.for([
  ['example.com', 'example.com', 443, true],
  ['Example.com', 'example.com', 80, true],
  ['example.com', 'example.com', 22, false],
  ['example.com', 'a.example.com', 443, false],
  ['example.com:8443', 'example.com', 8443, true],
  ['example.com:8443', 'example.com', 443, false],
  ['*.example.com', 'a.b.example.com', 443, true],
  ['*.example.com', 'badexample.com', 443, false],
] as const)('the entry %s, for %s:%i, says %s', ([entry, name, port, allowed]) => {
  expect(isAllowed([entry], name, port)).toBe(allowed);
});

async function greeter() {
  const server = createServer((socket) => socket.once('data', (name) => socket.end(`hello ${name}`)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test('tunnels to an allowed host, and names the one that it refuses', async () => {
  const [allowed, other] = [await greeter(), await greeter()];
  const folder = mkdtempSync(join(tmpdir(), 'assayer-test-'));
  const socketPath = join(folder, 'socket');
  const proxy = await openProxy(socketPath, [allowed]);
  onTestFinished(() => proxy.close().then(() => rmSync(folder, { recursive: true })));
  const tunnel = (path: string) => once(request({ socketPath, method: 'CONNECT', path }).end(), 'connect');

  const [, socket] = await tunnel(allowed);
  socket.write('you');
  expect(String(await once(socket, 'data'))).toBe('hello you');
  for (const path of [other, `${allowed}@${other}`]) expect((await tunnel(path))[0].statusCode).toBe(403);
  expect([...proxy.blocked]).toEqual([other]);
});
