import { expect, test } from 'vitest';
import { SINGLE } from '../model/facts';
import { BACKEND, T0, TARGET, World } from '../testing/world';
import { MINUTE } from '../text';
import { measure } from './measure';
import { create, finish, OWNER, ready, replace, revise, rollouts, start, terminate } from './testing/acts';

const sound = () => replace(start(), 10_000, 'two');
const calls = {
  since: T0 + 10_000,
  total: 9,
  errors: 2,
  failOpens: 0,
  unavailable: 0,
  explained: false,
  failingReads: 1,
};

const table: [string, () => World, string, RegExp, [number, number]?][] = [
  ['sound', sound, 'clean', /^Clean/],
  [
    'both late',
    () => replace(start(), 10_000, 'two', { lateMs: 3000 }),
    'disturbed',
    /nothing served for 3 s/,
    [3000, 0],
  ],
  [
    'one fails briefly',
    () => sound().at(12_000).refuses('c').at(12_050).serves('c'),
    'disturbed',
    /only some/,
    [0, 50],
  ],
  [
    'Hookline is held up between two changes',
    () =>
      sound()
        .at(10_500)
        .put('pace', SINGLE, { intervalMs: 1200, missed: true })
        .at(11_700)
        .put('pace', SINGLE, { intervalMs: 50 }),
    'unknown',
    /held up for 1.2 s/,
  ],
  [
    'only the counters fail',
    () => sound().at(15_000).put('calls', TARGET, calls).at(16_000).put('calls', TARGET, null),
    'disturbed',
    /2 failed calls/,
  ],
  [
    'a pod that we could not probe',
    () => sound().at(12_000).probe('tls', 'c', { outcome: 'blind', detail: 'no way' }).at(12_300).serves('c'),
    'unknown',
    /for 300 ms.*no way/,
  ],
  [
    'a review that was slow to go out',
    () =>
      sound()
        .at(11_000)
        .probe('review', 'c', { outcome: 'stalled' }, TARGET)
        .at(11_300)
        .probe('review', 'c', { outcome: 'ok' }, TARGET),
    'unknown',
    /review has not been answered/,
  ],
  [
    'a path that was slow to be checked',
    () => sound().at(11_000).put('probe', 'path c /validate', null).at(11_300).serves('c'),
    'clean',
    /^Clean/,
  ],
  ['slow probes', () => sound().at(9000).put('pace', SINGLE, { intervalMs: 2000 }), 'unknown', /only every 2 s/],
  ['sight lost', () => sound().at(12_000).observer('stale'), 'unknown', /not observed/],
  [
    'no drain, and no sight of the Service',
    () => replace(World.healthy(), 10_000, 'two', { drainMs: 100 }),
    'unknown',
    /cannot see/,
  ],
  ['overtaken', () => replace(revise(start().at(5000), 'bad'), 10_000, 'two'), 'unknown', /took over/],
  ['stuck', () => create(revise(start().at(5000), 'two'), 'c'), 'unknown', /did not finish/],
  [
    'OnDelete, with no pod replaced',
    () =>
      start()
        .at(5000)
        .change('workload', OWNER, { template: 'two', strategy: { type: 'OnDelete' } }),
    'unknown',
    /old pods remain/,
  ],
  [
    'a stop that is probed before the deletion is seen',
    () => {
      const world = start().at(4700).refuses('a');
      create(terminate(world.at(5000), 'a'), 'c', 'one');
      return ready(world.at(7000), 'c').serves('c').removePod('a');
    },
    'disturbed',
    /One old pod stopped serving/,
    [0, 300],
  ],
];

test.each(table)('%s', (_name, build, verdict, sentence, [downMs, degradedMs] = [0, 0]) => {
  expect(rollouts(build(), 20 * MINUTE)[0]).toMatchObject({
    verdict,
    sentence: expect.stringMatching(sentence),
    downMs,
    degradedMs,
  });
});

test('a running rollout is never clean', () => {
  for (let now = 10_000; now < 18_000; now += 500) expect(rollouts(sound(), now)[0]?.verdict).toBe('unknown');
});

test.each([
  ['routing follows at once', 300, 0],
  ['routing never comes in time', 5000, 5000],
])('an install is judged from its first Ready pod: %s', (_name, routedAfterMs, downMs) => {
  const world = start().removePod('a').removePod('b').put('workload', OWNER, null);
  create(revise(world.at(1000), 'one', { desired: 1 }), 'c')
    .at(3000)
    .serves('c');
  finish(ready(world.at(4000), 'c').change('endpoint', 'c', { inRotation: false }));
  world.at(4000 + routedAfterMs).change('endpoint', 'c', { inRotation: true });
  // The pod serves for a moment before the Service's address is tried.
  world.at(4100 + routedAfterMs).probe('route', '', { outcome: 'refused', unproven: 'backend' });
  world.at(4100 + routedAfterMs + (downMs ? 50 : 500)).probe('route', '', { outcome: 'ok' });
  const episode = { kind: 'install' as const, start: T0 + 1000, owners: [OWNER], late: false };
  expect(measure(world.fold().backends.get(BACKEND), episode, T0 + 20_000)).toMatchObject({ downMs, doubt: undefined });
});
