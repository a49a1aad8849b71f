import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { accountToken, kubeconfig, scratchFile } from '@/e2e/kube/testing/access';
import { apiServer, eventually, get, kubectl, patch, type Sandbox, type Served, sleep } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { MINUTE, SECOND } from '@/lib/text';
import type { DisruptionsView } from '@/lib/wire/rollout';
import { allAre, dashboard } from './support/dashboard';
import { memoryMiB, range, report, timed } from './support/figures';
import { fleet } from './support/fleet';
import { front } from './support/front';

const BACKENDS = 50;
const MEMORY_LIMIT_MIB = 384;
const CAP = 500;

type Fleet = Awaited<ReturnType<typeof fleet>>;

/** Runs some trouble against 500 endpoints, and holds Hookline to its promises through it and after it. */
async function withstand(
  sandbox: Sandbox,
  trouble: (hookline: Served, fleet: Fleet) => Promise<void>,
  { args = [] as string[], harmless = true } = {},
) {
  const built = await fleet(sandbox, { backends: BACKENDS, endpoints: 10 });
  const hookline = await dashboard(sandbox, args);
  await allAre(hookline, 'serving', BACKENDS);
  const counts: number[] = [];
  const counter = setInterval(() => counts.push(built.server.connections), 5 * SECOND);
  sandbox.defer(() => clearInterval(counter));

  await trouble(hookline, built);
  const recoveryMs = await timed(() => allAre(hookline, 'serving', BACKENDS));
  const { disruptions } = await hookline.json<DisruptionsView>('/api/v1/disruptions');
  // It must also be following the cluster again.
  await built.roll(0, 99);
  await eventually(async () =>
    JSON.stringify(await hookline.json(`/api/v1/backend?id=service/${sandbox.namespace}/hook-0/443`)).includes(
      '10.245.198.1:',
    ),
  );

  const rate = Math.max(0, ...counts.slice(1).map((count, index) => (count - (counts[index] ?? 0)) / 5));
  const peak = memoryMiB(hookline.process.pid, 'VmHWM');
  report(
    'Outcome',
    `peak ${peak.toFixed(0)} MiB, at most ${rate.toFixed(0)} probes a second, recovered in ${recoveryMs} ms, ${disruptions.length} disruptions`,
  );
  expect(peak).toBeLessThan(MEMORY_LIMIT_MIB);
  // One second's worth may go at once, on top of the five.
  expect(rate).toBeLessThanOrEqual(1.2 * CAP);
  if (harmless) expect(disruptions).toEqual([]);
}

test('the API server is killed', ({ sandbox }) =>
  withstand(sandbox, async (hookline) => {
    await apiServer.stop();
    await allAre(hookline, 'stale', BACKENDS);
    await sleep(10 * SECOND);
    await apiServer.start();
  }));

test('the API server stalls silently', ({ sandbox }) =>
  withstand(sandbox, async (hookline) => {
    await apiServer.pause();
    await allAre(hookline, 'stale', BACKENDS);
    await sleep(10 * SECOND);
    await apiServer.resume();
  }));

test('the API server throttles', async ({ sandbox }) => {
  const api = await front(sandbox);
  const trouble = async (hookline: Served): Promise<void> => {
    api.throttles = true;
    api.cut();
    await allAre(hookline, 'stale', BACKENDS);
    api.requests.length = 0;
    await sleep(20 * SECOND);
    expect(api.requests.length / 20).toBeLessThan(10);
    api.throttles = false;
  };
  await withstand(sandbox, trouble, { args: ['--kubeconfig', api.kubeconfig] });
});

test('watch history is compacted while Hookline is frozen', ({ sandbox }) =>
  withstand(sandbox, async (hookline, { roll }) => {
    hookline.process.kill('SIGSTOP');
    await apiServer.stop();
    await apiServer.start();
    await Promise.all(range(BACKENDS).map((index) => roll(index, 1)));
    const { metadata } = await get<{ metadata: { resourceVersion: string } }>('/api/v1/namespaces');
    execFileSync('etcdctl', ['compact', metadata.resourceVersion]);
    await apiServer.restart();
    hookline.process.kill('SIGCONT');
  }));

test('its token is rotated', async ({ sandbox }) => {
  const binding = `${sandbox.namespace}-accounts`;
  await kubectl(
    'create',
    'clusterrolebinding',
    binding,
    '--clusterrole=cluster-admin',
    `--group=system:serviceaccounts:${sandbox.namespace}`,
  );
  const tokenFile = scratchFile('token', await accountToken(sandbox, 'old'));
  const trouble = async (hookline: Served): Promise<void> => {
    await kubectl('-n', sandbox.namespace, 'delete', 'serviceaccount', 'old');
    await allAre(hookline, 'stale', BACKENDS);
    writeFileSync(tokenFile, await accountToken(sandbox, 'new'));
  };
  await withstand(sandbox, trouble, { args: ['--kubeconfig', kubeconfig({ tokenFile })] });
});

test('500 endpoints all hang', ({ sandbox }) =>
  withstand(
    sandbox,
    async (hookline, { server }) => {
      server.hangs = true;
      await allAre(hookline, 'down', BACKENDS);
      await sleep(30 * SECOND);
      expect(server.open()).toBeLessThanOrEqual(500 * 20);
      server.hangs = false;
    },
    { harmless: false },
  ));

test('every backend rolls at once', ({ sandbox }) =>
  withstand(sandbox, async (_hookline, { roll }) => {
    for (const generation of range(6)) {
      await Promise.all(range(BACKENDS).map((index) => roll(index, generation + 1)));
      await sleep(5 * SECOND);
    }
  }));

test('a storm of configuration changes', ({ sandbox }) =>
  withstand(sandbox, async (_hookline, { targets }) => {
    for (const round of range(40)) {
      const change = [{ op: 'add', path: '/webhooks/0/timeoutSeconds', value: 5 + (round % 20) }];
      await Promise.all([sleep(500), ...targets.map(({ manifest }) => patch(manifest, change))]);
    }
  }));

test('a pod crash-loops for ten minutes @long', async ({ sandbox }) => {
  const backend = await sandbox.pods('webhook', { replicas: 2 });
  await sandbox.target('validating', backend);
  const hookline = await dashboard(sandbox);
  await allAre(hookline, 'serving', 1);
  const { name } = await backend.pod();
  let crashes = 0;
  for (const began = Date.now(); Date.now() - began < 10 * MINUTE; await sleep(SECOND)) {
    const pod = (await backend.pods()).find((each) => each.name === name && each.ready);
    await pod?.crash().then(
      () => crashes++,
      () => {},
    );
  }
  await (await backend.pods()).find((each) => each.name === name)?.delete();
  await backend.rolledOut();
  await allAre(hookline, 'serving', 1);
  const peak = memoryMiB(hookline.process.pid, 'VmHWM');
  report('Outcome', `${crashes} crashes, peak ${peak.toFixed(0)} MiB`);
  expect(peak).toBeLessThan(MEMORY_LIMIT_MIB);
});
