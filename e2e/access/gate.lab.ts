import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventually, freePort, NODE_IP, Sandbox, type Served, serveHookline } from '@/e2e/lab';
import { LIMITS } from '@/server/http/limits';
import { bearer, filesIn, follow, routes, send, signIn } from './testing/client';
import { type Person, person } from './testing/people';

let sandbox: Sandbox;
let hookline: Served;
let url: string;
let local: string;
let viewer: Person;
let stranger: Person;

beforeAll(async () => {
  sandbox = await Sandbox.open();
  const localPort = await freePort();
  [hookline, viewer, stranger] = await Promise.all([
    serveHookline(['--host', '0.0.0.0', '--local-port', String(localPort), '--log-level', 'debug']),
    person(sandbox, 'viewer'),
    person(sandbox, 'stranger', { viewer: false }),
  ]);
  url = `http://${NODE_IP}:${hookline.port}`;
  local = `http://127.0.0.1:${localPort}`;
});

afterAll(async () => {
  await hookline.stop();
  await sandbox.close();
});

const statusOf = async (...args: Parameters<typeof send>) => (await send(...args)).status;

describe('on an address that is not loopback', () => {
  test('every route and file needs a token with the right', async () => {
    const paths = [
      ...routes('page.tsx'),
      ...routes('route.ts'),
      ...filesIn('public').map((name) => `/${name}`),
      `/_next/static/${filesIn('.next/static')[0]}`,
    ];
    expect(paths).toEqual(expect.arrayContaining(['/', '/watch', '/api/v1/targets', '/api/v1/stream']));
    for (const [index, path] of paths.entries()) {
      for (const method of ['GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'OPTIONS'])
        expect(await statusOf(url, path, { method }), `${method} ${path}`).toBe(401);
      // From an address each, to stay under the limit on failures.
      const localAddress = `127.0.1.${index + 1}`;
      expect(await statusOf(hookline.url, path, { ...bearer('wrong'), localAddress }), path).toBe(401);
      expect(await statusOf(hookline.url, path, { ...bearer(stranger.token), localAddress }), path).toBe(403);
      for (const status of [await statusOf(url, path, bearer(viewer.token)), await statusOf(local, path)])
        expect([200, 400, 404, 405], path).toContain(status);
    }
    expect(await statusOf(url, '/api/v1/targets', bearer(viewer.token))).toBe(200);
  });

  test('the health routes and the sign-in page are open, under no other spelling', async () => {
    for (const path of ['/healthz', '/readyz', '/sign-in']) {
      expect(await statusOf(url, path)).toBe(200);
      for (const tail of ['/', '/../api/v1/meta', '/%2e%2e/api/v1/meta', '%2f', ';x', '.rsc'])
        expect(await statusOf(url, path + tail), path + tail).toBe(401);
    }
    expect(await statusOf(url, '/api/v1/meta?/healthz')).toBe(401);
  });

  test('a peer or a Host on loopback changes nothing', async () => {
    const headers = { host: 'localhost', 'x-forwarded-for': '127.0.0.1', 'x-hookline-user': 'admin' };
    expect(await statusOf(hookline.url, '/api/v1/meta', { headers })).toBe(401);
  });

  test('an upgrade request meets the same gate', async () => {
    await send(url, '/', bearer(viewer.token));
    const headers = { connection: 'Upgrade', upgrade: 'websocket' };
    expect(await statusOf(url, '/api/v1/meta', { headers })).toBe(401);
  });

  test('the cookie is guarded, does not hold the token, and ends at sign-out with its streams', async () => {
    const session = await signIn(url, { token: ` ${viewer.token}\r\n`, next: '/rollouts?x=1' });
    expect([session.status, session.headers.location]).toEqual([303, '/rollouts?x=1']);
    expect(session.cookies).toEqual([
      expect.stringMatching(/^hookline-session=[\w-]+; Path=\/; HttpOnly; SameSite=Lax$/),
    ]);
    expect(session.cookies[0]).not.toContain(viewer.token.split('.')[1]);
    const other = await signIn(url, { token: viewer.token });
    const stream = await follow(url, session.as);
    expect(stream.status).toBe(200);

    expect(await statusOf(url, '/sign-out', { method: 'POST', ...session.as })).toBe(303);
    await eventually(() => stream.closed);
    expect(await statusOf(url, '/api/v1/meta', session.as)).toBe(401);
    expect(await statusOf(url, '/api/v1/meta', other.as)).toBe(200);
  });

  test('behind a proxy that ends TLS and rewrites the Host, the cookie is Secure', async () => {
    const headers = { origin: 'https://hookline.example', 'sec-fetch-site': 'same-origin' };
    const { cookies } = await signIn(url, { token: viewer.token, stay: 'on' }, { headers });
    expect(cookies[0]).toMatch(/; Secure; Max-Age=\d+$/);
  });

  test('sign-in leads to no other site, and shows what it is given as text', async () => {
    expect((await signIn(url, { token: viewer.token, next: '//other.example' })).headers.location).toBe('/');
    expect((await send(url, `/sign-in?next=${encodeURIComponent('/"><b>')}`)).body).not.toContain('<b>');
  });

  test('failed sign-ins are limited, and lock out neither those signed in nor other addresses', async () => {
    const from = { localAddress: '127.0.2.1' };
    const [session, newcomer] = [await signIn(url, { token: viewer.token }), await person(sandbox, 'newcomer')];
    const statuses: unknown[] = [];
    // Twice the limit, since its minute may turn meanwhile.
    while (statuses.length < 125 && statuses.at(-1) !== 429)
      statuses.push((await signIn(hookline.url, { token: `wrong-${statuses.length}` }, from)).status);
    expect([statuses[59], statuses.at(-1)]).toEqual([401, 429]);
    expect(await statusOf(hookline.url, '/api/v1/meta', { ...session.as, ...from })).toBe(200);
    expect(await statusOf(hookline.url, '/api/v1/meta', { ...bearer(viewer.token), ...from })).toBe(200);
    expect(await statusOf(url, '/api/v1/meta', bearer(newcomer.token))).toBe(200);
  });
});

describe.for(['main', 'local'])('the %s listener', (listener) => {
  const ask = (path: string, { headers, ...rest }: Parameters<typeof send>[2] = {}) =>
    listener === 'local'
      ? send(local, path, { headers, ...rest })
      : send(url, path, { headers: { ...bearer(viewer.token).headers, ...headers }, ...rest });

  test('sets security headers, with a new nonce on every script', async () => {
    const [page, again, api] = [await ask('/'), await ask('/'), await ask('/api/v1/meta')];
    const nonce = /script-src 'nonce-([^']+)'/.exec(String(page.headers['content-security-policy']))?.[1];
    for (const tag of page.body.match(/<script[^>]*>/g) ?? ['none']) expect(tag).toContain(`nonce="${nonce}"`);
    expect(again.headers['content-security-policy']).not.toContain(nonce);
    expect(api.headers).toMatchObject({ 'x-content-type-options': 'nosniff', 'x-frame-options': 'DENY' });
  });

  test("refuses another origin's POST", async () => {
    for (const path of ['/sign-in', '/sign-out', '/api/v1/review'])
      for (const headers of [{ origin: 'http://other.example' }, { 'sec-fetch-site': 'same-site' }])
        expect((await ask(path, { method: 'POST', headers })).status).toBe(403);
  });

  test('refuses large bodies and headers, and a POST to a page', async () => {
    const post = (path: string, headers: Record<string, string>) => ask(path, { method: 'POST', headers });
    expect((await post('/api/v1/review', { 'content-length': String(LIMITS.bodyBytes + 1) })).status).toBe(413);
    expect((await post('/api/v1/review', { 'transfer-encoding': 'chunked' })).status).toBe(411);
    expect((await post('/', { 'x-long': 'x'.repeat(LIMITS.headerBytes) })).status).toBe(431);
    expect((await post('/', {})).status).toBe(405);
  });

  test('answers bad requests with no stack trace and no failure', async () => {
    const paths = ['/%', '/api/v1/%E0', '/api/v1/nothing', '/api/v1/targets?at=x', '/api/v1/rollout?id=@', '/\\', '//'];
    for (const path of [...paths, '/_next/image?url=/icons/down.svg&w=64&q=75', '/_next/static/../../package.json']) {
      const { status, body } = await ask(path);
      expect(status, path).toBeGreaterThanOrEqual(300);
      expect(status, path).toBeLessThan(500);
      expect(body, path).not.toMatch(/\n\s+at |node_modules/);
    }
  });
});

test('the local listener refuses a foreign Host', async () => {
  for (const host of ['other.example', 'localhost.other.example', `${NODE_IP}:80`])
    expect(await statusOf(local, '/api/v1/meta', { headers: { host } })).toBe(403);
  expect(await statusOf(local, '/api/v1/meta', { headers: { host: 'localhost:1234' } })).toBe(200);
});

test('open streams are limited, and a closed one frees its place', async () => {
  const streams = await Promise.all(Array.from({ length: LIMITS.streams + 1 }, () => follow(local)));
  expect(streams.filter(({ status }) => status === 503)).not.toHaveLength(0);
  expect(await statusOf(local, '/api/v1/meta')).toBe(200);
  for (const stream of streams) stream.close();
  await eventually(async () => (await statusOf(local, '/api/v1/stream')) === 200);
});

test('the log is JSON on standard error, and no token is in it or on disk', () => {
  const { stdout, stderr } = hookline.output;
  expect(stdout).toBe('');
  const lines = stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ level: 'info', user: viewer.name }));
  const files = readdirSync(hookline.dataDir, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const kept = stderr + files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  for (const part of [viewer, stranger].flatMap(({ token }) => token.split('.'))) expect(kept).not.toContain(part);
});
