import { rmSync } from 'node:fs';
import { serveHookline } from '@/e2e/lab';
import { MINUTE } from '@/lib/text';
import { recordPast, type Shape } from './past';
import { databasesIn } from './watched';

/** A data folder in which the lab's cluster has a past, which ended a minute ago. */
export async function seededData(shape: Shape): Promise<{ dataDir: string; file: string; end: number }> {
  const first = await serveHookline();
  await first.stop();
  const [file] = databasesIn(first.dataDir);
  rmSync(file);
  const end = Date.now() - MINUTE;
  recordPast(file, end, shape);
  return { dataDir: first.dataDir, file, end };
}
