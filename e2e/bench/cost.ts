import { type Backend, patch, Sandbox, sleep } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { sum } from '@/lib/collections';
import { MINUTE, SECOND } from '@/lib/text';
import { allAre, dashboard } from './support/dashboard';
import { cpuMs, memoryMiB, report } from './support/figures';
import { fleet, listener } from './support/fleet';
import { front } from './support/front';
import { startPeer } from './support/peer';

test('200 endpoints at 1 s, beside the peer', async ({ sandbox, page }) => {
  const { backends, addresses, server } = await fleet(sandbox, { backends: 10, endpoints: 20 });
  const backend = backends[0] as Backend;
  const peerServer = await listener(sandbox, backend);
  const peer = await startPeer(
    sandbox,
    backend,
    addresses.map((address) => `${address}:${peerServer.port}`),
  );
  const hookline = await dashboard(sandbox, ['--interval', '1s']);
  await allAre(hookline, 'serving', 10);
  // Next loads a page's code when it is first asked for, and that memory counts.
  await page.goto(hookline.url);
  await expect(page.getByRole('heading', { level: 1 })).toContainText('serving');
  await page.close();
  await sleep(30 * SECOND);

  const sides = [
    { name: 'Hookline', pids: [hookline.process.pid], server },
    { name: 'peer', pids: peer.pids, server: peerServer },
  ].map((side) => ({ ...side, cpuBefore: sum(side.pids, cpuMs), handshakesBefore: side.server.handshakes }));
  await sleep(MINUTE);
  for (const { name, pids, server, cpuBefore, handshakesBefore } of sides) {
    const handshakes = server.handshakes - handshakesBefore;
    expect(server.resumed).toBe(0);
    report(
      `CPU per probe, ${name}`,
      `${((sum(pids, cpuMs) - cpuBefore) / handshakes).toFixed(2)} ms over ${handshakes} full handshakes`,
    );
    report(`Resident memory, ${name}`, `${sum(pids, memoryMiB).toFixed(0)} MiB`);
  }
});

test('at rest, 20 endpoints, default settings', async ({ sandbox }) => {
  await fleet(sandbox, { backends: 10, endpoints: 2 });
  const hookline = await dashboard(sandbox);
  await allAre(hookline, 'serving', 10);
  await sleep(30 * SECOND);
  const before = cpuMs(hookline.process.pid);
  await sleep(MINUTE);
  report('CPU at rest', `${((100 * (cpuMs(hookline.process.pid) - before)) / MINUTE).toFixed(2)}% of a core`);
});

test('load on the API server at rest @long', async ({ sandbox }) => {
  // Each namespace takes watches of its own. The pods need not run for that.
  for (let index = 0; index < 10; index++) {
    const home = await Sandbox.open();
    sandbox.defer(() => home.close());
    await home.target('validating', await home.pods('webhook', { replicas: 0, wait: false }));
  }
  const api = await front(sandbox);
  await dashboard(sandbox, ['--kubeconfig', api.kubeconfig]);
  await sleep(2 * MINUTE);
  api.requests.length = 0;
  await sleep(10 * MINUTE);
  report('Requests to the API server, webhooks in 10 namespaces', `${(api.requests.length / 600).toFixed(2)} a second`);
});

test('30 minutes of churn on 200 endpoints @long', async ({ sandbox }) => {
  const { roll, targets } = await fleet(sandbox, { backends: 10, endpoints: 20 });
  const hookline = await dashboard(sandbox, ['--interval', '1s', '--fast-interval', '1s']);
  const stream = new AbortController();
  void fetch(`${hookline.url}/api/v1/stream?view=overview`, stream)
    .then(({ body }) => body?.pipeTo(new WritableStream()))
    .catch(() => {});
  const series: string[] = [];
  // Every ten seconds one backend gets all new endpoints, and one configuration changes.
  for (let step = 1; step <= 180; step++) {
    await roll(step % 10, Math.ceil(step / 10));
    const { manifest } = targets[step % 10] ?? {};
    if (manifest) await patch(manifest, [{ op: 'add', path: '/webhooks/0/timeoutSeconds', value: 5 + (step % 7) }]);
    await sleep(10 * SECOND);
    if (step % 18 === 0) series.push(memoryMiB(hookline.process.pid).toFixed(0));
  }
  stream.abort();
  report('Resident memory every 3 minutes', `${series.join(', ')} MiB`);
});
