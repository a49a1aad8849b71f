import { vi } from 'vitest';
import { eventually, type PodOptions } from '@/e2e/lab';
import { test } from '@/e2e/lab/vitest';
import { watch } from './watching';

vi.setConfig({ maxConcurrency: 2 });

const DRAINS = { drainMs: 5000, closeConnections: true };

const FAULTS: Record<string, PodOptions> = {
  'ready-not-serving': { behaviour: { ...DRAINS, ready: 'always', listenAfterMs: 7000 } },
  'handler-not-ready': { behaviour: { ...DRAINS, ready: 'listening', syncAfterMs: 7000 } },
  'rollout-can-empty': {
    behaviour: { ...DRAINS, listenAfterMs: 2000 },
    workload: { strategy: { type: 'Recreate' } },
  },
};

for (const [code, options] of Object.entries(FAULTS)) {
  test.concurrent(`the patch for ${code} makes the next rollout clean`, { timeout: 420_000 }, async ({
    sandbox,
    expect,
  }) => {
    const backend = await sandbox.pods('webhook', options);
    const target = await sandbox.target('validating', backend);
    await target.serving();
    const restart = `kubectl -n ${backend.namespace} rollout restart ${backend.workload}`;

    const broken = await watch(backend, restart.split(' '));
    const [cause] = broken.findings;
    expect([broken.verdict, cause?.code], broken.told).toEqual(['disturbed', code]);

    const stream = target.stream(80, 20);
    // A change of strategy replaces no pod by itself.
    const next = cause?.fix.patch?.includes('template:') ? '' : ` && ${restart}`;
    const mended = await watch(backend, ['sh', '-c', `${cause?.fix.command}${next}`]);
    expect((await stream.stop()).failures).toEqual([]);
    expect(mended, mended.told).toMatchObject({ verdict: 'clean', changed: true, code: 0 });
  });
}

test.concurrent('the patch for stopped-in-rotation keeps old pods serving', { timeout: 420_000 }, async ({
  sandbox,
  expect,
}) => {
  const backend = await sandbox.pods('webhook', { behaviour: { closeConnections: true, listenAfterMs: 2000 } });
  const target = await sandbox.target('validating', backend);
  await target.serving();
  const restart = ['kubectl', '-n', backend.namespace, 'rollout', 'restart', backend.workload];

  // Whether a call is lost is a race with kube-proxy, so the finding may be a warning.
  const finding = await eventually(
    async () => (await watch(backend, restart)).findings.find(({ code }) => code === 'stopped-in-rotation') ?? false,
  );
  // The hook is only in the pods that the patch creates.
  await watch(backend, ['sh', '-c', finding.fix.command ?? '']);

  const stream = target.stream(80, 20);
  const mended = await watch(backend, restart);
  expect((await stream.stop()).failures).toEqual([]);
  expect(mended, mended.told).toMatchObject({ verdict: 'clean', changed: true, code: 0 });
  expect(mended.findings.map(({ code }) => code)).not.toContain('stopped-in-rotation');
});
