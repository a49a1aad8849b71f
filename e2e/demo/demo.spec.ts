import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page, test } from '@playwright/test';
import { eventually, freePort, runHookline, startHookline, statePath } from '@/e2e/lab';
import { expectAccessible, expectNoSidewaysScroll, headline } from '@/e2e/pages/checks';

const player = (page: Page) => page.getByRole('region', { name: 'Player' });
const button = (page: Page, name: string) => player(page).getByRole('button', { name, exact: true });
const scrubber = (page: Page) => player(page).getByRole('slider');
const position = async (page: Page) => Number(await scrubber(page).inputValue());
const shoot = (page: Page, name: string) => page.screenshot({ path: test.info().outputPath(`${name}.png`) });
const ready = (url: string) => eventually(async () => (await fetch(`${url}/readyz`)).ok);

/** A user who has never had a cluster. */
function newcomer(): Record<string, string | undefined> {
  return { HOME: mkdtempSync(statePath('home-')), KUBECONFIG: undefined, KUBERNETES_SERVICE_HOST: undefined };
}

let url: string;
let stop: () => Promise<unknown>;

test.beforeAll(async () => {
  const port = await freePort();
  url = `http://127.0.0.1:${port}`;
  const env = { ...process.env, ...newcomer(), npm_config_update_notifier: 'false' };
  const npm = spawn('npm', ['start', '--', '--port', String(port)], { env, detached: true, stdio: 'ignore' });
  const closed = once(npm, 'close');
  stop = () => process.kill(-npm.pid, 'SIGTERM') && closed;
  await ready(url);
});
test.afterAll(() => stop());

test('npm start with no kubeconfig leads to a playing rollout, calmly', async ({ page }) => {
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on(
    'console',
    (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`),
  );
  const frames: string[] = [];
  page.on('request', (request) => /\/api\/v1\/(rollout|stream)\?/.test(request.url()) && frames.push(request.url()));

  await page.goto(url);
  await expect(page).toHaveURL(/\/rollout\?id=.*hierarchy/);
  await expect(player(page)).toContainText('Demo recording, not live');
  await expect(page.locator('[data-row=pods]').first()).toBeVisible();
  await page.evaluate(() => {
    const seen = { flashes: [], writes: 0 };
    Object.assign(window, { seen });
    new MutationObserver(() => {
      const sign = document.querySelector(
        '[aria-label=Loading], main [role=alert], [aria-label="Stale data"], [data-stale]',
      );
      if (sign) seen.flashes.push(sign.outerHTML.slice(0, 200));
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
    navigation.addEventListener('currententrychange', () => seen.writes++);
  });
  await expect(headline(page)).toHaveText(/^Disturbed.* so far/, { timeout: 90_000 });
  await shoot(page, 'playing');
  await player(page).getByLabel('Speed').selectOption('5');
  await expect(button(page, 'Replay')).toBeVisible({ timeout: 90_000 });
  await expect(headline(page)).toHaveText(/^Disturbed: nothing served(?!.*so far)/);
  await shoot(page, 'ended');

  expect(await page.evaluate(() => window.seen)).toEqual({ flashes: [], writes: 0 });
  expect(frames.filter((frame) => frame.includes('/stream'))).toEqual([]);
  expect(frames.length).toBeLessThanOrEqual((await position(page)) / 100);
  expect(errors).toEqual([]);
  await expectAccessible(page);
  await button(page, 'Connect a cluster').click();
  await expect(page.getByRole('dialog')).toContainText('--kubeconfig FILE');
  await shoot(page, 'connect');
});

test('it pauses, scrubs, steps and changes chapter, and a paused moment is in the URL', async ({ page }) => {
  await page.goto(url);
  await expect.poll(() => position(page)).toBeGreaterThan(0);
  await page.keyboard.press('Space');
  await expect(button(page, 'Play')).toBeVisible();
  const paused = await position(page);
  await page.keyboard.press('ArrowRight');
  await expect(scrubber(page)).toHaveValue(String(paused + 1000));

  await scrubber(page).press('End');
  await expect(headline(page)).toHaveText(/^Disturbed/);
  await scrubber(page).fill('200');
  await expect(headline(page)).toHaveText(/^Running/);
  const moment = await player(page).locator('time').getAttribute('datetime');
  await expect(page).toHaveURL((address) => address.searchParams.get('at') === moment);
  await page.reload();
  await expect(headline(page)).toHaveText(/^Running/);
  await expect(scrubber(page)).toHaveValue('200');

  await page.keyboard.press(']');
  await expect(page).toHaveURL(/hierarchy-mended/);
  await expect(button(page, 'Pause')).toBeVisible();
  await scrubber(page).press('End');
  await expect(headline(page)).toHaveText(/^Clean/);
  await button(page, 'Replay').click();
  await expect(headline(page)).toHaveText(/^Running/);
  await page.goBack();
  await expect(scrubber(page)).toHaveValue('200');

  await player(page).getByLabel('Chapter', { exact: true }).selectOption({ label: '4. Ready before its CRDs exist' });
  await expect(headline(page)).toHaveText(/^Disturbed.*CRD/);
  await page.setViewportSize({ width: 390, height: 800 });
  await shoot(page, 'phone');
  await expectNoSidewaysScroll(page);
});

test('every screen says that it is a recording', async ({ page }) => {
  const { chapters } = (await (await fetch(`${url}/api/v1/meta`)).json()).meta.recording;
  const at = new Date((Date.parse(chapters[2].from) + Date.parse(chapters[2].to)) / 2).toISOString();
  for (const path of ['/', '/rollouts', '/history', '/certificates', '/discovery', '/watch', '/nowhere']) {
    await page.goto(`${url}${path}?at=${at}`);
    await expect(headline(page)).toBeVisible();
    await expect(player(page)).toContainText('Demo recording, not live');
    await expect(button(page, 'Connect a cluster')).toBeVisible();
    await expect(page).toHaveTitle(/\(recording\)/);
    await expect(page.getByRole('alert', { name: 'Stale data' })).toHaveCount(0);
    await shoot(page, path.slice(1) || 'overview');
  }
});

test('the buttons copy a summary and save a file that replays', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto(url);
  await scrubber(page).press('End');
  await expect(headline(page)).toHaveText(/^Disturbed: nothing served(?!.*so far)/);
  const [sentence, id] = [await headline(page).innerText(), new URL(page.url()).searchParams.get('id')];
  await page.getByRole('button', { name: 'Copy incident summary' }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain(`- **Verdict:** ${sentence}`);

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Export recording' }).click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/^hookline-upgrade-of-hierarchy-\w+\.jsonl\.gz$/);
  const port = await freePort();
  const replay = startHookline(['replay', await download.path(), '--port', String(port)], { env: newcomer() });
  try {
    await ready(`http://127.0.0.1:${port}`);
    await page.goto(`http://127.0.0.1:${port}`);
    await expect(page).toHaveURL((address) => address.searchParams.get('id') === id);
    await expect(player(page)).toContainText(/^Recording, not live.*rest of the cluster is not in this recording/);
    await scrubber(page).press('End');
    await expect(headline(page)).toHaveText(sentence);
    await shoot(page, 'replay');
  } finally {
    await replay.stop();
  }
});

test('a cluster that is configured but unreachable is an error, never the demo', async () => {
  const env = newcomer();
  env.KUBECONFIG = join(env.HOME, 'config');
  const kubeconfig = {
    'current-context': 'away',
    contexts: [{ name: 'away', context: { cluster: 'away', user: 'away' } }],
    clusters: [{ name: 'away', cluster: { server: `https://127.0.0.1:${await freePort()}` } }],
    users: [{ name: 'away', user: { token: 'any' } }],
  };
  writeFileSync(env.KUBECONFIG, JSON.stringify(kubeconfig));
  const results = await Promise.all([
    runHookline(['--port', '0'], { env }),
    runHookline(['--port', '0', '--kubeconfig', join(env.HOME, 'missing')], { env: newcomer() }),
    runHookline(['--port', '0', '--context', 'away'], { env: newcomer() }),
    runHookline(['replay', env.KUBECONFIG]),
  ]);
  const words = ['the connection was refused', 'missing', '"away"', 'is not a Hookline recording'];
  expect(results).toMatchObject(words.map((each) => ({ code: 2, stderr: expect.stringContaining(each) })));
});
