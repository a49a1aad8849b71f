// The API server's counters against the calls that a client really made.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import {
  apiServer,
  eventually,
  runHookline,
  type Sandbox,
  secondApiServer,
  serveHookline,
  statePath,
  type Target,
} from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { sum } from '@/lib/collections';
import type { TimelineView } from '@/lib/wire/timeline';
import { Dashboard } from './dashboard';

/** One address that gives each new connection to the next API server that takes it. Returns a kubeconfig for it. */
async function balancer(sandbox: Sandbox, ports: number[]): Promise<string> {
  let turn = 0;
  const server = createServer((client) => {
    const upstream = connect(ports[turn++ % ports.length] ?? 0, '127.0.0.1');
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  sandbox.defer(() => server.close());
  const file = statePath(`${sandbox.namespace}.conf`);
  const { port } = server.address() as AddressInfo;
  writeFileSync(file, readFileSync(statePath('admin.conf'), 'utf8').replace(':6443', `:${port}`));
  return file;
}

async function failuresCounted(dashboard: Dashboard, target: Target): Promise<number> {
  const { backend } = await dashboard.backend(target);
  const { timeline } = await dashboard.view<TimelineView>('timeline', { backend: backend.id, target: target.id });
  return sum(timeline.calls, ({ failed }) => failed);
}

test('behind one address, two API servers and a restart invent no failure and lose none', async ({ sandbox }) => {
  await secondApiServer.start();
  sandbox.defer(() => secondApiServer.stop());
  const backend = await sandbox.local();
  const target = await sandbox.target('validating', backend);
  await target.serving();
  await eventually(async () => (await target.call({ server: secondApiServer })).answeredBy ?? false);
  const fail = async (server: typeof apiServer, times: number): Promise<void> => {
    await backend.set({ fault: 'wrong-uid' });
    for (let made = 0; made < times; made++) expect((await target.call({ server })).ok).toBe(false);
    await backend.set({ fault: 'none' });
  };
  await fail(secondApiServer, 40);

  const kubeconfig = await balancer(sandbox, [apiServer.port, secondApiServer.port]);
  const dashboard = new Dashboard(await serveHookline(['--kubeconfig', kubeconfig, '--metrics-interval', '1s']));
  sandbox.defer(() => dashboard.served.stop());
  await dashboard.shows(target, 'serving');
  // Each server has been read once its calls show, and a failure is told at once.
  for (const server of [apiServer, secondApiServer]) {
    const before = await failuresCounted(dashboard, target);
    await eventually(
      async () => (await failuresCounted(dashboard, target)) > before || fail(server, 1).then(() => false),
      { everyMs: 3000 },
    );
    await eventually(
      async () => (await target.call({ server })).ok && (await dashboard.backend(target)).backend.status === 'serving',
      { everyMs: 1000 },
    );
  }
  const baseline = await failuresCounted(dashboard, target);
  expect(baseline).toBeLessThan(40);

  await fail(apiServer, 3);
  await fail(secondApiServer, 5);
  await eventually(async () => expect(await failuresCounted(dashboard, target)).toBe(baseline + 8));
  await secondApiServer.restart();
  for (const server of [apiServer, secondApiServer]) await eventually(async () => (await target.call({ server })).ok);
  await dashboard.shows(target, 'serving');
  expect(await failuresCounted(dashboard, target)).toBe(baseline + 8);
});

test('a failure that only the counters show spoils a rollout', async ({ sandbox }) => {
  const backend = await sandbox.pods('webhook', { behaviour: { drainMs: 3000 } });
  const target = await sandbox.target('validating', backend);
  await target.serving();
  const file = statePath(`${sandbox.namespace}.json`);
  writeFileSync(file, JSON.stringify(backend.nextManifest({ behaviour: { drainMs: 3000, fault: 'deny-503' } })));
  sandbox.defer(target.stream(200).stop);
  const apply = ['kubectl', 'apply', '--server-side', '--force-conflicts', '-f', file];
  const { code, stdout } = await runHookline([
    'watch',
    backend.workload,
    '-n',
    sandbox.namespace,
    '--no-review',
    '--json',
    '--timeout',
    '40s',
    '--',
    ...apply,
  ]);
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({
    code: 1,
    verdict: 'disturbed',
    sentence: expect.stringContaining('the API server counted'),
  });
});
