import { test as base } from 'vitest';
import { Sandbox } from './sandbox';

export { expect } from 'vitest';

export const test = base.extend<{ sandbox: Sandbox }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern.
  sandbox: async ({}, use) => {
    const sandbox = await Sandbox.open();
    await use(sandbox);
    await sandbox.close();
  },
});
