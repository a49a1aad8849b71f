import { readFileSync, statSync } from 'node:fs';
import { seededData } from '@/e2e/history/seeded';
import { serveHookline } from '@/e2e/lab';
import { test } from '@/e2e/lab/playwright';
import { DAY, HOUR, iso, MINUTE } from '@/lib/text';
import { percentile } from './support/figures';

const SCALE = Number(process.env.SCALE ?? 1);
const SHAPE = { days: 30, backends: 100, rollouts: 1000 * SCALE, disruptions: 1000 * SCALE };
const SAMPLES = 9;

/** The main thread's time on a CPU. On a busy machine it is what an idle one would take. */
function cpuMs({ process: { pid } }): number {
  return Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
}

test('start-up and every page, with a month of history', async ({ sandbox }) => {
  const { dataDir, file, end } = await seededData(SHAPE);
  console.log(SHAPE, `${(statSync(file).size / 1e6).toFixed(1)} MB`);

  const started = performance.now();
  const hookline = await serveHookline([], { dataDir });
  sandbox.defer(() => hookline.stop());
  console.log(`Until /readyz: ${Math.round(performance.now() - started)} ms, ${Math.round(cpuMs(hookline))} ms of CPU`);

  const get = (name: string, query = {}) => hookline.json(`/api/v1/${name}?${new URLSearchParams(query)}`);
  const { rollouts } = await get('rollouts', { from: iso(0), to: iso(end - 10 * DAY) });
  // Each sample is of another moment, so that none finds its fold in the cache.
  let moments = 0;
  const at = () => iso(end - DAY - ++moments * 3 * HOUR - 17 * MINUTE);
  const rollout = () => rollouts[moments++ % rollouts.length];
  const { backend } = rollouts[0];
  const past = (name: string, query = {}) => ({ [`${name}, past`]: () => get(name, { ...query, at: at() }) });
  const requests = {
    ...past('overview'),
    ...past('backend', { id: backend }),
    ...past('targets'),
    ...past('certificates'),
    ...past('discovery'),
    ...past('wall'),
    ...past('history', { period: 'month' }),
    ...past('availability'),
    'history, 30 days': () => get('history', { period: 'month' }),
    'history, filtered': () => get('history', { period: 'month', grade: 'outage', search: 'team-7' }),
    availability: () => get('availability'),
    'rollouts, 7 days': () => get('rollouts', { from: iso(end - 7 * DAY) }),
    'disruptions, 30 days': () => get('disruptions', { from: iso(0) }),
    wall: () => get('wall'),
    'a rollout with its timeline': async () => {
      const { id, backend, start, end } = rollout();
      await get('rollout', { id });
      await get('timeline', { backend, from: start, to: end });
    },
    'timeline, 7 days': () => get('timeline', { backend: rollout().backend, from: iso(end - 7 * DAY) }),
  };

  const table = {};
  for (const [name, request] of Object.entries(requests)) {
    const [wall, cpu] = [[], []];
    for (let sample = 0; sample < SAMPLES; sample++) {
      const [wallBefore, cpuBefore] = [performance.now(), cpuMs(hookline)];
      await request();
      wall.push(Math.round(performance.now() - wallBefore));
      cpu.push(Math.round(cpuMs(hookline) - cpuBefore));
    }
    table[name] = {
      'median ms': percentile(wall, 0.5),
      'worst ms': Math.max(...wall),
      'median CPU': percentile(cpu, 0.5),
      'worst CPU': Math.max(...cpu),
    };
  }
  console.table(table);
});
