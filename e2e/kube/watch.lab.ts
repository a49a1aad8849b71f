import { execFileSync } from 'node:child_process';
import { apiServer, apply, eventually, get, kubectl, remove, sleep } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { startHeartbeat } from '@/server/kube/heartbeat';
import { watchResource } from '@/server/kube/watch';
import { accountToken, admin, faultyLink, open } from './testing/access';

const configMap = ({ namespace }, name, value = '1', other = '') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name, labels: { watched: 'yes' } },
  data: { value, other },
});
const event = ({ namespace }, name) => ({
  apiVersion: 'v1',
  kind: 'Event',
  metadata: { namespace, name, labels: { watched: 'yes' } },
  involvedObject: { namespace, name },
});

/** Starts a watch, and records its requests and each phase that it reports. `alter` may rewrite a request's path. */
function follow(sandbox, connection, { resource = 'configmaps', alter = (path) => path, ...spec } = {}) {
  const requests = [];
  const spy = (method) => async (path, options) => {
    requests.push(path.includes('watch=true') ? 'watch' : /limit=1$/.test(path) ? 'check' : 'list');
    return connection[method](await alter(path), options);
  };
  const phases = [];
  const watch = watchResource(
    { ...connection, request: spy('request'), json: spy('json') },
    {
      path: `/api/v1/namespaces/${sandbox.namespace}/${resource}`,
      labelSelector: 'watched=yes',
      trim: (raw) => (raw.data?.value === 'skip' ? undefined : { name: raw.metadata.name, value: raw.data?.value }),
      onChange: () => phases.push(watch.state.phase),
      ...spec,
    },
  );
  sandbox.defer(() => watch.stop());
  const reaches = (phase, contents?) =>
    eventually(
      () => {
        expect(watch.state).toMatchObject({ phase });
        const held = [...watch.items.values()].map(({ name, value = '' }) => name + value);
        if (contents) expect(held.sort()).toEqual(contents);
      },
      { timeoutMs: 40_000, everyMs: 20 },
    );
  return { watch, requests, phases, reaches };
}

function heartbeat(sandbox, connection) {
  const states = [];
  const beat = startHeartbeat(connection, (state) => states.push(state));
  sandbox.defer(() => beat.stop());
  const becomes = (reachable) => eventually(() => states.at(-1)?.reachable === reachable && states.at(-1));
  return { ...beat, states, becomes };
}

async function compact() {
  const { resourceVersion } = (await get('/api/v1/events?limit=1')).metadata;
  execFileSync('etcdctl', ['--endpoints=127.0.0.1:2379', 'compact', resourceVersion]);
}

test('lists in pages, then reports each change that survives trimming', async ({ sandbox }) => {
  for (const name of 'abcde') await apply(configMap(sandbox, name));
  const { requests, phases, reaches } = follow(sandbox, await open(sandbox), { pageSize: 2 });
  await reaches('live', ['a1', 'b1', 'c1', 'd1', 'e1']);
  await apply(configMap(sandbox, 'a', '1', 'trimmed away'));
  await apply(configMap(sandbox, 'b', '2'));
  await apply(configMap(sandbox, 'c', 'skip'));
  await remove(configMap(sandbox, 'd'));
  await reaches('live', ['a1', 'b2', 'e1']);
  expect(phases).toEqual(['live', 'live', 'live', 'live']);
  expect(requests.join()).toMatch(/^(list,){3,4}watch$/);
});

test('resumes after a reset, a stall and an outage without listing again', async ({ sandbox }) => {
  const link = await faultyLink(sandbox);
  const { watch, requests, reaches } = follow(sandbox, await open(sandbox, admin(), { server: link.server }));
  await apply(configMap(sandbox, 'a'));
  await reaches('live', ['a1']);
  link.reset();
  await apply(configMap(sandbox, 'a', '2'));
  await reaches('live', ['a2']);

  link.stall();
  await apply(configMap(sandbox, 'a', '3'));
  watch.nudge();
  expect(watch.state.phase).toBe('live');
  await reaches('live', ['a3']);

  link.mode = 'reset';
  link.reset();
  await apply(configMap(sandbox, 'a', '4'));
  await reaches('retrying', ['a3']);
  expect(watch.state.message).toMatch(/the connection was reset/);
  link.mode = 'pass';
  watch.nudge();
  await reaches('live', ['a4']);
  expect(requests.filter((kind) => kind === 'list')).toHaveLength(1);
});

test('lists again when history is compacted, and keeps the items that did not change', async ({ sandbox }) => {
  const link = await faultyLink(sandbox);
  for (const name of 'ab') await apply(event(sandbox, name));
  const connection = await open(sandbox, admin(), { server: link.server });
  // Events are served straight from etcd, so compaction reaches them at once.
  const { watch, requests, reaches } = follow(sandbox, connection, { resource: 'events' });
  await reaches('live', ['a', 'b']);
  const [kept] = watch.items.values();
  await sleep(700);
  link.stall();
  await remove(event(sandbox, 'b'));
  for (const name of 'cd') await apply(event(sandbox, name));
  await compact();
  watch.nudge();
  await reaches('live', ['a', 'c', 'd']);
  expect([...watch.items.values()][0]).toBe(kept);
  expect(requests.filter((kind) => kind === 'list')).toHaveLength(2);
});

test('starts a list over when its continue token has expired', async ({ sandbox }) => {
  for (const name of 'bcd') await apply(event(sandbox, name));
  let compacted = false;
  const alter = async (path) => {
    if (path.includes('continue=') && !compacted) {
      compacted = true;
      await apply(event(sandbox, 'a'));
      await compact();
    }
    return path;
  };
  const { phases, reaches } = follow(sandbox, await open(sandbox), { resource: 'events', pageSize: 2, alter });
  await reaches('live', ['a', 'b', 'c', 'd']);
  expect(phases).toEqual(['live']);
});

test('lists again when its resourceVersion lies in the future', async ({ sandbox }) => {
  const link = await faultyLink(sandbox);
  const connection = await open(sandbox, admin(), { server: link.server });
  // What a watch is left holding when etcd is restored from a backup.
  let ahead = 1_000_000;
  const json = async (path, options) => {
    const list = await connection.json(path, options);
    list.metadata.resourceVersion = String(Number(list.metadata.resourceVersion) + ahead);
    ahead = 0;
    return list;
  };
  const { reaches } = follow(sandbox, { ...connection, json });
  await reaches('live', []);
  await apply(configMap(sandbox, 'a'));
  await sleep(700);
  link.reset();
  await reaches('live', ['a1']);
});

test('follows rights as they are granted and withdrawn, and knows a kind that is absent', async ({ sandbox }) => {
  await apply(configMap(sandbox, 'a'));
  const connection = await open(sandbox, { token: await accountToken(sandbox, 'reader') });
  const { watch, phases, reaches } = follow(sandbox, connection);
  const allow = (...verbs) =>
    apply({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata: { namespace: sandbox.namespace, name: 'reader' },
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs }],
    });
  const nudgeUntil = (check) =>
    eventually(() => check() || (watch.nudge() ?? false), { everyMs: 800, timeoutMs: 30_000 });
  await reaches('forbidden', []);
  expect(watch.state.message).toMatch(/cannot list resource "configmaps"/);

  await allow('list');
  const account = `--serviceaccount=${sandbox.namespace}:reader`;
  await kubectl('-n', sandbox.namespace, 'create', 'rolebinding', 'reader', '--role=reader', account);
  await nudgeUntil(() => /cannot watch/.test(watch.state.message));
  expect(phases).not.toContain('live');
  await allow('list', 'watch');
  await nudgeUntil(() => watch.state.phase === 'live');
  await reaches('live', ['a1']);
  await allow('get');
  await nudgeUntil(() => watch.state.phase === 'forbidden');
  expect(watch.items.size).toBe(0);

  await follow(sandbox, await open(sandbox), { path: '/apis/nothing.example/v1/things' }).reaches('absent', []);
});

test('waits as long as a 429 asks, which is no alarm for the heartbeat', async ({ sandbox }) => {
  const { namespace } = sandbox;
  const connection = await open(sandbox, { token: await accountToken(sandbox, 'throttled') });
  await kubectl('-n', namespace, 'create', 'role', 'reader', '--verb=list,watch', '--resource=configmaps');
  await kubectl(
    '-n',
    namespace,
    'create',
    'rolebinding',
    'reader',
    '--role=reader',
    `--serviceaccount=${namespace}:throttled`,
  );
  const flowControl = (kind, spec) =>
    sandbox.apply({ apiVersion: 'flowcontrol.apiserver.k8s.io/v1', kind, metadata: { name: namespace }, spec });
  await flowControl('PriorityLevelConfiguration', {
    type: 'Limited',
    limited: { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } },
  });
  const rule = {
    subjects: [{ kind: 'ServiceAccount', serviceAccount: { namespace, name: 'throttled' } }],
    resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }],
    nonResourceRules: [{ verbs: ['*'], nonResourceURLs: ['*'] }],
  };
  const schema = await flowControl('FlowSchema', {
    matchingPrecedence: 100,
    priorityLevelConfiguration: { name: namespace },
    rules: [rule],
  });
  // A level with no share still runs one request at a time, so an unfinished upload takes that seat.
  const occupy = () =>
    connection
      .request(`/api/v1/namespaces/${namespace}/configmaps`, {
        method: 'POST',
        headers: { 'content-length': '100' },
        body: '{',
      })
      .then(
        (response) => response.destroy(),
        () => {},
      );
  await kubectl('-n', namespace, 'create', 'role', 'writer', '--verb=create', '--resource=configmaps');
  await kubectl(
    '-n',
    namespace,
    'create',
    'rolebinding',
    'writer',
    '--role=writer',
    `--serviceaccount=${namespace}:throttled`,
  );
  await eventually(
    async () => {
      void occupy();
      await expect(connection.json('/version')).rejects.toMatchObject({ status: 429 });
    },
    { timeoutMs: 15_000 },
  );

  const times = [];
  const alter = (path) => times.push(Date.now()) && path;
  const { watch, reaches } = follow(sandbox, connection, { alter });
  const beat = heartbeat(sandbox, connection);
  await reaches('retrying');
  expect(watch.state.message).toMatch(/throttling/);
  await remove(schema);
  await reaches('live');
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
  expect(new Set(beat.states.map(({ reachable }) => reachable))).toEqual(new Set([true]));
});

test('the heartbeat rides out dead sockets, and reports a stall and rejected credentials', async ({ sandbox }) => {
  const link = await faultyLink(sandbox);
  const beat = heartbeat(sandbox, await open(sandbox, admin(), { server: link.server }));
  expect(await beat.becomes(true)).toEqual({ reachable: true, version: (await get('/version')).gitVersion });
  const stalledAt = Date.now();
  link.stall();
  beat.check();
  await eventually(() => link.accepted === 2);
  await sleep(500);
  expect(beat.states).toHaveLength(1);

  link.mode = 'stall';
  link.stall();
  beat.check();
  const away = await beat.becomes(false);
  expect(away.message).toMatch(/did not answer in time/);
  expect(away.since).toBeGreaterThan(stalledAt);
  link.mode = 'pass';
  beat.check();
  await beat.becomes(true);

  const rejected = heartbeat(sandbox, await open(sandbox, { token: 'expired' }));
  expect((await rejected.becomes(false)).message).toMatch(/rejected the credentials/);
});

test('300 watches and the heartbeat come back unaided after the API server is killed', async ({ sandbox }) => {
  const connection = await open(sandbox);
  await apply(configMap(sandbox, 'a'));
  const all = Array.from({ length: 300 }, () => follow(sandbox, connection));
  for (const { reaches } of all) await reaches('live', ['a1']);
  const beat = heartbeat(sandbox, connection);
  await beat.becomes(true);
  sandbox.defer(() => apiServer.start());
  await apiServer.stop();
  await eventually(() => expect(beat.states.at(-1).message).toMatch(/the connection was refused/));
  for (const { reaches } of all) await reaches('retrying', ['a1']);
  await apiServer.start();
  await apply(configMap(sandbox, 'a', '2'));
  await beat.becomes(true);
  for (const { reaches } of all) await reaches('live', ['a2']);
  expect(new Set(all.flatMap(({ phases }) => phases))).toEqual(new Set(['live', 'retrying']));
});
