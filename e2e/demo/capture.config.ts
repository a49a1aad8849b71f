import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const root = join(import.meta.dirname, '../..');

export default defineConfig({
  root,
  resolve: { alias: { '@': root } },
  test: { include: ['e2e/demo/capture.ts'], testTimeout: 30 * 60_000, disableConsoleIntercept: true },
});
