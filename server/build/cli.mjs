// Bundles the command line and the server into dist/. Next builds the pages.
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['server/hookline.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  loader: { '.md': 'text' },
  external: ['next', 'better-sqlite3', 'bufferutil', 'utf-8-validate'],
  // Bundled CommonJS modules still call require for Node's own.
  banner: {
    js: "#!/usr/bin/env node\nimport { createRequire as makeRequire } from 'node:module';\nconst require = makeRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
chmodSync('dist/hookline.js', 0o755);
