import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { TlsOptions } from 'node:tls';
import { onTestFinished } from 'vitest';
import { issueLeaf } from '@/server/certs/testing/pki';
import type { Dial } from '../dial';

export const NAME = 'webhook.default.svc';
export const leaf = issueLeaf(NAME);
export const credentials = { cert: leaf.certPem, key: leaf.keyPem };

/** Listens on loopback until the test ends. `opened` holds the client's end of every connection. */
export async function listen(server: Server) {
  const accepted: Socket[] = [];
  const opened: Socket[] = [];
  server.on('connection', (socket) => accepted.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of accepted) socket.destroy();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  const dial: Dial = async () => {
    const socket = connect(port, '127.0.0.1');
    opened.push(socket);
    await once(socket, 'connect');
    return socket;
  };
  return { dial, opened, serverName: NAME, host: `${NAME}:443`, path: '/validate', timeoutMs: 20_000 };
}

export const listenHttps = (handler: RequestListener, options: TlsOptions = {}) =>
  listen(createServer({ ...credentials, ...options }, handler));

/** Hides the socket behind a plain stream, as a port-forward does. */
export const tunnelled =
  (dial: Dial): Dial =>
  async (signal) => {
    const socket = await dial(signal);
    const tunnel = new Duplex({
      read() {},
      write: (chunk, _, done) => void socket.write(chunk, () => done()),
      final: (done) => void socket.end(() => done()),
      destroy(error, done) {
        socket.destroy();
        done(error);
      },
    });
    socket.on('data', (chunk) => tunnel.push(chunk));
    socket.on('error', () => {}).on('close', () => tunnel.push(null));
    return tunnel;
  };
