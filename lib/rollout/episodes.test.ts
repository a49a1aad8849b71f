import { expect, test } from 'vitest';
import { Fold } from '../fold/fold';
import { BACKEND, T0, TARGET, target, World } from '../testing/world';
import { MINUTE } from '../text';
import { episodesOf } from './episodes';
import { create, finish, OWNER, ready, replace, revise, start, terminate } from './testing/acts';

const BACK = { old: ['c', 'd'], fresh: ['e', 'f'] };

const table: [string, (world: World) => unknown, string[]][] = [
  ['nothing changes', () => {}, []],
  ['an upgrade ends 2 s after its last pod', (w) => replace(w, 10_000, 'two'), ['upgrade 10000-18000']],
  [
    'a restart',
    (w) => replace(w.at(10_000).change('workload', OWNER, { restartedAt: 'now' }), 10_000, 'two'),
    ['restart 10000-18000'],
  ],
  [
    'a rollback',
    (w) => replace(replace(w, 10_000, 'two'), 30_000, 'one', BACK),
    ['upgrade 10000-18000', 'rollback 30000-38000'],
  ],
  [
    'one overtakes another',
    (w) => replace(revise(w.at(5000), 'bad'), 10_000, 'two'),
    ['upgrade 5000-10000 overtaken', 'upgrade 10000-18000'],
  ],
  [
    'an eviction is churn',
    (w) => {
      create(terminate(w.at(5000), 'a'), 'c', 'one');
      ready(w.at(7000), 'c').serves('c').removePod('a');
    },
    ['churn 5000-9000'],
  ],
  [
    'a pod that is seen just before its revision belongs to it',
    (w) => replace(create(w.at(9900), 'c'), 10_000, 'two'),
    ['upgrade 9900-18000'],
  ],
  [
    'a new bundle',
    (w) => w.at(5000).put('target', TARGET, target({ bundle: { id: 'new', state: 'skipped', certificates: [] } })),
    ['certificate 5000-7000'],
  ],
  ['sight is lost', (w) => revise(w.at(5000), 'two').at(6000).observer('stale'), ['upgrade 5000-6000 unobserved']],
  [
    'a crash loop is no progress',
    (w) =>
      create(revise(w.at(5000), 'two'), 'c')
        .at(9 * MINUTE)
        .change('pod', 'c', { restarts: 7 }),
    [`upgrade 5000-${5000 + 10 * MINUTE} stuck`],
  ],
  [
    'a slow one runs for as long as pods come',
    (w) => create(create(revise(w.at(5000), 'two').at(9 * MINUTE), 'c').at(18 * MINUTE), 'd'),
    ['upgrade 5000-running'],
  ],
  [
    'a stuck one that moves again is followed',
    (w) => {
      create(revise(w.at(0.5 * MINUTE), 'two'), 'c');
      ready(w.at(15 * MINUTE), 'c')
        .serves('c')
        .removePod('a');
      finish(w.at(16 * MINUTE));
    },
    ['upgrade 30000-630000 stuck', 'churn 900000-962000'],
  ],
];

test.each(table)('%s', (_name, act, expected) => {
  const world = start();
  act(world);
  const episodes = episodesOf(world.fold().backends.get(BACKEND), T0 + 20 * MINUTE);
  expect(
    episodes.map(
      ({ kind, start, end, cut }) => `${kind} ${start - T0}-${end ? end - T0 : 'running'}${cut ? ` ${cut}` : ''}`,
    ),
  ).toEqual(expected);
});

test.each([
  ['in the second in which Hookline started', 0, ['install 400']],
  ['later', 3000, ['install 3000']],
  ['before that second', -1000, []],
])('a workload that is found whole, and was created %s', (_name, createdMs, expected) => {
  const installed = World.healthy().change('workload', OWNER, { createdAt: T0 + createdMs });
  const observations = installed.observations.map((each) => ({
    ...each,
    at: T0 + (each.kind === 'observer' ? 400 : 8000),
  }));
  const history = new Fold(T0 + 200).apply(observations).backends.get(BACKEND);
  expect(episodesOf(history, T0 + MINUTE).map(({ kind, start }) => `${kind} ${start - T0}`)).toEqual(expected);
});
