import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, type Sandbox, serveHookline } from '@/e2e/lab';
import { iso } from '@/lib/text';

/** Each dashboard probes every test's webhook, and one process answers them all. */
export const ARGS = ['--via', 'direct', '--interval', '1s', '--fast-interval', '1s'];
const POLL = { everyMs: 250 };

export function databasesIn(dataDir: string): string[] {
  return readdirSync(dataDir)
    .filter((name) => name.endsWith('.db'))
    .map((name) => join(dataDir, name));
}

/** A webhook of the test's own, and a dashboard that can be restarted on the same data. */
export async function watched(sandbox: Sandbox, options = {}) {
  const backend = await sandbox.url();
  const target = await sandbox.target('validating', backend);
  const [server] = backend.servers;
  const ofTarget = (items, field = 'id') => items.filter((item) => item[field] === target.id);

  const watch = {
    backend,
    target,
    hookline: await serveHookline(ARGS, options),
    get: (path: string) => watch.hookline.json(`/api/v1/${path}`),
    meta: async () => (await watch.get('meta')).meta,
    now: async () => Date.parse((await watch.meta()).at),
    /** Waits by Hookline's own clock, so that a busy machine cannot cut the time short. */
    async pass(ms: number) {
      const end = (await watch.now()) + ms;
      await eventually(async () => (await watch.now()) >= end, POLL);
    },
    status: async (at?: number) =>
      ofTarget((await watch.get(at ? `targets?at=${iso(at)}` : 'targets')).targets)[0]?.status,
    becomes: (status: string) =>
      eventually(async () => {
        const { meta, targets } = await watch.get('targets');
        const [report] = ofTarget(targets);
        if (report?.status !== status) throw new Error(`Not ${status}: ${JSON.stringify([meta.freshness, report])}`);
      }, POLL),
    disruptions: async () => ofTarget((await watch.get('disruptions')).disruptions, 'target'),
    availability: async () => ofTarget((await watch.get('availability')).targets)[0].day,
    async disrupt() {
      await server.stop();
      await watch.becomes('down');
      await server.start();
      await watch.becomes('serving');
    },
    async start(more = {}) {
      watch.hookline = await serveHookline(ARGS, { ...options, dataDir: watch.hookline.dataDir, ...more });
      await watch.becomes('serving');
    },
  };
  sandbox.defer(() => watch.hookline.stop('SIGKILL'));
  await watch.becomes('serving');
  return watch;
}
