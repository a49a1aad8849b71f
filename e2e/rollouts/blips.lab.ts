import { expect } from 'vitest';
import { patch, type Sandbox, serveHookline } from '@/e2e/lab';
import { test } from '@/e2e/lab/vitest';
import { type Blip, causeBlips } from './blips';

async function dashboard(sandbox: Sandbox, ...args: string[]) {
  const hookline = await serveHookline(args);
  sandbox.defer(() => hookline.stop());
  return hookline;
}

function expectBlips(blips: Blip[]) {
  for (const { fault, lengthMs, gapMs, seen } of blips) {
    const story = JSON.stringify({ fault, lengthMs, gapMs, seen });
    expect(seen, story).toMatchObject([{ kind: 'blip', stall: fault.stalled === true }]);
    // Each edge is as sharp as requests really were apart. e2e/bench/rollouts.ts holds the 100 ms alone.
    expect(Math.abs((seen[0]?.durationMs ?? 0) - lengthMs), story).toBeLessThanOrEqual(Math.max(100, 3 * gapMs));
  }
}

test('at a 50 ms interval, each failure is one blip of its own length', async ({ sandbox }) => {
  const backend = await sandbox.local();
  const target = await sandbox.target('apiservice', backend);
  await target.serving();
  expectBlips(await causeBlips(await dashboard(sandbox, '--interval', '50ms'), target, backend));
});

test('at default settings the same are caught while pods change', async ({ sandbox }) => {
  const backend = await sandbox.pods();
  const target = await sandbox.target('apiservice', backend);
  await target.serving();
  const [hookline, pod] = [await dashboard(sandbox), await backend.pod()];
  const stir = () => backend.rollOut({ pod: { nodeSelector: { 'lab.test/node': 'none' } } });
  expectBlips(await causeBlips(hookline, target, pod, stir));
});

test('and while a node changes', async ({ sandbox }) => {
  const backend = await sandbox.local();
  const target = await sandbox.target('apiservice', backend);
  await target.serving();
  const taints = [{ key: 'lab.test/absent', effect: 'NoSchedule' }];
  const node = await sandbox.apply({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: sandbox.namespace },
    spec: { taints },
  });
  let unschedulable = false;
  const stir = () => {
    unschedulable = !unschedulable;
    return patch(node, { spec: { unschedulable } });
  };
  expectBlips(await causeBlips(await dashboard(sandbox), target, backend, stir));
});
