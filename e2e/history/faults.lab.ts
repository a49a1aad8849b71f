import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { parse, stringify } from 'yaml';
import { eventually, freePort, runHookline, sleep, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { HOUR, SECOND } from '@/lib/text';
import { databasesIn, watched } from './watched';

function smallDisk(sandbox): string {
  const folder = mkdtempSync(statePath('disk-'));
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', folder]);
  sandbox.defer(() => execFileSync('umount', ['--lazy', folder]));
  return folder;
}

const problemOf = async (watch) => (await watch.meta()).history.problem;
const recordsAgain = (watch) => eventually(async () => (await problemOf(watch)) === undefined);

async function expectToSurviveKill(watch, disruptions: number) {
  const before = await watch.disruptions();
  expect(before).toHaveLength(disruptions);
  await watch.pass(SECOND);
  await watch.hookline.stop('SIGKILL');
  await watch.start();
  expect(await watch.disruptions()).toEqual(before);
}

test.concurrent('SIGKILL loses at most the last second, and the time off is no data', async ({ sandbox }) => {
  const watch = await watched(sandbox);
  await watch.disrupt();
  const before = await watch.disruptions();
  const safe = await watch.now();
  await watch.pass(SECOND);
  await watch.hookline.stop('SIGKILL');
  const dead = Date.now();
  await watch.start();

  expect(await watch.disruptions()).toEqual(before);
  expect(await watch.status(Date.parse(before[0].start))).toBe('down');
  expect(await watch.status(safe)).toBe('serving');
  expect(await watch.status(dead)).toBeUndefined();
  expect((await watch.availability()).downMs).toBe(before[0].durationMs);
});

test.concurrent('on a full disk the live view goes on, says so, and catches up', async ({ sandbox }) => {
  const dataDir = smallDisk(sandbox);
  const watch = await watched(sandbox, { dataDir });
  const filler = join(dataDir, 'filler');
  expect(() => writeFileSync(filler, Buffer.alloc(5e6))).toThrow(/ENOSPC/);
  expect(await eventually(async () => (await problemOf(watch)) ?? false)).toMatch(/disk that holds .* is full/);
  await watch.disrupt();

  rmSync(filler);
  await recordsAgain(watch);
  await expectToSurviveKill(watch, 1);
});

test.concurrent('on a read-only disk it starts, says so, and joins the stored past later', async ({ sandbox }) => {
  const dataDir = smallDisk(sandbox);
  const watch = await watched(sandbox, { dataDir });
  await watch.disrupt();
  await watch.hookline.stop();
  execFileSync('mount', ['-o', 'remount,ro', dataDir]);
  await watch.start();
  expect(await problemOf(watch)).toMatch(/read-only/);
  await watch.disrupt();

  execFileSync('mount', ['-o', 'remount,rw', dataDir]);
  await recordsAgain(watch);
  await expectToSurviveKill(watch, 2);
});

test.concurrent.for([
  [
    'corrupt',
    'SIGKILL',
    (file) => writeFileSync(`${file}-wal`, 'x'.repeat(9000)) ?? writeFileSync(file, 'x'.repeat(9000)),
    /is damaged/,
  ],
  ['newer', 'SIGTERM', (file) => new Sqlite(file).exec('PRAGMA user_version = 1000').close(), /newer Hookline/],
])('a %s database is never overwritten', async ([, signal, spoil, problem], { sandbox }) => {
  const watch = await watched(sandbox);
  await watch.hookline.stop(signal);
  const [file] = databasesIn(watch.hookline.dataDir);
  spoil(file);
  const bytes = readFileSync(file);
  await watch.start();
  await watch.disrupt();
  expect(await problemOf(watch)).toMatch(problem);
  expect(watch.hookline.output.stderr).toMatch(problem);

  renameSync(file, `${file}.kept`);
  await recordsAgain(watch);
  expect(readFileSync(`${file}.kept`).equals(bytes)).toBe(true);
  await expectToSurviveKill(watch, 1);
});

test.concurrent('a second process is refused, also by another context and address', async ({ sandbox }) => {
  const watch = await watched(sandbox);
  const config = parse(readFileSync(statePath('admin.conf'), 'utf8'));
  config.contexts[0].name = config['current-context'] = 'another';
  const { cluster } = config.clusters[0];
  cluster.server = cluster.server.includes('127.0.0.1') ? 'https://198.51.100.10:6443' : 'https://127.0.0.1:6443';
  const kubeconfig = statePath('another.conf');
  writeFileSync(kubeconfig, stringify(config));

  const args = ['--kubeconfig', kubeconfig, '--port', String(await freePort()), '--data-dir', watch.hookline.dataDir];
  const second = await runHookline(['serve', ...args]);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('Another process is using') });
  await watch.disrupt();
  await expectToSurviveKill(watch, 1);
});

test.concurrent('a sleep is no data and no outage', async ({ sandbox }) => {
  const watch = await watched(sandbox);
  // Its probes are then out, and overdue, when it wakes.
  watch.hookline.process.kill('SIGSTOP');
  await sleep(6 * SECOND);
  const asleep = Date.now();
  await sleep(6 * SECOND);
  watch.hookline.process.kill('SIGCONT');
  await watch.pass(3 * SECOND);
  await watch.becomes('serving');

  expect(await watch.status(asleep)).toBeUndefined();
  expect(await watch.disruptions()).toEqual([]);
});

test.concurrent('a clock step either way makes no outage and no negative duration', async ({ sandbox }) => {
  const file = statePath('clock-offset');
  const env = { CLOCK_OFFSET_FILE: file, NODE_OPTIONS: `--import=${join(import.meta.dirname, 'step-clock.mjs')}` };
  const watch = await watched(sandbox, { env });
  const step = (offsetMs: number) => {
    writeFileSync(file, String(offsetMs));
    watch.hookline.process.kill('SIGUSR2');
  };
  const start = await watch.now();
  step(2 * HOUR);
  await eventually(async () => (await watch.now()) > start + 2 * HOUR);
  await watch.becomes('serving');
  expect(await watch.status(start + HOUR)).toBeUndefined();
  expect(await watch.disruptions()).toEqual([]);

  const [server] = watch.backend.servers;
  await server.stop();
  await watch.becomes('down');
  step(-HOUR);
  await watch.pass(SECOND);
  await server.start();
  await watch.becomes('serving');
  const [{ durationMs }] = await watch.disruptions();
  expect(durationMs).toBeGreaterThanOrEqual(SECOND);
  expect(durationMs).toBeLessThan(HOUR);
  // The next run's clock is right, and so two hours behind the history.
  await expectToSurviveKill(watch, 1);
  const { servingMs, downMs } = await watch.availability();
  expect([downMs, servingMs > 0 && servingMs < HOUR]).toEqual([durationMs, true]);
});
