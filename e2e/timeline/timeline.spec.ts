import type { Page } from '@playwright/test';
import { expect, test } from '@/e2e/lab/playwright';
import { expectAccessible } from '@/e2e/pages/checks';
import { iso } from '@/lib/text';
import type { StatusSpan } from '@/lib/wire/common';
import type { BackendView } from '@/lib/wire/health';
import type { TimelineView } from '@/lib/wire/timeline';
import { chart, gaps, healthyWebhook, READY_TOO_SOON } from './scenes';

test.use({
  hooklineArgs: ['--via', 'direct', '--interval', '100ms'],
  timezoneId: 'UTC',
  permissions: ['clipboard-read', 'clipboard-write'],
});

function rangeIn(address: string): { from: number; to: number; span: number } {
  const { searchParams } = new URL(address);
  const [from, to] = [Date.parse(searchParams.get('from') ?? ''), Date.parse(searchParams.get('to') ?? '')];
  return { from, to, span: to - from };
}

/** The range that the address comes to hold after a gesture. */
async function rangeAfter(page: Page, gesture: () => Promise<void>): Promise<ReturnType<typeof rangeIn>> {
  const before = page.url();
  await gesture();
  await expect(page).not.toHaveURL(before);
  return rangeIn(page.url());
}

test('pods that are Ready before they listen open a gap on the page, with no reload', async ({
  page,
  sandbox,
  hookline,
}) => {
  const { backend, target } = await healthyWebhook(sandbox);
  await expect.poll(async () => JSON.stringify(await hookline.json('/api/v1/targets'))).toContain(target);
  let loads = 0;
  page.on('load', () => loads++);
  await page.goto(`${hookline.url}/backend?target=${target}&last=60000`);
  await expect(
    chart(page)
      .getByText(/^(2 ready, 2 serving|2\/2)$/)
      .first(),
  ).toBeVisible();
  const old = (await backend.pods()).map(({ name }) => name);
  await expect(gaps(chart(page))).toHaveCount(0);

  await backend.rollOut({ ...READY_TOO_SOON, workload: { strategy: { rollingUpdate: { maxSurge: 2 } } } });
  await expect(gaps(chart(page)).first()).toHaveText(/^(Ready but not|Not) serving/, { timeout: 90_000 });
  await backend.rolledOut();
  const fresh = (await backend.pods()).map(({ name }) => name);
  await page.getByRole('button', { name: '5 min' }).click();
  for (const name of [...old, ...fresh]) await expect(chart(page).locator(`[data-pod="${name}"]`)).toBeVisible();
  await expect(chart(page).locator('[data-row=availability] [data-tone=down]')).toBeVisible();
  for (const name of fresh) {
    const row = page.getByRole('table', { name: 'Startup times' }).getByRole('row').filter({ hasText: name });
    await expect(row).toContainText(/Ready [\d.]+ s before it served/);
  }
  expect(loads).toBe(1);
});

test('a blip can be found, zoomed, read and linked to', async ({ page, sandbox, hookline }) => {
  const backend = await sandbox.local();
  const target = await sandbox.target('validating', backend);
  await target.serving();
  await expect.poll(() => hookline.json('/api/v1/targets')).toMatchObject({ targets: [{ status: 'serving' }] });
  const {
    backend: { id },
  } = await hookline.json<BackendView>(`/api/v1/backend?target=${target.id}`);
  const statuses = async (): Promise<StatusSpan[]> =>
    (await hookline.json<TimelineView>(`/api/v1/timeline?backend=${id}`)).timeline.availability;
  await backend.set({ transport: 'closed' });
  await expect.poll(async () => (await statuses()).at(-1)?.status).toBe('down');
  await backend.set({ transport: 'tls' });
  await expect.poll(async () => (await statuses()).at(-1)?.status).toBe('serving');
  const blip = (await statuses()).find(({ status }) => status === 'down');
  const [start, end] = [Date.parse(blip?.start ?? ''), Date.parse(blip?.end ?? '')];
  const clock = (time: number): string => iso(time).slice(11, 23);
  const failure = chart(page).locator('[data-row=availability] [data-tone=down]');
  const readout = page.getByRole('status', { name: 'Read-out' });
  const address = `${hookline.url}/backend?target=${target.id}`;

  await test.step('across a day it is still there to point at, and the rest is not observed', async () => {
    await page.goto(address);
    await page.getByRole('button', { name: '24 h' }).click();
    await expect(page).toHaveURL(/last=86400000/);
    await expect(chart(page).locator('[data-row=availability]')).toContainText('Not observed');
    await failure.hover({ force: true });
    expect((await failure.boundingBox())?.width).toBeGreaterThanOrEqual(2.9);
    await expect(readout).toContainText(new RegExp(`Down for .*from ${clock(start)}.*until ${clock(end)}`));
  });

  await page.goto(`${address}&from=${iso(start - 4000)}&to=${iso(start + 4000)}`);
  await failure.hover({ force: true });

  await test.step('a plain wheel scrolls the page', async () => {
    const [url, top] = [page.url(), await page.evaluate(() => scrollY)];
    await page.mouse.wheel(0, top > 0 ? -60 : 60);
    await expect.poll(() => page.evaluate(() => scrollY)).not.toBe(top);
    expect(page.url()).toBe(url);
  });

  await test.step('Ctrl and the wheel zoom, and a drag pans', async () => {
    await failure.hover({ force: true });
    await page.keyboard.down('Control');
    const zoomed = await rangeAfter(page, () => page.mouse.wheel(0, -100));
    await page.keyboard.up('Control');
    expect(zoomed.span).toBeLessThan(6000);

    const { x = 0, y = 0 } = (await failure.boundingBox()) ?? {};
    await page.mouse.move(x, y + 5);
    await page.mouse.down();
    const panned = await rangeAfter(page, () => page.mouse.move(x + 200, y + 5));
    await page.mouse.up();
    expect(panned.from).toBeLessThan(zoomed.from);
    expect(Math.abs(panned.span - zoomed.span)).toBeLessThanOrEqual(1);
    await expect.poll(async () => Math.round(((await failure.boundingBox())?.x ?? 0) - x)).toBe(200);
  });

  await test.step('the keyboard reads each edge with its uncertainty, and zooms to milliseconds', async () => {
    await page.mouse.move(0, 0);
    await chart(page).focus();
    await expect(async () => {
      await page.keyboard.press('ArrowRight');
      await expect(readout).toContainText('Down for', { timeout: 1000 });
    }).toPass();
    await expect(readout).toContainText(new RegExp(`from ${clock(start)}, or up to [\\d.]+ m?s earlier`));
    for (let row = 0; row < 4; row++) await page.keyboard.press('ArrowDown');
    await expect(readout).toContainText(/Says: Ready, in rotation.*Does: Ready but not serving/);

    for (let press = 0; press < 12; press++) await page.keyboard.press('+');
    await expect.poll(() => rangeIn(page.url()).span).toBe(10);
    await expect(chart(page).locator('.tl-tick').first()).toHaveText(/^\d\d:\d\d:\d\d\.\d{3}$/);
    expect(rangeIn(page.url()).from).toBeLessThanOrEqual(start);
    expect(rangeIn(page.url()).to).toBeGreaterThanOrEqual(start);
    await expectAccessible(page);
  });

  await test.step('a link shows the same range, and the table says the same as the chart', async () => {
    const ticks = await chart(page).locator('.tl-tick').allTextContents();
    await page.getByRole('button', { name: 'Copy link to this range' }).click();
    await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
    await expect(chart(page).locator('.tl-tick').filter({ hasText: ticks[2] })).toBeVisible();

    await page.getByRole('button', { name: 'Table' }).click();
    const row = page
      .getByRole('table', { name: 'Timeline as a table' })
      .getByRole('row')
      .filter({ hasText: /Availability\s*Down/ });
    await expect(row).toContainText(clock(start));
    await expectAccessible(page);
  });

  await test.step('reset follows the present again', async () => {
    await page.getByRole('button', { name: 'Reset the range' }).click();
    await expect(page).not.toHaveURL(/from=/);
    await expect(page.getByRole('button', { name: 'Follow' })).toHaveAttribute('aria-pressed', 'true');
  });
});
