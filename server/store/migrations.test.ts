import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BACKEND_FACTS, CLUSTER, CLUSTER_FACTS } from '@/lib/model/facts';
import { VIEW_QUERIES } from '@/lib/testing/arbitraries';
import { BACKEND, T0, TARGET, World } from '@/lib/testing/world';
import { DAY, HOUR, iso, MINUTE } from '@/lib/text';
import { VIEWS } from '@/lib/wire/views';
import { FOREVER, MIGRATIONS } from './migrations';
import { recorded, temporaryPath } from './testing/run';
import { Run } from './testing/simulation';

const fixture = (format: number) => join(import.meta.dirname, `testing/format-${format}.db`);

function opened(format: number) {
  const path = temporaryPath();
  mkdirSync(dirname(path));
  copyFileSync(fixture(format), path);
  return new Run(path, T0 + DAY);
}

/** An outage, a disturbed rollout that deletes a pod, and a stop after three hours. */
function story() {
  const world = World.healthy()
    .put('namespace', 'policy', { labels: { team: 'a' }, terminating: false }, CLUSTER)
    .put('node', 'node-a', { ready: true, cordoned: false, bootId: 'boot' }, CLUSTER)
    .put('crd', 'widgets.example.com', { established: true }, CLUSTER)
    .put(
      'api',
      '/v1',
      { stale: false, resources: [{ name: 'configmaps', kind: 'ConfigMap', namespaced: true, subresources: [] }] },
      CLUSTER,
    )
    .put('policy', 'webhook', { selector: {} });
  world.at(MINUTE).refuses('a').refuses('b');
  world.put(
    'casualty',
    'policy/Job/one',
    {
      namespace: 'policy',
      kind: 'Job',
      name: 'one',
      webhook: 'check.example.com',
      denied: false,
      reportedAt: world.time,
    },
    CLUSTER,
  );
  world
    .at(2 * MINUTE)
    .serves('a')
    .serves('b');
  world.put('calls', TARGET, {
    since: T0,
    total: 9,
    errors: 2,
    failOpens: 0,
    unavailable: 0,
    explained: true,
    failingReads: 1,
  });
  world.at(HOUR).change('workload', 'Deployment/webhook', { template: 'two', updated: false });
  world.addPod('c', { revision: 'two', createdAt: world.time }).refuses('c');
  world.put('event', 'one', { object: 'Pod/c', reason: 'Unhealthy', message: 'It failed', reportedAt: world.time });
  world
    .at(HOUR + 3000)
    .serves('c')
    .removePod('a')
    .change('workload', 'Deployment/webhook', { updated: true });
  return world.at(3 * HOUR).observer('off');
}

if (process.env.WRITE_FIXTURE) {
  test('write the fixture of the present format', () => {
    copyFileSync(recorded(story()).stop().path, fixture(MIGRATIONS.length));
  });
}

test.each(MIGRATIONS.map((_, index) => index + 1))('a database of format %d opens with all that it held', (format) => {
  const run = opened(format).until(T0 + DAY + MINUTE);
  expect(run.recorder.problem).toBeUndefined();

  const facts = run.recorder.store.facts.between(0, FOREVER, 1000).filter(({ value }) => value !== null);
  expect(facts.length).toBeGreaterThan(25);
  for (const { kind, value } of facts) expect({ ...CLUSTER_FACTS, ...BACKEND_FACTS }[kind].parse(value)).toEqual(value);
  for (const [name, query] of VIEW_QUERIES) VIEWS[name].reply.parse(run.view(name, { ...query, at: T0 + 2 * HOUR }));

  expect(run.view('history', { period: 'week' })).toMatchObject({
    disruptions: [
      { kind: 'blip', durationMs: 3000 },
      { kind: 'outage', start: iso(T0 + MINUTE), durationMs: MINUTE },
    ],
    rollouts: [{ id: `${BACKEND}@${T0 + HOUR}`, verdict: 'disturbed', degradedMs: 3000 }],
  });
  expect(run.view('availability').targets[0].week).toMatchObject({ downMs: MINUTE, degradedMs: 3000 });
  expect(run.view('backend', { id: BACKEND, at: T0 + 30 * MINUTE }).endpoints).toMatchObject([
    { name: 'a' },
    { name: 'b' },
  ]);
});

test('a migrated database has the tables of a new one', () => {
  const schemaOf = (run) => run.recorder.store.db.prepare('SELECT sql FROM sqlite_schema ORDER BY name').pluck().all();
  expect(schemaOf(opened(1))).toEqual(schemaOf(new Run(temporaryPath(), T0)));
});
