import { defineConfig } from '@playwright/test';
import browser from '../../playwright.config';

/** e2e/lab/with-cluster npx playwright test -c e2e/bench/timeline.config.ts NAME */
export default defineConfig({
  ...browser,
  testDir: '.',
  testMatch: 'timeline-*.ts',
  outputDir: '../../test-results',
  timeout: 0,
});
