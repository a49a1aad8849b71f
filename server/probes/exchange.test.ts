import type { RequestListener } from 'node:http';
import { createServer } from 'node:tls';
import { expect, test, vi } from 'vitest';
import { checkPath } from './exchange';
import { credentials, listen, listenHttps, tunnelled } from './testing/servers';

test.each<[string, RequestListener, string]>([
  ['404', (_, response) => response.writeHead(404).end(), 'not-found'],
  ['400', (_, response) => response.writeHead(400).end(), 'ok'],
  ['500', (_, response) => response.writeHead(500).end(), 'ok'],
  ['an endless body', (_, response) => response.write('x'), 'ok'],
  ['404 with an endless body', (_, response) => response.writeHead(404).write('x'), 'not-found'],
  ['a panic', (request) => request.socket.destroy(), 'ok'],
])('%s', async (_, handler, outcome) => {
  const target = await listenHttps(handler);
  expect((await checkPath(target)).outcome).toBe(outcome);
  expect((await checkPath({ ...target, dial: tunnelled(target.dial) })).outcome).toBe(outcome);
  await vi.waitFor(() => expect(target.opened.map((socket) => socket.destroyed)).toEqual([true, true]), 20_000);
});

test('no reply', async () => {
  expect((await checkPath({ ...(await listenHttps(() => {})), timeoutMs: 500 })).outcome).toBe('timeout');
});

test('a reply that is not HTTP', async () => {
  const server = createServer(credentials, (socket) =>
    socket.on('error', () => {}).on('data', () => socket.write('-ERR\r\n')),
  );
  expect((await checkPath(await listen(server))).outcome).toBe('invalid-response');
});

test.each(['TLSv1.2', 'TLSv1.3'] as const)('a client certificate under %s', async (maxVersion) => {
  const panic: RequestListener = (request) => request.socket.destroy();
  const demanding = await listenHttps(panic, { maxVersion, requestCert: true, rejectUnauthorized: true });
  const offering = await listenHttps(panic, { maxVersion, requestCert: true, rejectUnauthorized: false });
  expect((await checkPath(demanding)).outcome).toBe('wants-credentials');
  expect((await checkPath(offering)).outcome).toBe('ok');
});

test.each([
  ['', '/'],
  ['/validate/', '/validate'],
  ['//other/a b?c', '/other/a%20b%3Fc'],
])('the path "%s" is sent as %s', async (path, sent) => {
  let seen: unknown;
  const target = await listenHttps(({ method, url, headers }, response) => {
    seen = [method, url, headers['content-length']];
    response.end();
  });
  await checkPath({ ...target, path });
  expect(seen).toEqual(['POST', `${sent}?timeout=20s`, '0']);
});
