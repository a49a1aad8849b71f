import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { openDatabase } from './database';
import { temporaryPath } from './testing/run';

test('SIGKILL in the middle of writing keeps every commit, whole, in a sound file', { timeout: 120_000 }, async () => {
  const path = temporaryPath();
  const outfile = join(dirname(path), 'writer.mjs');
  const entryPoints = [join(import.meta.dirname, 'testing/endless-writer.ts')];
  // Bundled CommonJS modules still call require.
  const banner = { js: "const require = (await import('node:module')).createRequire(import.meta.url);" };
  await build({ entryPoints, outfile, banner, bundle: true, platform: 'node', format: 'esm' });

  for (const delayMs of [0, 1, 3, 7, 13, 29, 53, 101]) {
    const env = { ...process.env, NODE_PATH: join(import.meta.dirname, '../../node_modules') };
    const writer = spawn(process.execPath, [outfile, path], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    let printed = '';
    writer.stdout.on('data', (chunk) => {
      printed += chunk;
    });
    await once(writer.stdout, 'data');
    await sleep(delayMs);
    writer.kill('SIGKILL');
    expect(await once(writer, 'close')).toEqual([null, 'SIGKILL']);

    const db = openDatabase(path);
    const batches = new Map(
      db.prepare('SELECT at, count(*) FROM facts WHERE value IS NOT NULL GROUP BY at').raw().all(),
    );
    expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
    db.close();
    expect(new Set(batches.values())).toEqual(new Set([50]));
    expect(
      printed
        .trim()
        .split('\n')
        .filter((batch) => !batches.has(Number(batch))),
    ).toEqual([]);
  }
});
