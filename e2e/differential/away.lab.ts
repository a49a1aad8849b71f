import { apiServer, eventually, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { render } from '@/lib/views';
import { GRACE_MS } from '@/server/kube/watch';
import { startLive } from '@/server/live';
import { readSettings } from '@/server/read-settings';

test('what arrived just before the API server died is part of the last state', async ({ sandbox }) => {
  const backend = await sandbox.url();
  const settings = readSettings({ kubeconfig: statePath('admin.conf') });
  const live = await startLive({ settings, reviews: () => 'never' });
  sandbox.defer(() => live.stop());
  const view = () => render(live.source, 'targets', {});
  await eventually(() => live.collector.isLive);

  const target = await sandbox.target('validating', backend);
  await eventually(() => view().targets.some(({ id }) => id === target.id), { everyMs: 10 });
  sandbox.defer(() => apiServer.start());
  await apiServer.stop();
  const deadBy = Date.now();
  await eventually(() => view().meta.freshness.state === 'stale');
  expect(view().targets.map(({ id }) => id)).toContain(target.id);
  // From when the watches broke, and not from when they were given up, by which time each target is unknown.
  expect(Date.parse(view().meta.freshness.since)).toBeLessThan(deadBy + 0.75 * GRACE_MS);
});
