import { copyFileSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { BACKEND, T0, World } from '@/lib/testing/world';
import { DAY, HOUR, iso, MINUTE } from '@/lib/text';
import { TooMuch } from '@/lib/views/source';
import { UserError } from '@/server/user-error';
import { MOST_PENDING } from './recorder';
import { recorded, temporaryPath } from './testing/run';
import { Run } from './testing/simulation';

const WORKLOAD = 'Deployment/webhook';
const outage = (world, from, ms) =>
  world
    .at(from)
    .refuses('a')
    .refuses('b')
    .at(from + ms)
    .serves('a')
    .serves('b');
const since = (world, ms) => world.observations.filter(({ at }) => at >= T0 + ms);
const overallAt = (run, ms) => run.view('meta', { at: T0 + ms }).meta.overall;
const disruptions = (run) =>
  run.view('disruptions', { from: 0 }).disruptions.map(({ start, durationMs }) => [Date.parse(start) - T0, durationMs]);

function idle(run, ms, stepMs = 20 * MINUTE) {
  while (run.now < T0 + ms) run.until(Math.min(run.now + stepMs, T0 + ms));
  return run;
}

describe('a restart', () => {
  test('ends a crashed run at its last sign of life, and shows the time off as no data', () => {
    const world = World.healthy()
      .at(MINUTE)
      .refuses('a')
      .refuses('b')
      .at(2 * MINUTE);
    const run = new Run(recorded(world).crash().path, T0 + HOUR);
    expect(run.view('meta').meta.freshness.state).toBe('starting');
    run.play(World.healthy().observations.map((each) => ({ ...each, at: run.now }))).until(T0 + 3 * HOUR);
    expect([30_000, 90_000, 30 * MINUTE, 2 * HOUR].map((ms) => overallAt(run, ms))).toEqual([
      'serving',
      'down',
      'unknown',
      'serving',
    ]);
    expect(disruptions(run)).toEqual([[MINUTE, MINUTE]]);
    expect(run.view('availability').targets[0].day).toMatchObject({ downMs: MINUTE, servingMs: 2 * HOUR + MINUTE });
  });

  test('gives no verdict on a rollout that a crash cut short', () => {
    const world = World.healthy()
      .at(MINUTE)
      .change('workload', WORKLOAD, { template: 'two', updated: false })
      .at(2 * MINUTE);
    const run = new Run(recorded(world).crash().path, T0 + 5 * DAY).until(T0 + 6 * DAY);
    expect(run.view('rollout', { id: `${BACKEND}@${T0 + MINUTE}` }).rollout).toMatchObject({
      verdict: 'unknown',
      end: iso(T0 + 2 * MINUTE),
    });
  });

  test('dates nothing before the end of history, after the clock was set back', () => {
    expect(new Run(recorded(World.healthy().at(HOUR)).stop().path, T0).now).toBe(T0 + HOUR + 1);
  });

  test('does not follow a history that is days ahead of the clock', () => {
    const run = new Run(recorded(World.healthy().at(9 * DAY)).stop().path, T0).until(T0 + MINUTE);
    expect(run.now).toBe(T0 + MINUTE);
    expect(run.recorder.problem).toMatch(/ahead of this machine's clock/);
  });
});

describe('what outlasts the live fold', () => {
  test('an outage and a rollout of three days each stay one, under their first start', () => {
    const world = World.healthy()
      .at(MINUTE)
      .change('workload', WORKLOAD, { template: 'two', updated: false })
      .refuses('a')
      .refuses('b');
    // A rollout in which no pod comes or goes for ten minutes would end as stuck.
    for (let step = 1; step < (3 * DAY) / (9 * MINUTE); step++) {
      world.at(step * 9 * MINUTE).probe('tls', 'a', { outcome: step % 2 ? 'reset' : 'refused' });
      if (step % 2) world.addPod('c').refuses('c');
      else world.removePod('c');
    }
    const run = recorded(world);
    const id = `${BACKEND}@${T0 + MINUTE}`;
    expect(run.view('rollout', { id: run.view('overview').backends[0].rollout }).rollout.id).toBe(id);

    world
      .at(3 * DAY)
      .serves('a')
      .serves('b')
      .removePod('c')
      .change('workload', WORKLOAD, { updated: true });
    const again = new Run(idle(run.play(since(world, 3 * DAY)), 4 * DAY).stop().path, T0 + 5 * DAY);
    expect(disruptions(again)).toEqual([[MINUTE, 3 * DAY - MINUTE]]);
    expect(again.view('rollouts', { from: 0 }).rollouts).toMatchObject([
      { id, verdict: 'disturbed', end: iso(T0 + 3 * DAY + 2000) },
    ]);
    expect(again.view('disruptions', { at: T0 + 2 * DAY }).disruptions).toMatchObject([
      { start: iso(T0 + MINUTE), end: null, durationMs: 2 * DAY - MINUTE },
    ]);
  });

  test('the last state seen still shows after hours without the API server, then and afterwards', () => {
    const world = World.healthy()
      .at(MINUTE)
      .refuses('a')
      .at(2 * MINUTE)
      .observer('stale')
      .removePod('a')
      .removePod('b');
    const run = idle(recorded(world), 5 * HOUR);
    const lastSeen = { meta: { freshness: { since: iso(T0 + 2 * MINUTE) } }, backends: [{ status: 'degraded' }] };
    expect(run.view('overview')).toMatchObject(lastSeen);
    idle(run.play(since(world.at(6 * HOUR).observer('live'), 6 * HOUR)), 12 * HOUR);
    expect(run.view('overview', { at: T0 + 5 * HOUR })).toMatchObject(lastSeen);
  });

  test('an ended rollout is judged once, and again when a late probe falls within it', () => {
    const world = World.healthy()
      .at(MINUTE)
      .change('workload', WORKLOAD, { template: 'two' })
      .at(MINUTE + 8000);
    const run = recorded(world);
    const [clean] = run.view('rollouts').rollouts;
    expect(clean.verdict).toBe('clean');
    expect(run.until(run.now + 1000).view('rollouts').rollouts[0]).toBe(clean);

    run.play(since(outage(world, MINUTE + 500, 300), MINUTE + 1));
    const again = new Run(idle(run, 3 * HOUR).stop().path, T0 + DAY);
    expect(again.view('rollout', { id: clean.id }).rollout).toMatchObject({ verdict: 'disturbed', downMs: 300 });
  });

  test('with no file, what memory has forgotten is no data', () => {
    const run = idle(new Run(undefined, T0).play(outage(World.healthy(), MINUTE, MINUTE).observations), 3 * HOUR);
    expect([30_000, 170 * MINUTE].map((ms) => overallAt(run, ms))).toEqual(['unknown', 'serving']);
    expect(run.view('meta').meta.history).toEqual({ since: iso(T0 + 110 * MINUTE) });
  });

  test('a range with too many observations is refused', () => {
    const { store } = recorded(World.healthy().at(MINUTE)).recorder;
    expect(() => store.load({ from: T0, to: T0 + MINUTE, most: 5 })).toThrow(TooMuch);
  });
});

describe('limits', () => {
  test('retention drops what had ended, and keeps what still holds', () => {
    const world = outage(outage(World.healthy(), HOUR, MINUTE), 30 * HOUR, MINUTE);
    const run = idle(recorded(world, temporaryPath(), { retentionMs: DAY }), 2 * DAY);
    expect(run.view('meta').meta.history.since).toBe(iso(T0 + DAY));
    expect(disruptions(run)).toEqual([[30 * HOUR, MINUTE]]);
    expect([HOUR + 1, DAY - 1, DAY + 1].map((ms) => overallAt(run, ms))).toEqual(['unknown', 'unknown', 'serving']);
    expect(run.view('availability').targets[0].week).toMatchObject({ downMs: MINUTE, observed: 1 / 7 });
  });

  test('a clock that jumps ahead by a year drops nothing', () => {
    const run = recorded(outage(World.healthy(), HOUR, MINUTE).at(2 * HOUR));
    for (let tick = 0; tick < 20; tick++) run.recorder.tick(T0 + 365 * DAY + tick * MINUTE, T0 + 2 * HOUR);
    expect(run.recorder.since).toBe(T0);
  });

  test('the size cap drops the oldest first', () => {
    const world = World.healthy();
    for (let index = 1; index <= 600; index++) {
      const event = { object: 'Pod/a', reason: 'Test', message: `${index} `.repeat(2000), reportedAt: T0 };
      world.at(index * 10 * MINUTE).put('event', 'event', event);
    }
    const run = recorded(world, temporaryPath(), { maxBytes: 2 ** 20 });
    const { since } = run.recorder;
    expect(statSync(run.stop().path).size).toBeLessThanOrEqual(2 ** 20);
    expect(world.time - since).toBeGreaterThan(10 * HOUR);
  });
});

describe('a file that cannot be used', () => {
  const withSql = (sql) => (path) => new Sqlite(path).exec(sql).close();
  const overwrite = (offset, length) => (path) =>
    writeFileSync(path, readFileSync(path).fill('x', offset, offset + length));

  test.each([
    ['not a database', (path) => writeFileSync(path, 'some notes\n'.repeat(100)), /is damaged/],
    ['with a broken header', overwrite(0, 100), /is damaged/],
    ['with broken pages', overwrite(8192, 20_000), /is damaged/],
    ['cut short', (path) => writeFileSync(path, readFileSync(path).subarray(0, 10_000)), /is damaged/],
    ['with broken JSON', withSql("UPDATE facts SET value = '{'"), /is damaged/],
    ['from a newer version', withSql('PRAGMA user_version = 99'), /newer Hookline \(format 99/],
    ["another program's", withSql('PRAGMA application_id = 0'), /another program's/],
  ])('%s is left as it is, and recording resumes once it is moved away', (name, spoil, problem) => {
    const { path } = recorded(World.healthy().at(MINUTE)).stop();
    spoil(path);
    const before = readFileSync(path);
    const world = outage(World.healthy(), 20_000, 1000);
    const run = new Run(path, T0 + HOUR).play(world.observations.map((each) => ({ ...each, at: each.at + HOUR })));
    expect(run.until(T0 + HOUR + MINUTE).view('meta').meta).toMatchObject({
      overall: 'serving',
      history: { problem: expect.stringMatching(problem) },
    });
    expect(readFileSync(path).equals(before)).toBe(true);

    renameSync(path, `${path}.${name}`);
    expect(run.until(run.now + MINUTE).recorder.problem).toBeUndefined();
    expect(disruptions(new Run(idle(run, 4 * HOUR).stop().path, T0 + DAY))).toEqual([[HOUR + 20_000, 1000]]);
  });

  test('a second recorder is refused, and the first goes on', () => {
    const run = recorded(World.healthy().at(MINUTE));
    expect(() => new Run(run.path, run.now)).toThrow(UserError);
    expect(run.until(T0 + 2 * MINUTE).recorder.store.extent.alive).toBe(T0 + 2 * MINUTE);
  });

  test('a folder that was deleted is made again, for its owner alone', () => {
    const run = recorded(outage(World.healthy(), MINUTE, 1000).at(5 * MINUTE));
    rmSync(dirname(run.path), { recursive: true });
    run.until(T0 + 6 * MINUTE);
    const modes = [dirname(run.path), run.path, `${run.path}-wal`].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600]);
    expect(disruptions(new Run(run.stop().path, T0 + DAY))).toEqual([[MINUTE, 1000]]);
  });

  test('one that becomes usable hours later keeps its past, with a gap up to what memory still holds', () => {
    const first = recorded(
      outage(World.healthy(), MINUTE, 1000)
        .addPod('old', {}, false)
        .at(10 * MINUTE),
    ).crash();
    const { path } = first;
    copyFileSync(path, `${path}.good`);
    writeFileSync(path, 'x'.repeat(5000));
    const world = outage(World.healthy(), 4 * HOUR, 2000);
    const run = new Run(path, T0 + HOUR).play(world.observations.map((each) => ({ ...each, at: each.at + HOUR })));
    idle(run, 5 * HOUR + 10 * MINUTE);
    renameSync(`${path}.good`, path);
    run.until(run.now + MINUTE);

    for (const each of [run, undefined]) {
      const reader = each ?? new Run(run.stop().path, T0 + DAY);
      expect([5 * MINUTE, 2 * HOUR, 4.5 * HOUR].map((ms) => overallAt(reader, ms))).toEqual([
        'serving',
        'unknown',
        'serving',
      ]);
      expect(disruptions(reader)).toEqual([
        [5 * HOUR, 2000],
        [MINUTE, 1000],
      ]);
      const pods = (ms) => reader.view('backend', { id: BACKEND, at: T0 + ms }).endpoints.map(({ name }) => name);
      expect([pods(5 * MINUTE), pods(4.5 * HOUR)]).toEqual([
        ['a', 'b', 'old'],
        ['a', 'b'],
      ]);
    }
  });
});

describe('while writes fail', () => {
  const setWritable = (run, writable) => run.recorder.store.db.pragma(`query_only = ${!writable}`);

  test('nothing is lost, even over hours', () => {
    const world = World.healthy().at(MINUTE);
    const run = recorded(world);
    setWritable(run, false);
    idle(run.play(since(outage(world, HOUR, 1000), HOUR)), 5 * HOUR);
    expect(run.recorder.problem).toMatch(/read-only/);
    expect(overallAt(run, HOUR + 500)).toBe('down');

    setWritable(run, true);
    expect(idle(run, 6 * HOUR).recorder.problem).toBeUndefined();
    expect(run.recorder.journal.fold.floor).toBeGreaterThan(T0 + 4 * HOUR);
    const again = new Run(run.stop().path, T0 + DAY);
    expect(disruptions(again)).toEqual([[HOUR, 1000]]);
    expect(again.view('availability').targets[0].day.servingMs).toBe(6 * HOUR - 1000);
  });

  test('the backlog is bounded', () => {
    const world = World.healthy().at(MINUTE);
    const run = recorded(world);
    setWritable(run, false);
    for (let index = 0; index <= MOST_PENDING; index++)
      run.put({ at: run.now + index, scope: '', kind: 'crd', key: 'a', value: { established: index % 2 === 0 } });
    expect(run.until(T0 + 5 * MINUTE).recorder.pending).toEqual([]);
  });
});

test("another cluster at the same address gets none of the first one's history", () => {
  const world = outage(World.healthy(), MINUTE, 1000).at(5 * MINUTE);
  const run = recorded(world);
  const other = temporaryPath();
  run.recorder.moveTo(other, run.now);
  idle(run, 10 * MINUTE);
  expect(disruptions(run)).toEqual([]);
  expect([2 * MINUTE, 7 * MINUTE].map((ms) => overallAt(run, ms))).toEqual(['unknown', 'serving']);
  run.stop();
  expect(disruptions(new Run(other, T0 + DAY))).toEqual([]);
  expect(disruptions(new Run(run.path, T0 + DAY))).toEqual([[MINUTE, 1000]]);
});
