import { join } from 'node:path';
import type { Subject } from '@/server/http/api';
import { isLoopback } from '@/server/http/loopback';
import { PACKAGE_ROOT } from '@/server/http/pages';
import { NoClusterError } from '@/server/kube/errors';
import { log } from '@/server/log';
import { openRecording } from '@/server/recording/subject';
import type { Settings } from '@/server/settings';
import { replay } from './replay';

/** `npm run demo:capture` writes it. */
const DEMO = join(PACKAGE_ROOT, 'public/demo.jsonl.gz');

export function demo(settings: Settings): Promise<number> {
  return replay(DEMO, settings, true);
}

/** The demo stands in only where nothing names a cluster, and only for someone at this machine. */
export async function demoIfNoCluster(error: unknown, { host }: Settings): Promise<Subject> {
  if (!(error instanceof NoClusterError) || !isLoopback(host)) throw error;
  log.warn(`${error.message} Until then, Hookline plays its demo.`);
  return openRecording(DEMO, true);
}
