import { serveHookline } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { expectAccessible, expectNoSidewaysScroll, headline } from '@/e2e/pages/checks';
import { chart, gaps } from '@/e2e/timeline/scenes';
import { seededData } from './seeded';

test('the history page filters a stored past, and leads into it', async ({ page, sandbox }, testInfo) => {
  const { dataDir } = await seededData({ days: 10, backends: 4, rollouts: 24, disruptions: 16 });
  const hookline = await serveHookline([], { dataDir });
  sandbox.defer(() => hookline.stop());
  const rows = (name: string) => page.getByRole('table', { name }).locator('tbody tr');
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();

  await page.goto(`${hookline.url}/history`);
  await expect(headline(page)).toContainText('in the last 24 hours');
  await press('30 days');
  await expect(headline(page)).toContainText(/24 rollouts \(\d disturbed\) in the last 30 days/);
  // Ten of the month's thirty days, less ten minutes of each.
  await expect(rows('Availability').first()).toContainText(/99\.\d+%.*33\.1% observed/);
  await expectAccessible(page);
  await page.screenshot({ path: testInfo.outputPath('wide.png'), fullPage: true });

  await press('Outages');
  await page.getByRole('searchbox').fill('Team-2');
  await expect(page).toHaveURL(/period=month&grade=outage&q=Team-2/);
  await page.reload();
  await expect(rows('Availability')).toHaveCount(2);
  await expect(rows('Disruptions').first()).toContainText(/Outage.*check\.team-2.* and 1 more.*4 min/);
  await expect(rows('Disruptions').filter({ hasText: /Blip|team-[013]/ })).toHaveCount(0);
  await expect(rows('Rollouts')).toHaveCount(0);

  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectNoSidewaysScroll(page);
  await page.screenshot({ path: testInfo.outputPath('narrow.png'), fullPage: true });
  await page.setViewportSize({ width: 1440, height: 900 });

  // This backend is not in the cluster: all that follows comes from the file.
  await rows('Disruptions').first().getByRole('link').click();
  await expect(headline(page)).toContainText(/webhook-2/);
  await expect(page.locator('[data-status]').first()).toHaveAttribute('data-status', /down|degraded/);

  await page.goto(`${hookline.url}/history?period=month&grade=disturbed`);
  await rows('Rollouts').first().getByRole('link').click();
  await expect(headline(page)).toContainText('Disturbed');
  await expect(gaps(chart(page))).toHaveCount(2);
  await page.screenshot({ path: testInfo.outputPath('rollout.png'), fullPage: true });
});
