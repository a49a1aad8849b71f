import { test as base } from '@playwright/test';
import { type Served, serveHookline } from './hookline';
import { Sandbox } from './sandbox';

export { expect } from '@playwright/test';

export const test = base.extend<{ sandbox: Sandbox; hookline: Served; hooklineArgs: string[] }>({
  hooklineArgs: [[], { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  sandbox: async ({}, use) => {
    const sandbox = await Sandbox.open();
    await use(sandbox);
    await sandbox.close();
  },
  hookline: async ({ hooklineArgs }, use, testInfo) => {
    const hookline = await serveHookline(hooklineArgs);
    await use(hookline);
    await testInfo.attach('hookline.log', { body: (await hookline.stop()).stderr });
  },
});
