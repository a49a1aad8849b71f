import AxeBuilder from '@axe-core/playwright';
import { expect, test } from '@/e2e/lab/playwright';
import { issueCa } from '@/server/certs/testing/pki';
import { succeed } from './shell';

test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

test('from a pasted log to the cause, the change behind it, the way out and what got past', async ({
  page,
  sandbox,
  hookline,
}, testInfo) => {
  const backend = await sandbox.local('policy');
  const target = await sandbox.target('validating', backend, {
    annotations: { 'argocd.argoproj.io/tracking-id': 'policies:x' },
  });
  await target.serving();
  await page.goto(hookline.url);
  await expect(page.getByRole('heading', { level: 1 })).toContainText('serving');
  await target.setBundle(issueCa({ commonName: 'Another root' }).certPem, 'argocd-controller');
  const { error } = await target.failing();

  // Far more than an address can hold.
  const noise = `${JSON.stringify({ level: 'info', msg: 'reconciled <b>web</b>' })}\n`.repeat(1000);
  const log = `${noise}${JSON.stringify({ level: 'error', ts: new Date().toISOString(), error })}\n${noise}`;
  await page.evaluate((text) => navigator.clipboard.writeText(text), log);
  await page.getByRole('searchbox').press('ControlOrMeta+v');

  await expect(page).toHaveURL(/\/explain\?text=/);
  await expect(page.getByRole('heading', { level: 1 })).toContainText('does not trust');
  const match = page.getByRole('region', { name: target.id });
  await expect(match.locator('[data-code=cert-untrusted]')).toBeVisible();
  await expect(match.getByRole('region', { name: 'What changed' })).toContainText(/by argocd-controller.*Another root/);
  await expect(match.getByRole('region', { name: 'The way out' })).toContainText('Argo CD application policies');
  await page.screenshot({ path: testInfo.outputPath('explain.png'), fullPage: true });
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  await match.getByRole('button', { name: 'Copy the bypass' }).click();
  await match.getByRole('link', { name: target.id }).click();
  await expect(page.getByRole('region', { name: 'Call chain' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'The way out' })).toBeVisible();
  await page.screenshot({ path: testInfo.outputPath('backend.png'), fullPage: true });
  await succeed(await page.evaluate(() => navigator.clipboard.readText()));
  await expect.poll(async () => (await target.call()).ok).toBe(true);

  await expect(page.getByRole('region', { name: 'Policy not enforced' })).toContainText('has not been enforced since');
  await target.setBundle(backend.material.caBundlePem);
  await expect(page.getByRole('region', { name: 'Policy not enforced' })).toContainText(/was not enforced from .* to /);
  await expect(page.getByRole('region', { name: 'What changed' })).toContainText(
    /by hookline-bypass.*failurePolicy: Ignore/,
  );
  await page.getByText('List the objects created').click();
  await page.screenshot({ path: testInfo.outputPath('aftermath.png'), fullPage: true });
});

test('a fault that only the text shows has nothing green beside it', async ({ page, sandbox, hookline }) => {
  const backend = await sandbox.local('policy', { behaviour: { fault: 'wrong-uid' } });
  const target = await sandbox.target('validating', backend);
  const { error = '' } = await target.failing(/uid/);
  await page.goto(`${hookline.url}/explain?${new URLSearchParams({ text: error })}`);
  const header = page.getByRole('region', { name: target.id }).locator('header').first();
  // The API server's counters may have shown the failure by now.
  await expect(header).toContainText(/its probes pass|Down|Degraded/);
  await expect(header).not.toContainText('Serving');
});
