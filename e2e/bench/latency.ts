import { eventually, freePort, patch, sleep, startHookline, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { SECOND } from '@/lib/text';
import type { DisruptionsView } from '@/lib/wire/rollout';
import { allAre, dashboard, headlineShown } from './support/dashboard';
import { percentile, range, report, spread } from './support/figures';
import { fleet } from './support/fleet';
import { startPeer } from './support/peer';

const FAILING = 'does not accept connections';

/** Pauses that fall evenly over the peer's second and Hookline's interval alike. */
const pause = (trial: number): Promise<unknown> => sleep(300 + ((trial * 618.034) % 1000));

test('failures during a rollout, beside the peer', async ({ sandbox, page }) => {
  const backend = await sandbox.pods('webhook', { replicas: 2, behaviour: { ready: 'always' } });
  const target = await sandbox.target('validating', backend);
  const pods = await backend.pods();
  const peer = await startPeer(
    sandbox,
    backend,
    pods.map(({ address }) => `${address}:9443`),
  );
  const hookline = await dashboard(sandbox);
  await allAre(hookline, 'serving', 1);
  await page.goto(`${hookline.url}/backend?target=${target.id}`);
  // The new pod is slow to count as available, so the old ones, which the peer's target file names, stay.
  await backend.rollOut({ workload: { minReadySeconds: 590 } });
  await eventually(async () => (await backend.pods()).filter(({ ready }) => ready).length === 3);
  const failedAt = (): number => backend.record('not-serving').at(-1)?.at ?? Number.NaN;

  const delays = { Hookline: [] as number[], peer: [] as number[] };
  for (const trial of range(40)) {
    await pause(trial);
    const shown = headlineShown(page, FAILING);
    await pods[0]?.set({ transport: 'closed' });
    // The peer is timed to its query API, with no dashboard in front of it.
    while ((await peer.passing()) === 2) await sleep(10);
    delays.peer.push(Date.now() - failedAt());
    delays.Hookline.push((await shown) - failedAt());
    await pods[0]?.set({ transport: 'tls' });
    await headlineShown(page, FAILING, false);
    while ((await peer.passing()) !== 2) await sleep(20);
  }
  for (const [name, values] of Object.entries(delays)) report(`Failure to visible, ${name}`, spread(values));

  const starts: number[] = [];
  for (const trial of range(60)) {
    await pause(trial);
    await pods[0]?.set({ transport: 'closed', forMs: 150 });
    await sleep(150);
    starts.push(failedAt());
  }
  await sleep(2 * SECOND);
  const { disruptions } = await hookline.json<DisruptionsView>('/api/v1/disruptions');
  const samples = (await peer.query('probe_success[10m]')).flatMap(({ values }) => values);
  const seen = {
    Hookline: disruptions.map(({ start }) => Date.parse(start)),
    peer: samples.flatMap(([seconds, value]) => (value === '0' ? [seconds * SECOND] : [])),
  };
  for (const [name, times] of Object.entries(seen)) {
    const caught = starts.filter((start) => times.some((time) => time > start - 50 && time < start + 200));
    report(`150 ms failures caught, ${name}`, `${caught.length} of ${starts.length}`);
  }
});

test('a changed object, and start-up', async ({ sandbox, page }) => {
  const { backends } = await fleet(sandbox, { backends: 20, endpoints: 2 });
  const starts: number[] = [];
  for (const trial of range(5)) {
    const port = await freePort();
    const began = Date.now();
    const running = startHookline(['serve', '--port', String(port), '--data-dir', statePath(`start-${port}-${trial}`)]);
    while (!(await fetch(`http://127.0.0.1:${port}/healthz`).catch(() => undefined))) await sleep(10);
    await page.goto(`http://127.0.0.1:${port}`, { waitUntil: 'domcontentloaded' });
    starts.push((await headlineShown(page, 'All 20')) - began);
    await running.stop();
  }
  report('Start-up to every verdict on screen, 20 webhooks', spread(starts));

  await page.goto((await dashboard(sandbox)).url);
  await headlineShown(page, 'All 20');
  const delays: number[] = [];
  for (const trial of range(60)) {
    await pause(trial);
    const breaks = trial % 2 === 0;
    const shown = headlineShown(page, 'has no port', breaks);
    const sent = Date.now();
    const service = backends[0]?.serviceManifest();
    if (service) await patch(service, [{ op: 'replace', path: '/spec/ports/0/port', value: breaks ? 444 : 443 }]);
    delays.push((await shown) - sent);
  }
  report('Changed object to screen', spread(delays));
});

test('200 open streams during a rollout', async ({ sandbox }) => {
  const backend = await sandbox.pods('webhook', { replicas: 2, behaviour: { ready: 'always', drainMs: 2000 } });
  const target = await sandbox.target('validating', backend);
  const hookline = await dashboard(sandbox);
  await allAre(hookline, 'serving', 1);
  await backend.rollOut({ workload: { minReadySeconds: 590 } });
  await eventually(async () => (await backend.pods()).filter(({ ready }) => ready).length === 3);
  const pod = await backend.pod();
  const id = `service/${sandbox.namespace}/webhook/443`;
  const views = ['meta', `backend?target=${target.id}`, `timeline?backend=${id}`].map((view) => ['view', view]);

  for (const streams of [1, 200]) {
    const closing = new AbortController();
    const degradedAt: (number | undefined)[] = [];
    await Promise.all(
      range(streams).map(async (index) => {
        const { body, ok } = await fetch(`${hookline.url}/api/v1/stream?${new URLSearchParams(views)}`, closing);
        expect(ok).toBe(true);
        const write = (chunk: Uint8Array): void => {
          if (Buffer.from(chunk).includes('"overall":"degraded"')) degradedAt[index] ??= Date.now();
        };
        void body?.pipeTo(new WritableStream({ write })).catch(() => {});
      }),
    );
    const began = new Date().toISOString();
    const delays: number[] = [];
    for (const trial of range(15)) {
      await pause(trial);
      degradedAt.length = 0;
      await pod.set({ transport: 'closed' });
      await eventually(() => degradedAt.filter(Boolean).length === streams);
      const failedAt = backend.record('not-serving').at(-1)?.at ?? Number.NaN;
      delays.push(...degradedAt.map((at) => (at ?? Number.NaN) - failedAt));
      await pod.set({ transport: 'tls' });
      await allAre(hookline, 'serving', 1);
      await sleep(300);
    }
    closing.abort();
    const { disruptions } = await hookline.json<DisruptionsView>(`/api/v1/disruptions?from=${began}`);
    const gaps = disruptions.map(({ slackMs }) => slackMs / 2);
    report(
      `Failure to stream, ${streams} open`,
      `${spread(delays)}; time between probes, p95 ${percentile(gaps, 0.95)} ms`,
    );
  }
});
