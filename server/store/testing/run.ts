import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { T0 } from '@/lib/testing/world';
import { Run } from './simulation';

/** A database's path, in a folder that goes when the test ends. */
export function temporaryPath(): string {
  const folder = mkdtempSync(join(tmpdir(), 'hookline-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'data', 'history.db');
}

/** Records a World's story up to its present time. */
export function recorded(world, path = temporaryPath(), limits = {}): Run {
  return new Run(path, T0, limits).play(world.observations).until(world.time);
}
