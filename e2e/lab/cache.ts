import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where the `prepare` scripts put what they install. */
export function cachePath(...parts: string[]): string {
  return join(process.env.CLUSTER_CACHE ?? join(homedir(), '.cache/webhook-lab'), ...parts);
}
