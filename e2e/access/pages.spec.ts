import AxeBuilder from '@axe-core/playwright';
import { eventually, NODE_IP } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import type { RolloutsView } from '@/lib/wire/rollout';
import { bearer, routes, send } from './testing/client';
import { person } from './testing/people';

test.use({ hooklineArgs: ['--host', '0.0.0.0'] });

test('sign in, see every page with no breach of the policy, sign out', async ({ page, hookline, sandbox }, info) => {
  const url = `http://${NODE_IP}:${hookline.port}`;
  const [viewer, stranger] = [await person(sandbox, 'viewer'), await person(sandbox, 'stranger', { viewer: false })];
  const pods = await sandbox.pods();
  const target = await sandbox.target('validating', pods);
  const backend = await eventually(async () => {
    const { backends } = JSON.parse((await send(url, '/api/v1/overview', bearer(viewer.token))).body);
    return backends.find(({ namespace }: { namespace: string }) => namespace === sandbox.namespace).id;
  });
  await pods.rollOut();
  const rollout = await eventually(async () => {
    const view: RolloutsView = JSON.parse((await send(url, '/api/v1/rollouts', bearer(viewer.token))).body);
    return view.rollouts.find((each) => each.backend === backend) ?? false;
  });
  const breaches: string[] = [];
  await page.exposeFunction('reportBreach', (breach: string) => breaches.push(breach));
  await page.addInitScript(`addEventListener('securitypolicyviolation', (event) =>
    reportBreach([location.pathname, event.violatedDirective, event.blockedURI, event.sourceFile].join(' ')))`);
  const submit = async (token: string) => {
    await page.getByLabel('Token', { exact: true }).fill(token);
    await page.getByRole('button', { name: 'Sign in' }).click();
  };

  expect((await page.goto(`${url}/certificates?q=x`))?.status()).toBe(401);
  await expect(page.getByRole('note')).toContainText('not encrypted');
  await submit(stranger.token);
  await expect(page.getByRole('alert')).toContainText(`${stranger.name} may not get dashboards`);
  await page.screenshot({ path: info.outputPath('sign-in.png') });
  await submit(viewer.token);
  await expect(page).toHaveURL(`${url}/certificates?q=x`);
  expect(await page.evaluate('document.cookie')).toBe('');

  const queries: Record<string, Record<string, string>> = {
    '/backend': { target: target.id },
    '/rollout': { id: rollout.id },
  };
  for (const path of [...routes('page.tsx'), '/no-such-page']) {
    await page.goto(`${url}${path}?${new URLSearchParams(queries[path])}`);
    await expect(page).toHaveTitle(/ · .+ · Hookline$/);
    await expect(page.locator('h1')).toBeVisible();
    await page.screenshot({ path: info.outputPath(`page${path.replace('/', '-')}.png`) });
  }
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('dialog')).toBeVisible();
  await page.keyboard.press('Escape');
  expect(breaches).toEqual([]);
  await page.evaluate(`document.body.insertAdjacentHTML('beforeend', '<style>p {}</style>')`);
  await expect.poll(() => breaches).toHaveLength(1);

  const otherTab = await page.context().newPage();
  await otherTab.goto(`${url}/watch`);
  await expect(otherTab).toHaveTitle(/ · .+ · Hookline$/);
  await page.getByRole('button', { name: 'Sign out' }).click();
  await expect(page).toHaveURL(/\/sign-in/);
  await expect(otherTab).toHaveURL(`${url}/sign-in?next=%2Fwatch`);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});
