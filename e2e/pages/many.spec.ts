import { Backend, Target } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { backendRow } from './checks';

test('a thousand backends are drawn a windowful at a time, and each can be reached', async ({
  page,
  sandbox,
  hookline,
}) => {
  const { manifest } = new Target('validating', new Backend(sandbox.namespace, 'absent'), { caBundle: '' });
  const [webhook] = manifest.webhooks;
  const webhooks = Array.from({ length: 1000 }, (_, index) => {
    const name = `hook-${String(index).padStart(3, '0')}`;
    return { ...webhook, name: `${name}.lab.test`, clientConfig: { service: { name, namespace: sandbox.namespace } } };
  });
  await sandbox.apply({ ...manifest, webhooks });

  await page.goto(hookline.url);
  await expect(backendRow(page, 'hook-000')).toContainText('Down');
  await expect(page.getByRole('table')).toHaveAttribute('aria-rowcount', '1001');
  expect(await page.getByRole('row').count()).toBeLessThan(60);

  await page.getByRole('link', { name: 'hook-000', exact: true }).focus();
  for (let row = 1; row <= 40; row++) {
    const next = page.getByRole('link', { name: `hook-${String(row).padStart(3, '0')}`, exact: true });
    await expect(next).toBeAttached();
    await page.keyboard.press('Tab');
    await expect(next).toBeFocused();
  }

  await page.keyboard.press('End');
  await expect(backendRow(page, 'hook-999')).toBeInViewport();
  await page.getByRole('searchbox').fill('hook-512');
  await expect(page.getByRole('row')).toHaveCount(2);
  await expect(backendRow(page, 'hook-512')).toBeInViewport();
});
