import { apply, eventually, request, runHookline, sleep } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { SECOND } from '@/lib/text';
import { allAre, dashboard, headlineShown } from './support/dashboard';
import { cpuMs, inBatches, median, memoryMiB, range, report, timed } from './support/figures';
import { fleet } from './support/fleet';

for (const backends of [20, 200]) {
  const targets = 5 * backends;
  test(`${targets} targets on ${10 * backends} endpoints`, async ({ sandbox, page }) => {
    const built = await fleet(sandbox, { backends, endpoints: 10, targets: 5 });
    const hookline = await dashboard(sandbox);
    report('Until every verdict', `${await timed(() => allAre(hookline, 'serving', targets))} ms`);
    await sleep(10 * SECOND);
    const [cpuBefore, before] = [cpuMs(hookline.process.pid), built.server.handshakes];
    await sleep(20 * SECOND);
    const perProbe = (cpuMs(hookline.process.pid) - cpuBefore) / (built.server.handshakes - before);
    report('At rest', `${perProbe.toFixed(2)} ms of CPU per probe, ${memoryMiB(hookline.process.pid).toFixed(0)} MiB`);

    const target = built.targets[0];
    const error = encodeURIComponent(
      `failed calling webhook "${target?.id.split('/').at(-1)}": context deadline exceeded`,
    );
    const backend = `service/${sandbox.namespace}/hook-0/443`;
    const routes = [
      'overview',
      'targets',
      `backend?id=${backend}`,
      `timeline?backend=${backend}`,
      'certificates',
      'discovery',
      'disruptions',
      'rollouts',
      'wall',
      'availability',
      `reach?target=${target?.id}`,
      `explain?text=${error}`,
    ];
    for (const route of [...routes.map((each) => `api/v1/${each}`), 'metrics']) {
      const time = await median(async () => {
        const response = await fetch(`${hookline.url}/${route}`);
        expect(response.status, route).toBe(200);
        await response.arrayBuffer();
      });
      report(`GET /${route.split('?')[0]}`, `${time} ms`);
    }
    for (const [path, words] of [
      ['', `All ${targets}`],
      [`backend?id=${backend}`, 'is serving'],
      ['certificates', 'verifies'],
    ]) {
      const time = await median(async () => {
        await page.goto(`${hookline.url}/${path}`, { waitUntil: 'domcontentloaded' });
        await headlineShown(page, words ?? '');
      });
      report(`Page /${path?.split('?')[0]} to its answer`, `${time} ms`);
    }
  });
}

for (const backends of [10, 100]) {
  test(`check on ${backends} webhooks`, async ({ sandbox }) => {
    await fleet(sandbox, { backends, endpoints: 2 });
    const time = await median(async () => expect((await runHookline(['check', '--via', 'direct'])).code).toBe(0));
    report(`check --via direct, ${backends} webhooks of 2 endpoints each`, `${time} ms`);
  });
}

test('10,000 unrelated pods and 500 large CRDs @long', async ({ sandbox }) => {
  const backend = await sandbox.pods('webhook', { replicas: 2 });
  await sandbox.target('validating', backend);
  async function measure(label: string): Promise<void> {
    const hookline = await dashboard(sandbox);
    await allAre(hookline, 'serving', 1);
    await sleep(60 * SECOND);
    const { pid } = hookline.process;
    report(
      `Memory ${label}`,
      `${memoryMiB(pid).toFixed(0)} MiB at rest, ${memoryMiB(pid, 'VmHWM').toFixed(0)} MiB at the peak`,
    );
    await hookline.stop();
  }
  await measure('without them');

  // In the webhook's own namespace, and for a scheduler that is not there.
  await inBatches(range(10_000), async (index) => {
    const spec = { schedulerName: 'none', containers: [{ name: 'app', image: 'none' }] };
    const body = { metadata: { name: `unrelated-${index}`, labels: { app: 'unrelated' } }, spec };
    expect((await request('POST', `/api/v1/namespaces/${sandbox.namespace}/pods`, { body })).status).toBe(201);
  });
  const properties = Object.fromEntries(
    range(100).map((index) => [`field${index}`, { type: 'string', description: 'A field. '.repeat(220) }]),
  );
  await inBatches(range(500), (index) =>
    eventually(() =>
      apply({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `things${index}.large.lab.test` },
        spec: {
          group: 'large.lab.test',
          scope: 'Cluster',
          names: { plural: `things${index}`, kind: `Thing${index}` },
          versions: [
            { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object', properties } } },
          ],
        },
      }),
    ),
  );
  await measure('with them');
});
