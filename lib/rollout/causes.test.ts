import { expect, test } from 'vitest';
import { trustKey } from '../model/facts';
import { certificate, container, kubeletProbe, TARGET, type World } from '../testing/world';
import { create, finish, OWNER, ready, replace, revise, rollouts, start, terminate } from './testing/acts';

const unsynced = { outcome: 'not-ready' as const, detail: 'denied with code 503' };

function syncsAt(world: World, from: number, to: number) {
  for (const name of ['c', 'd']) {
    world.at(from).probe('review', name, unsynced, TARGET).at(to).probe('review', name, { outcome: 'ok' }, TARGET);
  }
  return world;
}

/** The only pod stops at once, stays in rotation for 2 s as kube-proxy's last resort, and has a successor at 8 s. */
function lone(workload: object, template = 'one') {
  const world = start()
    .removePod('b')
    .change('workload', OWNER, { desired: 1, ...workload });
  revise(world.at(5000), template).change('pod', 'a', { terminating: true }).refuses('a');
  create(world.at(7000).removePod('a'), 'c', template);
  return finish(ready(world.at(8000), 'c').serves('c'));
}

const table: [string, () => World, string[], RegExp][] = [
  [
    'Ready before listening',
    () => replace(start(), 10_000, 'two', { lateMs: 3000 }),
    ['ready-not-serving'],
    /^Two new pods were Ready about 3 s before they listened/,
  ],
  [
    'Ready before the sync',
    () => syncsAt(replace(start(), 10_000, 'two'), 11_000, 15_000),
    ['handler-not-ready'],
    /4 s before they could handle/,
  ],
  [
    'of two waits the last leads, however short',
    () => syncsAt(replace(start(), 10_000, 'two', { lateMs: 3000 }), 14_000, 14_500),
    ['handler-not-ready', 'ready-not-serving'],
    /3.5 s before they could handle/,
  ],
  [
    'a weak probe is no longer mere advice',
    () =>
      replace(
        start().change('workload', OWNER, {
          containers: [container({ readiness: kubeletProbe({ path: '/metrics' }) })],
        }),
        10_000,
        'two',
        { lateMs: 3000 },
      ),
    ['ready-not-serving', 'shallow-readiness-probe'],
    /listened/,
  ],
  [
    'a certificate that never becomes trusted',
    () => {
      const world = replace(start(), 10_000, 'two').at(11_000).put('chain', 'other', [certificate()]);
      world.put('trust', trustKey('other', 'bundle'), {
        path: [],
        fault: { code: 'cert-untrusted', detail: 'unknown authority' },
      });
      return world
        .probe('tls', 'c', { outcome: 'ok', chain: 'other' })
        .probe('tls', 'd', { outcome: 'ok', chain: 'other' });
    },
    ['cert-untrusted'],
    /./,
  ],
  [
    'no drain',
    () =>
      replace(start(), 10_000, 'two', { drainMs: 100 })
        .at(11_100)
        .probe('route', '', { outcome: 'refused' })
        .at(11_600)
        .probe('route', '', { outcome: 'ok' }),
    ['stopped-in-rotation'],
    /^Two old pods stopped serving/,
  ],
  [
    'Recreate',
    () => lone({ strategy: { type: 'Recreate' } }, 'two'),
    ['rollout-can-empty', 'stopped-in-rotation'],
    /lets every pod stop/,
  ],
  ['the only replica is evicted', () => lone({}), ['single-replica', 'stopped-in-rotation'], /single replica/],
  [
    'Recreate, and the new pod cannot start',
    () => {
      const world = revise(start().at(5000), 'two', { strategy: { type: 'Recreate' } });
      terminate(terminate(world, 'a'), 'b').at(9000).removePod('a').removePod('b');
      return create(world, 'c').change('pod', 'c', {
        problem: { reason: 'ImagePullBackOff', message: 'no such image' },
      });
    },
    ['no-ready-endpoints', 'rollout-can-empty'],
    /no ready endpoints/,
  ],
];

test.each(table)('%s', (_name, build, codes, summary) => {
  const findings = rollouts(build())[0]?.findings.filter(({ severity }) => severity !== 'advice') ?? [];
  expect(findings.map(({ code }) => code)).toEqual(codes);
  expect(findings[0]?.summary).toMatch(summary);
});
