import { apiServer, eventually, remove, request, serveHookline } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { bearer, follow, send, signIn } from './testing/client';
import { person } from './testing/people';

const WITHIN_A_MINUTE = { timeoutMs: 60_000 };
const statusAs = async (url: string, as: object) => (await send(url, '/api/v1/meta', as)).status;

test('a withdrawn right or token ends access and streams, and a cookie outlasts a restart', async ({ sandbox }) => {
  const [demoted, deleted, kept, first] = await Promise.all([
    person(sandbox, 'demoted'),
    person(sandbox, 'deleted'),
    person(sandbox, 'kept'),
    serveHookline(['--host', '0.0.0.0']),
  ]);
  const wall = await signIn(first.url, { token: kept.token });
  await first.stop();
  const { url, stop } = await serveHookline(['--host', '0.0.0.0'], first);
  sandbox.defer(stop);
  const streams = await Promise.all(
    [bearer(demoted.token), bearer(deleted.token), wall.as].map((as) => follow(url, as)),
  );
  expect(streams.map(({ status }) => status)).toEqual([200, 200, 200]);

  await Promise.all([demoted.withdraw(), remove(deleted.account)]);
  await eventually(() => streams.filter(({ closed }) => closed).length === 2, WITHIN_A_MINUTE);
  expect(await statusAs(url, bearer(demoted.token))).toBe(403);
  expect(await statusAs(url, bearer(deleted.token))).toBe(401);
  expect(streams[2]?.closed).toBe(false);
});

test('while reviews fail, those signed in stay for the grace and nobody new gets in', async ({ sandbox }) => {
  const [viewer, demoted, newcomer, patient, strict, dead] = await Promise.all([
    person(sandbox, 'viewer'),
    person(sandbox, 'demoted'),
    person(sandbox, 'newcomer'),
    serveHookline(['--host', '0.0.0.0']),
    serveHookline(['--host', '0.0.0.0', '--sign-in-grace', '1s']),
    sandbox.local('dead', { behaviour: { transport: 'closed' } }),
  ]);
  sandbox.defer(() => Promise.all([patient.stop(), strict.stop()]));
  const [stays, loses, runsOut] = await Promise.all([
    follow(patient.url, bearer(viewer.token)),
    follow(patient.url, bearer(demoted.token)),
    follow(strict.url, bearer(viewer.token)),
  ]);
  const rules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE'], resources: ['tokenreviews'] }];
  const blocker = await sandbox.target('validating', dead, { spec: { rules, objectSelector: {} } });
  const review = { body: { spec: { token: 'any' } } };
  await eventually(
    async () => (await request('POST', '/apis/authentication.k8s.io/v1/tokenreviews', review)).status === 500,
  );

  await demoted.withdraw();
  expect(await statusAs(patient.url, bearer(newcomer.token))).toBe(503);
  await eventually(() => loses.closed && runsOut.closed, WITHIN_A_MINUTE);
  expect(await statusAs(strict.url, bearer(viewer.token))).toBe(503);
  expect(await statusAs(patient.url, bearer(viewer.token))).toBe(200);
  await remove(blocker.manifest);

  await apiServer.stop();
  try {
    expect(await statusAs(patient.url, bearer(viewer.token))).toBe(200);
    expect(await statusAs(patient.url, bearer(newcomer.token))).toBe(503);
    expect((await send(patient.url, '/readyz')).status).toBe(200);
  } finally {
    await apiServer.start();
  }
  await eventually(async () => (await statusAs(patient.url, bearer(newcomer.token))) === 200);
  expect(stays.closed).toBe(false);
});
