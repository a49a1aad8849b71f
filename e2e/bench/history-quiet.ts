import Sqlite from 'better-sqlite3';
import { databasesIn } from '@/e2e/history/watched';
import { eventually, serveHookline, sleep } from '@/e2e/lab';
import { test } from '@/e2e/lab/playwright';
import { DAY, MINUTE, SECOND } from '@/lib/text';

const BACKENDS = 50;
const ENDPOINTS_EACH = 4;
/** The counters of passing calls are stored once in this time, so a shorter run would mislead. */
const SPAN_MS = 10 * MINUTE;

test('what 200 quiet endpoints add to the file @long', async ({ sandbox }) => {
  const targets = [];
  for (let index = 0; index < BACKENDS; index++) {
    const backend = await sandbox.local(`webhook-${index}`, { endpoints: Array(ENDPOINTS_EACH).fill({}) });
    targets.push(await sandbox.target('validating', backend));
  }
  const hookline = await serveHookline(['--via', 'direct']);
  await eventually(async () => (await hookline.json('/api/v1/meta')).meta.overall === 'serving', {
    timeoutMs: 5 * MINUTE,
    everyMs: SECOND,
  });
  await sleep(MINUTE);

  // Quiet is not idle: each webhook has real calls, which the API server counts.
  const from = Date.now();
  for (let call = 0; Date.now() < from + SPAN_MS; call++)
    await Promise.all([targets[call % BACKENDS].call(), sleep(200)]);
  const to = Date.now();
  await hookline.stop();

  const db = new Sqlite(databasesIn(hookline.dataDir)[0]);
  const kinds =
    'SELECT kind, count(*) AS rows FROM facts JOIN series ON id = series WHERE at BETWEEN ? AND ? GROUP BY kind';
  console.table(db.prepare(kinds).all(from, to));
  const used = db.prepare('SELECT sum(pgsize - unused) FROM dbstat').pluck();
  const before = used.get();
  for (const [table, time] of [
    ['facts', 'at'],
    ['statuses', 'start'],
    ['incidents', 'start'],
  ])
    db.prepare(`DELETE FROM ${table} WHERE ${time} BETWEEN ? AND ?`).run(from, to);
  console.log(
    `${(((before - used.get()) / (to - from)) * (DAY / 1e6)).toFixed(2)} MB a day, in rows and their indexes`,
  );
});
