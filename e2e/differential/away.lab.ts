import { apiServer, eventually, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { render } from '@/lib/views';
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
  await eventually(() => view().meta.freshness.state === 'stale');
  expect(view().targets.map(({ id }) => id)).toContain(target.id);
});
