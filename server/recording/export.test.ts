import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLUSTER, SINGLE } from '@/lib/model/facts';
import { backendId } from '@/lib/model/target';
import { LIMITS } from '@/lib/recording/recording';
import { disturbedUpgrade, liveSource } from '@/lib/recording/testing/story';
import { worlds } from '@/lib/testing/arbitraries';
import { ADDRESS, admission, BACKEND, T0, TARGET, target, World } from '@/lib/testing/world';
import { iso } from '@/lib/text';
import { render } from '@/lib/views';
import { download } from './download';
import { decode } from './file';
import { exported, replayed } from './testing/replayed';

const ROLLOUT = `${BACKEND}@${T0 + 60_000}`;
const node = { ready: true, cordoned: false, bootId: 'boot' };
const namespace = (labels) => ({ labels, terminating: false });
const api = (name) => ({ stale: false, resources: [{ name, kind: 'Thing', namespaced: true, subresources: [] }] });

/** Each name with "private" in it is of no concern to the first backend. */
function crowded(): World {
  const address = { ...ADDRESS, name: 'private-backend' };
  const casualty = { namespace: 'shop', kind: 'ReplicaSet', denied: false, reportedAt: T0 };
  return World.healthy()
    .put('target', TARGET, target({ admission: admission({ namespaceSelector: { matchLabels: { checked: 'yes' } } }) }))
    .put(
      'target',
      'validating/private/x',
      target({ id: 'validating/private/x', name: 'x', address }),
      backendId(address),
    )
    .put('namespace', 'policy', namespace({ owner: 'private-team' }), CLUSTER)
    .put('namespace', 'shop', namespace({ checked: 'yes', cost: 'private-centre' }), CLUSTER)
    .put('node', 'node-a', node, CLUSTER)
    .put('node', 'node-spare', node, CLUSTER)
    .put('node', 'private-node', node, CLUSTER)
    .put('crd', 'things.private.example', { established: true }, CLUSTER)
    .put('api', '/v1', api('configmaps'), CLUSTER)
    .put('api', 'private.example/v1', api('things'), CLUSTER)
    .put('casualty', 'shop/ReplicaSet/till', { ...casualty, name: 'till', webhook: 'check.example.com' }, CLUSTER)
    .put('casualty', 'shop/ReplicaSet/private', { ...casualty, name: 'private', webhook: 'x' }, CLUSTER);
}

test("a rollout's recording holds what its pages need of the cluster, and nothing else", () => {
  const live = liveSource(disturbedUpgrade(crowded()));
  expect(exported(live).match(/private-\w+|private\.example/g).length).toBeGreaterThan(5);
  expect(exported(live, { rollout: ROLLOUT })).not.toContain('private');

  const replay = replayed(live, { rollout: ROLLOUT });
  const at = T0 + 63_000;
  for (const [name, query] of [
    ['rollout', { id: ROLLOUT }],
    ['backend', { id: BACKEND }],
    ['reach', { target: TARGET }],
  ]) {
    const [shown, again] = [live, replay].map((source) => ({ ...render(source, name, { ...query, at }), meta: 0 }));
    expect(again).toEqual(shown);
  }
  expect(replay.about().recording).toMatchObject({
    title: 'Upgrade of webhook',
    partial: true,
    chapters: [{ rollout: ROLLOUT, from: iso(T0 + 60_000), to: iso(T0 + 68_000) }],
  });
});

test('every rollout replays with the same id, verdict and words, and can be shown throughout its chapter', () => {
  let seen = 0;
  fc.assert(
    fc.property(worlds, (world) => {
      const live = liveSource(world);
      for (const rollout of render(live, 'rollouts', {}).rollouts) {
        const replay = replayed(live, { rollout: rollout.id });
        const { from, to } = replay.about().recording.chapters[0];
        expect(render(replay, 'rollout', { id: rollout.id }).rollout).toEqual(rollout);
        for (const at of [from, to].map(Date.parse))
          expect(render(replay, 'rollout', { id: rollout.id, at }).rollout.id).toBe(rollout.id);
        seen++;
      }
    }),
    { seed: 4, numRuns: Number(process.env.PROPERTY_RUNS ?? 30) },
  );
  expect(seen).toBeGreaterThan(30);
}, 120_000);

test('a replay ends where its recording does, and knows nothing later', () => {
  const replay = replayed(liveSource(disturbedUpgrade()), { from: T0 - 9000, to: T0 + 63_000 });
  const { meta, rollout } = render(replay, 'rollout', { id: ROLLOUT, at: T0 + 100_000 });
  expect(meta).toMatchObject({ mode: 'recording', at: iso(T0 + 63_000), recording: { from: iso(T0), partial: false } });
  expect(rollout).toMatchObject({ end: null, downMs: 1000 });
});

const get = (world, query) => download(liveSource(world), new URLSearchParams(query));

test('the route names its file', async () => {
  const response = await get(disturbedUpgrade(), { rollout: ROLLOUT });
  expect(response.headers.get('content-disposition')).toBe(
    'attachment; filename="hookline-upgrade-of-webhook-20300101T000058Z.jsonl.gz"',
  );
  expect(decode(Buffer.from(await response.arrayBuffer())).chapters).toHaveLength(1);
});

test.each([
  [{ rollout: 'nothing@1' }, 404, 'There is no rollout nothing@1.'],
  [{ backend: 'nothing' }, 404, 'No target led to this backend in this range.'],
  [{ to: iso(T0 - 1) }, 404, 'Nothing was observed in this range.'],
  [{ from: iso(T0 + 2), to: iso(T0 + 1) }, 404, 'This range ends before it begins.'],
  [{ from: 'yesterday' }, 400, 'The parameter from is wrong'],
])('the route refuses %o', async (query, status, words) => {
  const response = await get(disturbedUpgrade(), query);
  expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(words)]);
});

test('the route writes no file that a replay would refuse', async () => {
  const world = World.healthy().put('pace', SINGLE, { intervalMs: 50 });
  world.put('node', 'large', { ...node, bootId: 'x'.repeat(LIMITS.lineLength) }, CLUSTER);
  const response = await get(world.at(1000), {});
  expect([response.status, (await response.json()).error]).toEqual([
    422,
    expect.stringContaining('has a line of more'),
  ]);
});
