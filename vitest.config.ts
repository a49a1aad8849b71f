import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['{lib,server,components}/**/*.test.ts'], testTimeout: 30_000 },
      },
      {
        extends: true,
        // One cluster serves every file, and some tests restart its API server.
        test: {
          name: 'lab',
          include: ['e2e/**/*.lab.ts'],
          fileParallelism: false,
          // A machine that stalls makes real pods miss their probes. The report names each test that needed this.
          retry: 1,
          testTimeout: 180_000,
          hookTimeout: 240_000,
        },
      },
    ],
  },
});
