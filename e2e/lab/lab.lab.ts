// The lab is the judge of other tests, so its own instruments are checked here.
import { direct } from '@/server/certs/testing/pki';
import { apiServer, identityOf, request, secondApiServer, sleep, tagImage } from '.';
import { summarise } from './ground-truth';
import { expect, test } from './vitest';

test.for([
  ['....', []],
  ['..xxx..', [['down', 2, 5]]],
  ['..x.x..x..', [['degraded', 2, 8]]],
  [
    `.xx${'.'.repeat(12)}x`,
    [
      ['down', 1, 3],
      ['down', 15, 16],
    ],
  ],
  [
    `.x.${'x'.repeat(12)}.x.`,
    [
      ['degraded', 1, 3],
      ['down', 3, 15],
      ['degraded', 15, 17],
    ],
  ],
] as const)('the calls %s make the right stretches', ([pattern, expected]) => {
  const calls = [...pattern].map((mark, at) => ({ start: at, end: at + 1, ok: mark === '.', status: 0 }));
  expect(summarise(calls).stretches.map(({ state, start, end }) => [state, start, end])).toEqual(expected);
});

test('a server in this process answers all four kinds, and fails when told to', async ({ sandbox }) => {
  const backend = await sandbox.local();
  const kinds = ['validating', 'mutating', 'conversion', 'apiservice'] as const;
  const targets = await Promise.all(kinds.map((kind) => sandbox.target(kind, backend)));
  for (const target of targets) await target.serving();
  await backend.set({ fault: 500 });
  for (const target of targets) expect((await target.call()).error).toContain('the lab chose this status');
  await backend.set({ fault: 'none' });
  await backend.set({ fault: 404, forMs: 100 });
  for (const target of targets) await target.serving();
});

test('pods that are Ready before they listen lose calls, and the record shows it', async ({ sandbox }) => {
  const backend = await sandbox.pods();
  const target = await sandbox.target('validating', backend);
  const old = await target.serving();
  const stream = target.stream();
  const container = { image: await tagImage('lab.local/node:2') };
  await backend.rollOut({ container, behaviour: { ready: 'always', listenAfterMs: 8000 } });
  await backend.rolledOut();
  const fresh = await target.serving();
  const traffic = await stream.stop();

  expect(fresh.answeredBy).not.toBe(old.answeredBy);
  expect(traffic.downMs).toBeGreaterThan(0);
  expect(backend.record('serving').map(({ server }) => server)).toEqual([old.answeredBy, fresh.answeredBy]);
  expect(backend.record('stopped').map(({ server }) => server)).toEqual([old.answeredBy]);
});

test('pods that drain lose no call, and a running pod can swap its certificate', async ({ sandbox }) => {
  const backend = await sandbox.pods('webhook', { behaviour: { drainMs: 6000 } });
  const target = await sandbox.target('validating', backend);
  await target.serving();
  const stream = target.stream();
  await backend.rollOut();
  await backend.rolledOut();
  await sleep(200);
  expect((await stream.stop()).failures).toEqual([]);

  const next = direct()(backend.serverName);
  await backend.set({ identity: identityOf(next), dropConnections: true, drainMs: 0 });
  await target.failing(/unknown authority/);
  await target.setBundle(next.caBundlePem);
  await target.serving();
});

test('a second API server shares the cluster, and the first can be frozen and restarted', async ({ sandbox }) => {
  const target = await sandbox.target('validating', await sandbox.url());
  await target.serving();
  sandbox.defer(() => secondApiServer.stop());
  sandbox.defer(() => apiServer.start());
  await secondApiServer.start();

  await apiServer.pause();
  const frozen = request('GET', '/version');
  const first = await Promise.race([frozen, sleep(500, 'silence')]);
  await apiServer.resume();
  expect([first, (await frozen).status]).toEqual(['silence', 200]);

  await apiServer.stop();
  expect((await target.call()).ok).toBe(false);
  expect((await target.call({ server: secondApiServer })).answeredBy).toBe('webhook-0');
  await apiServer.start();
  await target.serving();
});
