import { execFileSync } from 'node:child_process';
import { expect, test } from '@/e2e/lab/playwright';
import { direct } from '@/server/certs/testing/pki';
import { backendRow, expectAccessible, headline } from './checks';

const expired = direct(() => ({ notBefore: Date.now() - 7_200_000, notAfter: Date.now() - 3_600_000 }));

test.use({ hooklineArgs: ['--via', 'direct'], permissions: ['clipboard-read', 'clipboard-write'] });

test('the overview puts a broken backend first, and one click shows its cause', async ({ page, sandbox, hookline }) => {
  await sandbox.target('validating', await sandbox.local('healthy'));
  await sandbox.target('validating', await sandbox.local('policy', { certificate: expired }));

  await page.goto(hookline.url);
  await expect(headline(page)).toContainText(/policy.*expired/);
  await expect(page.getByRole('row').nth(1)).toContainText(/Down.*policy.*1 ready, 0 serving.*Expired.*Fail/);
  await expect(backendRow(page, 'healthy')).toContainText(/Serving.*1 ready, 1 serving.*36\d days left/);
  await expect(page).toHaveTitle('Down in lab · Overview · Hookline');
  await expect(page.locator('link[rel=icon]')).toHaveAttribute('href', '/icons/down.svg');

  await page.getByRole('link', { name: 'policy', exact: true }).click();
  await expect(page.locator('[data-state=broken]')).toHaveAttribute('data-step', 'tls');
  await expect(page.locator('[data-code=cert-expired]')).toContainText(/Critical.*Observed.+Consequence.+Fix.+/s);
  await expect(page.getByRole('table', { name: 'Pods', exact: true })).toContainText('Ready but not serving');

  await page.getByRole('link', { name: 'Certificates' }).click();
  await expect(page.getByRole('table', { name: 'Certificates' }).getByRole('row').nth(1)).toContainText(
    /Expired.*policy/,
  );
});

test('a copied fix mends the backend, and the open page follows', async ({ page, sandbox, hookline }) => {
  const backend = await sandbox.pods();
  const target = await sandbox.target('validating', backend);
  await backend.scale(0);

  await page.goto(`${hookline.url}/backend?target=${target.id}`);
  const finding = page.locator('[data-code=no-ready-endpoints]');
  await expect(finding.locator('pre').first()).toContainText('scale');
  await finding.getByRole('button', { name: 'Copy the command' }).click();
  await expect(finding).toContainText('Copied');
  execFileSync('sh', ['-c', await page.evaluate(() => navigator.clipboard.readText())]);

  await target.serving();
  await expect(finding).toBeHidden();
  await expect(page).toHaveTitle(/^Serving/);
});

test('many failures read as a few causes', async ({ page, sandbox, hookline }) => {
  for (const name of ['a', 'b', 'c']) await sandbox.target('validating', await sandbox.local(name, { service: false }));
  await sandbox.target('validating', await sandbox.pods('d', { pod: { serviceAccountName: 'none' }, wait: false }));
  await page.goto(hookline.url);
  const causes = page.getByRole('group', { name: 'Causes' }).getByRole('button');
  await expect(causes).toHaveText([/^service-missing3 targets/, /^Its ServiceAccount does not exist1 target/]);
  await causes.last().click();
  await expect(backendRow(page, 'd')).toContainText('Has no ready endpoints: its ServiceAccount does not exist.');
  await expect(backendRow(page, 'a')).toHaveCount(0);
});

test('filters live in the address', async ({ page, sandbox, hookline }) => {
  await sandbox.target('validating', await sandbox.local('alpha'));
  await sandbox.target('mutating', await sandbox.local('beta', { behaviour: { transport: 'closed' } }));
  await page.goto(hookline.url);
  await expect(backendRow(page, 'beta')).toContainText('Down');

  await page.keyboard.press('/');
  await page.keyboard.type('VALIDATING/');
  await expect(page).toHaveURL(/q=VALIDATING/);
  await page.reload();
  await expect(backendRow(page, 'alpha')).toBeVisible();
  await expect(backendRow(page, 'beta')).toBeHidden();

  await page.getByRole('button', { name: 'Failing' }).click();
  await expect(page).toHaveURL(/show=failing/);
  await page.getByRole('button', { name: 'Clear the filters' }).click();
  await expect(backendRow(page, 'beta')).toBeVisible();
});

test('the palette reaches a target by keyboard alone', async ({ page, sandbox, hookline }) => {
  const backend = await sandbox.local();
  await sandbox.target('validating', backend, { name: 'first' });
  const wanted = await sandbox.target('mutating', backend, { name: 'second' });
  await page.goto(`${hookline.url}/certificates`);
  await expect(headline(page)).toBeVisible();

  await page.keyboard.press('Control+k');
  await page.keyboard.type('mutating second');
  await expect(page.getByRole('option')).toHaveText([new RegExp(wanted.id)]);
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('region', { name: 'Call chain' })).toContainText(wanted.id);
  await expect(page.getByRole('dialog')).toBeHidden();
});

test('testing the handler finds a fault that a handshake cannot', async ({ page, sandbox, hookline }) => {
  const target = await sandbox.target(
    'validating',
    await sandbox.local('webhook', { behaviour: { fault: 'wrong-uid' } }),
  );
  await page.goto(`${hookline.url}/backend?target=${target.id}`);
  await expect(page.locator('[data-step=tls]')).toHaveAttribute('data-state', 'ok');
  await expect(page.locator('[data-state=broken]')).toHaveCount(0);

  await page.getByRole('button', { name: 'Test the handler' }).click();
  await expect(page.locator('[data-step=handler]')).toHaveAttribute('data-state', 'broken');
  await expect(page.locator('[data-code=invalid-response]')).toBeVisible();
});

test('discovery lists two blips apart, and the strip shows them', async ({ page, sandbox, hookline }) => {
  const backend = await sandbox.local('metrics');
  const target = await sandbox.target('apiservice', backend);
  await target.serving();
  await page.goto(`${hookline.url}/discovery`);
  const api = page.getByRole('region', { name: `${backend.group}/v1` });
  const status = api.locator('header');
  await expect(status).toContainText('Serving');

  // Registering it may itself have been a blip, with another error.
  const blips = api.getByRole('table', { name: 'Blips', exact: true }).getByRole('row').filter({ hasText: '502' });
  for (const seen of [1, 2]) {
    await backend.set({ fault: 502 });
    await expect(blips).toHaveCount(seen);
    await backend.set({ fault: 'none' });
    await expect(status).toContainText('Serving');
  }
  await expect(blips).toHaveText([/Blip.*\d m?s/, /Blip.*\d m?s/]);
  const mark = await api.locator('[data-status=down]').last().boundingBox();
  expect(mark?.width).toBeGreaterThanOrEqual(3);
});

test('text from the cluster stays text', async ({ page, sandbox, hookline }) => {
  const markup = '<img src=x onerror=alert(1)>';
  const certificate = direct(() => ({ commonName: markup, names: [markup] }));
  const target = await sandbox.target('validating', await sandbox.local('webhook', { certificate }));
  for (const path of [`/backend?target=${target.id}`, '/certificates', `/backend?id=${encodeURIComponent(markup)}`]) {
    await page.goto(hookline.url + path);
    await expect(page.getByRole('main')).toContainText(markup);
    await expect(page.locator('img')).toHaveCount(0);
  }
});
