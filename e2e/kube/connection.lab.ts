import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { vi } from 'vitest';
import { addHost, apiServer, eventually, kubectl, sleep, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { connect } from '@/server/kube/connection';
import { describeFailure } from '@/server/kube/errors';
import { accountToken, admin, faultyLink, kubeconfig, listen, open, scratchFile, splice } from './testing/access';

const REVIEW = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
const body = JSON.stringify({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' });
const identity = async (connection) => (await connection.json(REVIEW, { method: 'POST', body })).status.userInfo;
const username = async (connection) => (await identity(connection)).username.split(':').at(-1);
const failure = (connection, options?) =>
  connection.json('/version', options).then(
    () => 'no failure',
    (error) => describeFailure(error, connection),
  );
const pem = (name) => readFileSync(statePath(name), 'utf8');

/** A plugin that prints whatever status it was last given, and logs each run. */
function plugin(status) {
  const statusFile = scratchFile('status.json', JSON.stringify(status));
  const log = scratchFile('runs', '');
  const script = `const fs = require('fs'), info = process.env.KUBERNETES_EXEC_INFO;
    fs.appendFileSync(process.env.LOG, info + '\\n');
    console.log(JSON.stringify({ ...JSON.parse(info), status: JSON.parse(fs.readFileSync(process.argv[1])) }));`;
  const exec = {
    apiVersion: 'client.authentication.k8s.io/v1',
    interactiveMode: 'Never',
    provideClusterInfo: true,
    command: process.execPath,
    args: ['-e', script, statusFile],
    env: [{ name: 'LOG', value: log }],
  };
  return {
    user: { exec },
    set: (next) => writeFileSync(statusFile, JSON.stringify(next)),
    runs: () =>
      readFileSync(log, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

test('is the same user as kubectl is', async ({ sandbox }) => {
  const [a, b] = [await accountToken(sandbox, 'a'), await accountToken(sandbox, 'b')];
  const users = [
    admin(),
    { token: a },
    { token: a, tokenFile: scratchFile('token', `${b}\n`) },
    { token: a, ...plugin({ token: b }).user },
    plugin({ clientCertificateData: pem('admin.crt'), clientKeyData: pem('admin.key') }).user,
    { ...admin(), as: 'zoë', 'as-uid': '7', 'as-groups': ['x', 'y'], 'as-user-extra': { 'acme.io/team': ['p', 'q'] } },
  ];
  for (const user of users) {
    const truth = JSON.parse(await kubectl('--kubeconfig', kubeconfig(user), 'auth', 'whoami', '-o', 'json'));
    expect(await identity(await open(sandbox, user))).toEqual(truth.status.userInfo);
  }
});

test('runs a plugin once for all, tells it what kubectl does, and reruns it on expiry and on a 401', async ({
  sandbox,
}) => {
  const [a, b] = [await accountToken(sandbox, 'a'), await accountToken(sandbox, 'b')];
  const credentials = plugin({ token: a, expirationTimestamp: new Date().toISOString() });
  const connection = await open(sandbox, credentials.user);
  expect(credentials.runs()).toEqual([]);
  expect(await Promise.all(Array.from({ length: 20 }, () => username(connection)))).toEqual(Array(20).fill('a'));
  expect(credentials.runs()).toHaveLength(1);

  credentials.set({ token: 'revoked' });
  expect(await failure(connection)).toMatch(/rejected the credentials of context "lab"/);
  credentials.set({ token: b });
  await eventually(async () => (await username(connection)) === 'b');
  const runs = credentials.runs().length;
  await username(connection);
  expect(credentials.runs()).toHaveLength(runs);

  await kubectl('--kubeconfig', kubeconfig(credentials.user), 'auth', 'whoami');
  expect(credentials.runs()[0]).toEqual(credentials.runs().at(-1));
});

test("moves to a plugin's new client certificate", async ({ sandbox }) => {
  const pair = (name) => ({ clientCertificateData: pem(`${name}.crt`), clientKeyData: pem(`${name}.key`) });
  const credentials = plugin({ ...pair('admin'), expirationTimestamp: new Date().toISOString() });
  const connection = await open(sandbox, credentials.user);
  expect(await username(connection)).toBe('admin');
  credentials.set(pair('apiserver'));
  expect(await username(connection)).toBe('apiserver');
});

test('takes up a rotated token file without a failed request', async ({ sandbox }) => {
  const tokenFile = scratchFile('token', 'expired');
  const connection = await open(sandbox, { tokenFile });
  await expect(username(connection)).rejects.toMatchObject({ status: 401, reason: 'Unauthorized' });
  writeFileSync(tokenFile, await accountToken(sandbox, 'rotated'));
  expect(await username(connection)).toBe('rotated');
});

test('uses the in-cluster account when there is no kubeconfig', async ({ sandbox }) => {
  // The lab has a /run of its own.
  const folder = '/run/secrets/kubernetes.io/serviceaccount';
  const files = { token: await accountToken(sandbox, 'pod'), 'ca.crt': pem('ca.crt'), namespace: sandbox.namespace };
  mkdirSync(folder, { recursive: true });
  sandbox.defer(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(`${folder}/${name}`, content);
  sandbox.defer(() => vi.unstubAllEnvs());
  vi.stubEnv('KUBECONFIG', statePath('missing'));
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
  vi.stubEnv('KUBERNETES_SERVICE_PORT', String(apiServer.port));
  const connection = await connect({});
  sandbox.defer(() => connection.close());
  expect([connection.podNamespace, await username(connection)]).toEqual([sandbox.namespace, 'pod']);
});

test('goes through proxy-url, HTTPS_PROXY and SOCKS, and round them by NO_PROXY', async ({ sandbox }) => {
  const seen = [];
  const proxy = http.createServer().on('connect', (request, client) => {
    seen.push([request.url, request.headers['proxy-authorization']]);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client);
  });
  const socks = net.createServer((client) =>
    client.once('data', () => {
      client.write(Buffer.of(5, 0));
      client.once('data', (request) => {
        seen.push(['socks', request.subarray(5, -2).toString()]);
        client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
        splice(client);
      });
    }),
  );
  const address = `127.0.0.1:${await listen(sandbox, proxy)}`;
  addHost('api.kube.test', '127.0.0.1');
  const cluster = { server: 'https://api.kube.test:6443', 'tls-server-name': 'kubernetes.default.svc' };
  const through = async (proxyUrl?) => {
    const connection = await open(sandbox, admin(), { ...cluster, 'proxy-url': proxyUrl });
    expect([await username(connection), await username(connection)]).toEqual(['admin', 'admin']);
    return seen.splice(0);
  };
  sandbox.defer(() => vi.unstubAllEnvs());
  expect(await through(`http://u:p%40@${address}`)).toEqual([['api.kube.test:6443', `Basic ${btoa('u:p@')}`]]);
  expect(await through(`socks5://127.0.0.1:${await listen(sandbox, socks)}`)).toEqual([['socks', 'api.kube.test']]);
  vi.stubEnv('NO_PROXY', 'other.test');
  vi.stubEnv('HTTPS_PROXY', address);
  expect(await through()).toEqual([['api.kube.test:6443', undefined]]);
  vi.stubEnv('NO_PROXY', '.kube.test');
  expect(await through()).toEqual([]);
});

test('keeps a path prefix, and unpacks a large reply', async ({ sandbox }) => {
  const encodings = [];
  const gateway = https.createServer({ cert: pem('apiserver.crt'), key: pem('apiserver.key') }, (request, response) => {
    const options = { ca: pem('ca.crt'), cert: pem('admin.crt'), key: pem('admin.key'), headers: request.headers };
    if (!request.url.startsWith('/k8s/c-1/api')) return response.writeHead(404).end();
    https.get(apiServer.url + request.url.slice('/k8s/c-1'.length), options, (reply) => {
      encodings.push(reply.headers['content-encoding']);
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
  });
  const { namespace } = sandbox;
  const data = { text: 'é'.repeat(200_000) };
  await sandbox.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: 'large' }, data });
  const connection = await open(
    sandbox,
    {},
    { server: `https://127.0.0.1:${await listen(sandbox, gateway)}/k8s/c-1/` },
  );
  expect(await connection.json(`/api/v1/namespaces/${namespace}/configmaps/large`)).toMatchObject({ data });
  expect(encodings).toEqual(['gzip']);
});

test('reuses a socket, and hides that a pooled one was dead', async ({ sandbox }) => {
  const link = await faultyLink(sandbox);
  const connection = await open(sandbox, admin(), { server: link.server });
  for (let i = 0; i < 5; i++) await connection.json('/version');
  expect(link.accepted).toBe(1);
  await Promise.all([1, 2, 3].map(() => connection.json('/version')));
  await sleep(20);
  link.forget();
  expect(await failure(connection)).toBe('no failure');
  connection.close();
  await eventually(() => link.openSockets() === 0, { timeoutMs: 10_000 });
});

test('says in one sentence why it cannot talk to the API server', async ({ sandbox }) => {
  const link = await faultyLink(sandbox);
  link.mode = 'stall';
  const cases = [
    [{ server: 'https://127.0.0.1:6449' }, /^Cannot reach the API server at https:\S+: the connection was refused\.$/],
    [{ 'certificate-authority': statePath('admin.crt') }, /is not trusted .*check certificate-authority/],
    [{ 'tls-server-name': 'elsewhere.test' }, /is for another name/],
    [{ 'proxy-url': 'http://u:secret@127.0.0.1:6449' }, /\(through the proxy 127.0.0.1:6449\): the connection was ref/],
    [{ server: link.server }, /did not answer in time\.$/, 200],
    [{ 'proxy-url': link.server.replace('https', 'http') }, /did not answer in time\.$/, 200],
  ];
  for (const [cluster, sentence, timeoutMs] of cases) {
    expect(await failure(await open(sandbox, admin(), cluster), { timeoutMs })).toMatch(sentence);
  }
});
