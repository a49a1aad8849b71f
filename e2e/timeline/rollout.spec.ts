import { serveHookline } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { countGreen, expectAccessible, expectNoSidewaysScroll, headline } from '@/e2e/pages/checks';
import { capitalize, duration } from '@/lib/text';
import { chart, gaps, healthyWebhook, READY_TOO_SOON, rolloutSince } from './scenes';

const ARGS = ['--via', 'direct', '--review'];

test('a rollout is followed from the list to its verdict, beside the one before', async ({ page, sandbox }) => {
  const { backend } = await healthyWebhook(sandbox);
  const hookline = await serveHookline(ARGS);
  sandbox.defer(() => hookline.stop());
  await expect.poll(() => hookline.json('/api/v1/targets')).toMatchObject({ targets: [{ status: 'serving' }] });
  await page.goto(`${hookline.url}/rollouts`);
  await expect(headline(page)).toHaveText('No rollout was seen in the last 24 hours.');

  let since = Date.now();
  await backend.rollOut();
  const previous = await rolloutSince(hookline, sandbox.namespace, since, 'ended');
  since = Date.now();
  await backend.rollOut(READY_TOO_SOON);
  await expect(headline(page)).toContainText('2 rollouts');
  await page.getByRole('table', { name: 'Rollouts' }).getByRole('link').first().click();

  const rollout = await rolloutSince(hookline, sandbox.namespace, since, 'ended');
  await expect(headline(page)).toHaveText(rollout.sentence);
  await expect(headline(page)).toContainText('Disturbed');
  const figures = page.getByRole('table', { name: 'This rollout and the one before' });
  await expect(figures.getByRole('row', { name: /^Verdict/ }).getByRole('cell')).toHaveText([
    'Disturbed',
    capitalize(previous.verdict),
  ]);
  await expect(figures).toContainText(duration(Math.max(rollout.downMs, rollout.degradedMs)));
  await expect(page.locator('[data-code=ready-not-serving] pre').first()).toContainText('kubectl');
  await expect(gaps(chart(page)).first()).toBeVisible();

  for (const [colorScheme, width] of [
    ['light', 1440],
    ['dark', 375],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expectAccessible(page);
    await expectNoSidewaysScroll(page);
    await page.screenshot({ path: test.info().outputPath(`rollout-${colorScheme}.png`), fullPage: true });
  }

  await figures.getByRole('link', { name: /^Previous/ }).click();
  await expect(headline(page)).toHaveText(previous.sentence);
  await page.goto(`${hookline.url}/rollouts?verdict=disturbed`);
  await expect(page.getByRole('table', { name: 'Rollouts' }).getByRole('link')).toHaveCount(
    previous.verdict === 'disturbed' ? 2 : 1,
  );
  await expectAccessible(page);
  await expectNoSidewaysScroll(page);
  await page.goto(`${hookline.url}/rollout?id=nothing`);
  await expect(page.getByText('Not found', { exact: true })).toBeVisible();
});

test('the watch screen follows a rollout, says when it is stale, and comes back by itself', async ({
  page,
  sandbox,
}) => {
  const { backend } = await healthyWebhook(sandbox);
  let hookline = await serveHookline(ARGS);
  sandbox.defer(() => hookline.stop());
  await page.setViewportSize({ width: 1920, height: 1080 });
  let loads = 0;
  page.on('load', () => loads++);
  await page.goto(`${hookline.url}/watch`);
  await expect(page.locator('[data-status]')).toHaveAttribute('data-status', 'serving');
  await expect(page.getByRole('region', { name: 'Last rollouts' })).toContainText('None seen yet');

  await backend.rollOut(READY_TOO_SOON);
  const followed = page.getByRole('region', { name: `Rollout of ${sandbox.namespace}/policy-webhook` });
  await expect(followed).toContainText('Disturbed', { timeout: 60_000 });
  await expect(gaps(followed).first()).toBeVisible();
  await expect(followed).toContainText('Finished in', { timeout: 60_000 });
  await expect(followed).toBeInViewport({ ratio: 1 });
  await page.screenshot({ path: test.info().outputPath('following.png') });
  await expect(page.locator('main').locator('a, button, input, [tabindex="0"]')).toHaveCount(0);
  await expectAccessible(page);
  await expect(page.getByRole('region', { name: 'Last rollouts' })).toContainText('Disturbed', { timeout: 60_000 });
  expect(await countGreen(page)).toBeGreaterThan(0);

  await hookline.stop();
  const stale = page.getByRole('alert', { name: 'Stale data' });
  await expect(stale).toContainText('lost touch with Hookline');
  expect(await countGreen(page)).toBe(0);
  await page.screenshot({ path: test.info().outputPath('stale.png') });
  await expectAccessible(page);

  hookline = await serveHookline(ARGS, { port: hookline.port, dataDir: hookline.dataDir });
  await expect(stale).toBeHidden();
  await backend.scale(0);
  await expect(page.locator('[data-status]')).toHaveAttribute('data-status', 'down');
  expect(loads).toBe(1);
});
