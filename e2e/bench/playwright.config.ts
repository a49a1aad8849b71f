import { defineConfig } from '@playwright/test';
import browser from '../../playwright.config';

/** Benchmarks are Playwright tests for the sake of its browser and fixtures. `npm run bench` runs them. */
export default defineConfig({
  ...browser,
  testDir: '.',
  testMatch: /bench\/[\w-]+\.ts$/,
  outputDir: '../../test-results',
  timeout: 0,
  retries: 0,
});
