import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, get, NODE_IMAGE, Sandbox, sleep, statePath } from '@/e2e/lab';
import { accountToken, admin, faultyLink, open } from './testing/access';

const [TLS, RESETS, ENDLESS, SILENT, CLOSED] = [9001, 9002, 9003, 9004, 9005];
const PROGRAM = `const net = require('net'), quiet = (s) => s.on('error', () => {}), block = Buffer.alloc(65536);
  process.on('SIGTERM', () => process.exit());
  require('tls').createServer({ cert: process.env.CERT, key: process.env.KEY }, (s) =>
    quiet(s).once('data', (data) => s.end('got ' + data))).listen(${TLS});
  net.createServer((s) => quiet(s).once('data', () => s.resetAndDestroy())).listen(${RESETS});
  net.createServer((s) => quiet(s).on('drain', function fill() { while (s.write(block)); }).emit('drain')).listen(${ENDLESS});
  net.createServer((s) => quiet(s).resume()).listen(${SILENT});`;

let sandbox: Sandbox;
const pem = (name) => readFileSync(statePath(name), 'utf8');
const forward = (connection, port, signal = new AbortController().signal) =>
  connection.forward(sandbox.namespace, 'server', port, signal);
async function handshake(connection, port, signal?) {
  const socket = await forward(connection, port, signal);
  const secure = tls.connect({ socket, ca: pem('ca.crt'), servername: 'kubernetes.default.svc' });
  await once(secure, 'secureConnect');
  return secure;
}

beforeAll(async () => {
  sandbox = await Sandbox.open();
  const env = [
    { name: 'CERT', value: pem('apiserver.crt') },
    { name: 'KEY', value: pem('apiserver.key') },
  ];
  const container = { name: 'server', image: NODE_IMAGE, args: ['-e', PROGRAM], env };
  const pod = await eventually(() =>
    sandbox.apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: sandbox.namespace, name: 'server' },
      spec: { containers: [{ ...container, readinessProbe: { tcpSocket: { port: SILENT }, periodSeconds: 1 } }] },
    }),
  );
  await eventually(async () => (await get(pod)).status.containerStatuses[0].ready);
});
afterAll(() => sandbox.close());

test('carries TLS, ends when the pod closes, and leaves no socket behind', async () => {
  const link = await faultyLink(sandbox);
  const connection = await open(sandbox, admin(), { server: link.server });
  for (let i = 0; i < 10; i++) {
    const secure = await handshake(connection, TLS);
    secure.write(`hello ${i}`);
    expect(await text(secure)).toBe(`got hello ${i}`);
    (await handshake(connection, TLS))[i % 2 ? 'end' : 'destroy']().resume();
  }
  await eventually(() => link.openSockets() === 0, { timeoutMs: 20_000 });
});

test("brings the pod's refusal and reset to the user of the TLS socket, every time", async () => {
  const connection = await open(sandbox);
  for (let i = 0; i < 25; i++) {
    await expect(handshake(connection, CLOSED)).rejects.toMatchObject({ name: 'ForwardError', kind: 'refused' });
  }
  await expect(handshake(connection, RESETS)).rejects.toMatchObject({ name: 'ForwardError', kind: 'reset' });
});

test('never blames the pod for trouble with the tunnel', async () => {
  const powerless = await open(sandbox, { token: await accountToken(sandbox, 'powerless') });
  await expect(forward(powerless, TLS)).rejects.toMatchObject({
    kind: 'forbidden',
    message: expect.stringContaining('pods/portforward'),
  });
  const unavailable = { name: 'ForwardError', kind: 'unavailable' };
  await expect(forward(await open(sandbox, { token: 'expired' }), TLS)).rejects.toMatchObject(unavailable);
  const away = await open(sandbox, admin(), { server: 'https://127.0.0.1:6449' });
  await expect(forward(away, TLS)).rejects.toMatchObject(unavailable);

  const link = await faultyLink(sandbox);
  const connection = await open(sandbox, admin(), { server: link.server });
  const missing = connection.forward(sandbox.namespace, 'gone', TLS, new AbortController().signal);
  await expect(missing).rejects.toMatchObject(unavailable);
  const cut = tls.connect({ socket: await forward(connection, SILENT) });
  link.reset();
  await expect(once(cut, 'secureConnect')).rejects.toMatchObject(unavailable);
  await expect(handshake(connection, SILENT, AbortSignal.timeout(300))).rejects.toMatchObject(unavailable);
  link.mode = 'stall';
  await expect(forward(connection, TLS, AbortSignal.timeout(200))).rejects.toMatchObject(unavailable);
  await eventually(() => link.openSockets() === 0, { timeoutMs: 20_000 });
});

test('opens although the pooled socket was dead', async () => {
  const link = await faultyLink(sandbox);
  const connection = await open(sandbox, admin(), { server: link.server });
  await connection.json('/version');
  await sleep(20);
  link.forget();
  expect((await handshake(connection, TLS)).destroy().authorized).toBe(true);
});

test('holds back an endless reply that nobody reads', async () => {
  const tunnel = await forward(await open(sandbox), ENDLESS);
  await eventually(() => tunnel.readableLength > 0);
  await sleep(500);
  expect(tunnel.readableLength).toBeLessThan(2 ** 20);
  let size = 0;
  for await (const chunk of tunnel) {
    size += chunk.length;
    if (size > 2 ** 23) break;
  }
  expect(size).toBeGreaterThan(2 ** 23);
});
