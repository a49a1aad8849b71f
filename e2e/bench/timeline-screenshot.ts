import { join } from 'node:path';
import { serveHookline } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { chart, gaps, healthyWebhook, READY_TOO_SOON, rolloutSince } from '@/e2e/timeline/scenes';

test.use({ deviceScaleFactor: 1.5, timezoneId: 'UTC' });

test('docs/rollout.png: a clean rollout, then one whose pods are Ready too soon @docs', async ({ page, sandbox }) => {
  const { backend } = await healthyWebhook(sandbox);
  const hookline = await serveHookline(['--via', 'direct', '--review']);
  sandbox.defer(() => hookline.stop());
  await expect.poll(() => hookline.json('/api/v1/targets')).toMatchObject({ targets: [{ status: 'serving' }] });

  let id = '';
  for (const changes of [undefined, READY_TOO_SOON]) {
    const since = Date.now();
    await backend.rollOut(changes);
    ({ id } = await rolloutSince(hookline, sandbox.namespace, since, 'ended'));
  }
  await page.goto(`${hookline.url}/rollout?id=${encodeURIComponent(id)}`);
  await expect(gaps(chart(page))).toHaveCount(2);
  const { y = 0, height = 0 } = (await page.getByRole('region', { name: 'Timeline' }).boundingBox()) ?? {};
  const clip = { x: 0, y: 0, width: 1440, height: y + height + 12 };
  await page.screenshot({ path: join(import.meta.dirname, '../../docs/rollout.png'), fullPage: true, clip });
});
