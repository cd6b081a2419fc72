// Runs inside the sandbox, as `relay.js SOCKET PROGRAM ARGUMENT…`. Package managers cannot use a proxy on a Unix
// socket, so this offers it to the program on the private loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [socketPath = '', program = '', ...args] = process.argv.slice(2);
const server = createServer((client) => pipeline(client, connect(socketPath), client, () => {}));
await once(server.listen(0, '127.0.0.1'), 'listening');

const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const names = ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'];
// Yarn 2 and later read only their own names, and Yarn 1 mistakes those for settings.
if (process.env.YARN_NODE_LINKER) names.push('YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY');
const env = { ...process.env, ...Object.fromEntries(names.map((name) => [name, address])) };
spawn(program, args, { stdio: 'inherit', env })
  .on('exit', (code) => process.exit(code ?? 1))
  .on('error', (error) => {
    console.error(`Cannot start ${program}: ${error.message}`);
    process.exit(127);
  });
