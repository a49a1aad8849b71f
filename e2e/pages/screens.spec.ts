import { expect, test } from '@/e2e/lab/playwright';
import { direct } from '@/server/certs/testing/pki';
import { backendRow, expectAccessible, expectNoSidewaysScroll } from './checks';

const expired = direct(() => ({ notBefore: Date.now() - 7_200_000, notAfter: Date.now() - 3_600_000 }));
const LOOKS = [
  ['light', 1440],
  ['dark', 1920],
  ['light', 360],
] as const;

test.use({ hooklineArgs: ['--via', 'direct'] });

test('every page is accessible and fits, in both themes and on a phone', async ({ page, sandbox, hookline }) => {
  test.slow();
  const long = `long-${'x'.repeat(40)}`;
  const broken = await sandbox.target('validating', await sandbox.local(long, { certificate: expired }));
  await sandbox.target('apiservice', await sandbox.local('metrics'));
  const { error = '' } = await broken.failing(/expired/);
  const complaints: string[] = [];
  page.on('pageerror', ({ message }) => complaints.push(message));
  page.on('request', (request) => request.url().startsWith(hookline.url) || complaints.push(request.url()));

  const pages = {
    '/': long,
    [`/backend?target=${broken.id}`]: 'cert-expired',
    [`/explain?${new URLSearchParams({ text: error })}`]: 'cert-expired',
    [`/request?resource=configmaps&namespace=${sandbox.namespace}`]: 'blocked',
    '/certificates': long,
    '/discovery': 'Available: True',
    '/rollouts': /rollout/i,
    '/history': long,
    '/watch': long,
    '/findings': 'cert-expired',
    '/nowhere': 'no page',
  };
  for (const [path, words] of Object.entries(pages)) {
    await page.goto(hookline.url + path);
    await expect(page.getByRole('main')).toContainText(words);
    for (const [colorScheme, width] of LOOKS) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await expectAccessible(page);
      await expectNoSidewaysScroll(page);
    }
  }
  expect(complaints).toEqual([]);
});

test('the list stays put when failures come and when the page goes stale', async ({ page, sandbox, hookline }) => {
  const backends = await Promise.all([...'abcdefghij'].map((name) => sandbox.local(name)));
  await Promise.all(backends.map((backend) => sandbox.target('validating', backend)));
  const top = async () => (await page.getByRole('row').first().boundingBox())?.y;
  await page.goto(hookline.url);
  await expect(backendRow(page, 'j')).toContainText('Serving');
  const before = await top();

  await Promise.all(backends.map((backend) => backend.set({ transport: 'closed' })));
  await expect(page.getByRole('group', { name: 'Causes' })).toContainText('10 targets');
  expect(await top()).toBe(before);

  const wall = await page.context().newPage();
  await wall.goto(`${hookline.url}/watch`);
  const troubled = wall.getByRole('region', { name: 'Needs attention' });
  await expect(async () => {
    const shown = await troubled.getByRole('listitem').count();
    expect(shown).toBeGreaterThan(2);
    expect(await troubled.innerText()).toContain(`and ${10 - shown} more`);
  }).toPass({ timeout: 30_000 });
  await expect(troubled.getByRole('listitem').last()).toBeInViewport({ ratio: 0.95 });
  await wall.close();

  await hookline.stop();
  await expect(page.getByRole('alert', { name: 'Stale data' })).toBeInViewport({ ratio: 1 });
  expect(await top()).toBe(before);
});
