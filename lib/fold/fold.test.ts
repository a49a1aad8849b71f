import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VIEW_QUERIES, worlds } from '../testing/arbitraries';
import { BACKEND, T0, World } from '../testing/world';
import { render } from '../views';
import { foldSource } from '../views/source';
import { VIEWS } from '../wire/views';
import { Fold } from './fold';

const options = { seed: 7, numRuns: 80 };
const views = (fold, now) =>
  VIEW_QUERIES.map(([name, query]) =>
    render(
      foldSource(fold, () => now),
      name,
      query,
    ),
  );

test('views depend on the observations, not on their order or on reads between them', () => {
  const shuffled = worlds.chain((world) =>
    fc.tuple(fc.constant(world), fc.shuffledSubarray(world.observations, { minLength: world.observations.length })),
  );
  fc.assert(
    fc.property(shuffled, ([world, observations]) => {
      const fold = new Fold();
      for (const observation of observations) fold.apply([observation]).backends.get(BACKEND)?.derived();
      expect(views(fold, world.time)).toEqual(views(world.fold(), world.time));
    }),
    options,
  );
});

test('a past moment shows nothing of what came after it', () => {
  fc.assert(
    fc.property(worlds, fc.double({ min: 0, max: 1, noNaN: true }), (world, share) => {
      const at = Math.floor(T0 + share * (world.time - T0));
      const then = new Fold().apply(world.observations.filter((each) => each.at <= at));
      expect(views(world.fold(), at)).toEqual(views(then, at));
    }),
    options,
  );
});

test('every view fits its schema, and no duration is negative', () => {
  fc.assert(
    fc.property(worlds, (world) => {
      for (const [name, query] of VIEW_QUERIES) {
        const reply = VIEWS[name].reply.parse(world.view(name, query));
        expect(JSON.stringify(reply)).not.toMatch(/"(duration|down|degraded|slack)Ms":-|NaN|undefined|Infinity/);
      }
    }),
    options,
  );
});

test('forgetting frees deleted pods, and keeps the start of an outage that goes on', () => {
  const world = World.healthy().at(1000).addPod('c', {}, false).at(2000).removePod('c');
  const fold = world.at(10_000).refuses('a').refuses('b').at(20_000).refuses('a', { outcome: 'reset' }).fold();
  fold.forget(T0 + 50_000, 0);
  expect([...fold.backends.get(BACKEND).facts.tables.pod.keys()]).toEqual(['a', 'b']);
  expect(foldSource(fold, () => 0).disruptions({ from: 0, to: Infinity, now: T0 + 60_000 })).toMatchObject([
    { kind: 'outage', durationMs: 50_000, end: null },
  ]);
});
