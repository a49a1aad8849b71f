import { readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { apiServer, kubectl, serveHookline, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { backendRow, countGreen, expectAccessible } from './checks';

const DIRECT = ['--via', 'direct'];

test.use({ hooklineArgs: DIRECT, timezoneId: 'Asia/Kolkata' });

test('with the API server away nothing is green, and the page recovers', async ({ page, sandbox, hookline }) => {
  await sandbox.target('validating', await sandbox.local());
  await page.goto(hookline.url);
  await expect(backendRow(page, 'webhook')).toContainText('Serving');
  expect(await countGreen(page)).toBeGreaterThan(0);

  // The last known state is that of the API server's last heartbeat, so let a few pass.
  await expect(
    backendRow(page, 'webhook').getByRole('img', { name: /serving for ([6-9]|\d\d)(\.\d)? s/ }),
  ).toBeVisible();

  const notice = page.getByRole('alert', { name: 'Stale data' });
  await apiServer.stop();
  try {
    await expect(notice).toContainText('the API server is away');
    await expect(page).toHaveTitle(/^Stale/);
    await expect(backendRow(page, 'webhook')).toContainText('Was serving');
    expect(await countGreen(page)).toBe(0);
    await expectAccessible(page);
  } finally {
    await apiServer.start();
  }
  await expect(notice).toBeHidden({ timeout: 60_000 });
  await expect(page).toHaveTitle(/^Serving/);
});

test('a page notices that Hookline is frozen or gone, and reconnects', async ({ page, sandbox, hookline }) => {
  await sandbox.target('validating', await sandbox.local());
  await page.goto(hookline.url);
  await expect(page).toHaveTitle(/^Serving/);
  const notice = page.getByRole('alert', { name: 'Stale data' });

  hookline.process.kill('SIGSTOP');
  try {
    await expect(notice).toContainText('lost touch with Hookline');
    expect(await countGreen(page)).toBe(0);
  } finally {
    hookline.process.kill('SIGCONT');
  }
  await expect(notice).toBeHidden();

  await hookline.stop();
  await expect(notice).toContainText('lost touch with Hookline');
  const again = await serveHookline(DIRECT, { port: hookline.port });
  sandbox.defer(() => again.stop());
  await expect(page).toHaveTitle(/^Serving/);
  await expect(notice).toBeHidden();
});

test('a hidden tab keeps its title true', async ({ page, sandbox, hookline }) => {
  const backend = await sandbox.local();
  await sandbox.target('validating', backend);
  await page.goto(hookline.url);
  await expect(page).toHaveTitle(/^Serving/);

  // A headless browser never hides a tab.
  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    Object.defineProperty(document, 'visibilityState', { value: 'hidden' });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
  });
  await backend.set({ transport: 'closed' });
  await expect(page).toHaveTitle(/^Down/);
  await hookline.stop();
  await expect(page).toHaveTitle(/^Stale/);
});

test('a missing right is named, and the rest works', async ({ page, sandbox }) => {
  await sandbox.target('validating', await sandbox.local());
  const { namespace } = sandbox;
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: namespace } };
  const verbs = ['get', 'list', 'watch'];
  await sandbox.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'viewer', namespace } });
  await sandbox.apply({
    ...rbac,
    kind: 'ClusterRole',
    rules: [
      {
        apiGroups: ['admissionregistration.k8s.io', 'apiregistration.k8s.io', 'discovery.k8s.io'],
        resources: ['*'],
        verbs,
      },
      { apiGroups: [''], resources: ['services', 'pods', 'namespaces'], verbs },
    ],
  });
  await sandbox.apply({
    ...rbac,
    kind: 'ClusterRoleBinding',
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: namespace },
    subjects: [{ kind: 'ServiceAccount', name: 'viewer', namespace }],
  });
  const config = parse(readFileSync(statePath('admin.conf'), 'utf8'));
  config.users[0].user = { token: (await kubectl('create', 'token', 'viewer', '-n', namespace)).trim() };
  const file = statePath(`${namespace}.conf`);
  writeFileSync(file, stringify(config));
  const hookline = await serveHookline([...DIRECT, '--kubeconfig', file]);
  sandbox.defer(() => hookline.stop());

  await page.goto(hookline.url);
  await expect(page.getByRole('status', { name: 'Missing rights' })).toContainText(
    /(list|watch) [^;]*customresourcedefinitions/,
  );
  await expect(backendRow(page, 'webhook')).toContainText('Serving');
  await expectAccessible(page);
});

test('a past moment holds across links, in the chosen zone, until back to live', async ({
  page,
  sandbox,
  hookline,
}) => {
  const backend = await sandbox.local('webhook', { behaviour: { transport: 'closed' } });
  await sandbox.target('validating', backend);
  await page.goto(hookline.url);
  await expect(backendRow(page, 'webhook')).toContainText('Down');
  const then = Math.ceil(Date.now() / 1000) * 1000;
  await expect.poll(Date.now).toBeGreaterThan(then);
  await backend.set({ transport: 'tls' });
  await expect(backendRow(page, 'webhook')).toContainText('Serving');

  const reading = (time: number): string => new Date(time).toISOString().slice(0, 19);
  await page.getByRole('button', { name: 'Go to a time' }).click();
  // The input leaves whole minutes' seconds out.
  await page.getByLabel('as it was at').fill(reading(then + 330 * 60_000).replace(/:00$/, ''));
  await page.getByRole('button', { name: 'Go', exact: true }).click();
  await expect(backendRow(page, 'webhook')).toContainText('Down');

  await page.getByRole('link', { name: 'webhook', exact: true }).click();
  await expect(page.locator('[data-state=broken]')).toBeVisible();
  await page.getByRole('button', { name: 'Switch to UTC' }).click();
  await page.reload();
  await expect(page.getByText(`As it was at ${reading(then).replace('T', ' ')} UTC`)).toBeVisible();
  await expect(page.getByRole('button', { name: 'Test the handler' })).toBeHidden();

  await page.getByRole('button', { name: 'Back to live' }).click();
  await expect(page).toHaveTitle('Serving in lab · webhook · Hookline');
  await expect(page.locator('[data-state=broken]')).toHaveCount(0);
});

test('the chosen theme outlasts a reload', async ({ page, hookline }) => {
  await page.goto(hookline.url);
  await expect(page.getByText('No backends to show')).toBeVisible();
  await page.getByRole('button', { name: 'Switch to light' }).click();
  await page.getByRole('button', { name: 'Switch to dark' }).click();
  await page.reload();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(14, 17, 22)');
});
