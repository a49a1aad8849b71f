import { defineConfig } from '@playwright/test';
import benchmarks from './timeline.config';

/** e2e/lab/with-cluster npx playwright test -c e2e/bench/history.config.ts NAME */
export default defineConfig({ ...benchmarks, testMatch: 'history-*.ts' });
