import { expect, test } from '@/e2e/lab/playwright';
import { healthyWebhook, READY_TOO_SOON, rolloutSince } from '@/e2e/timeline/scenes';
import { MINUTE } from '@/lib/text';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 10);

test('the watch screen through one disturbed rollout after another @long', async ({ page, sandbox, hookline }) => {
  const { backend } = await healthyWebhook(sandbox);
  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.goto(`${hookline.url}/watch`);
  const devtools = await page.context().newCDPSession(page);

  const began = Date.now();
  for (let rollouts = 1; Date.now() - began < MINUTES * MINUTE; rollouts++) {
    const since = Date.now();
    await backend.rollOut(READY_TOO_SOON);
    await rolloutSince(hookline, sandbox.namespace, since, 'ended');
    await expect(page.locator('[data-row=pods]').first()).toBeVisible();

    await devtools.send('HeapProfiler.collectGarbage');
    const { usedSize } = await devtools.send('Runtime.getHeapUsage');
    const { nodes, jsEventListeners } = await devtools.send('Memory.getDOMCounters');
    const minutes = ((Date.now() - began) / MINUTE).toFixed(1);
    console.log(
      `${minutes} min, rollout ${rollouts}: heap ${(usedSize / 1e6).toFixed(2)} MB, ${nodes} nodes, ${jsEventListeners} listeners`,
    );
  }
});
