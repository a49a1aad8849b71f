import { Backend } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { expectAccessible, expectNoSidewaysScroll, headline } from '@/e2e/pages/checks';

test.use({ hooklineArgs: ['--via', 'direct'] });

test('from a blocked request to the webhook, its casualties and the manual', async ({
  page,
  sandbox,
  hookline,
}, info) => {
  const { namespace } = sandbox;
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
  const healthy = await sandbox.local('injector');
  await sandbox.target('mutating', healthy, { spec: { rules, objectSelector: {} } });
  await sandbox.target('mutating', healthy, {
    name: 'opt-in',
    spec: { rules, objectSelector: { matchLabels: { mesh: 'on' } } },
  });
  await sandbox.target('validating', new Backend(namespace, 'policy'), {
    spec: { rules, objectSelector: {}, timeoutSeconds: 5 },
  });
  const look = async (name: string) => {
    await expectAccessible(page);
    await page.screenshot({ path: info.outputPath(`${name}.png`), fullPage: name !== 'manual' });
    await page.setViewportSize({ width: 390, height: 844 });
    await expect(() => expectNoSidewaysScroll(page)).toPass({ timeout: 10_000 });
    await page.setViewportSize({ width: 1440, height: 900 });
  };

  await page.goto(hookline.url);
  await expect(headline(page)).toContainText(`Creating Pods is blocked in namespace ${namespace}:`);
  await sandbox.pods('shop', { wait: false });
  await page.getByRole('link', { name: 'Request', exact: true }).click();
  await expect(headline(page)).toHaveText('Creating Pods in default calls no webhook.');
  await page.getByLabel('Namespace').fill(namespace);
  await expect(headline(page)).toContainText(`Creating Pods in ${namespace} is blocked: policy.`);
  const rows = page.getByRole('table', { name: 'Calls' }).locator('tbody tr');
  await expect(rows).toHaveText([/^1injector.*ServingMatches/, /^2opt-in.*May match/, /^3, at oncepolicy.*Down/]);
  await expect(page.getByText('the request waits 25 s')).toBeVisible();
  await look('request');

  await page.getByLabel('labels').fill('mesh');
  await expect(headline(page)).toContainText('key=value');
  await page.getByLabel('labels').fill('mesh=off');
  await expect(page).toHaveURL(/labels=mesh(=|%3D)off/);
  await expect(page.getByText('the request waits 15 s')).toBeVisible();

  await rows.last().getByRole('link').click();
  const reach = page.getByRole('region', { name: 'What it intercepts' });
  await expect(reach).toContainText(new RegExp(`Creating Pods.*1 of \\d+.*ReplicaSet ${namespace}/shop-`));
  await look('backend');

  await page.getByRole('link', { name: 'service-missing' }).click();
  await expect(page.locator('article[aria-current]')).toContainText('The Service that the target names does not exist');
  await look('manual');
});
