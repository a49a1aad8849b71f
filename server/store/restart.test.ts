import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fold } from '@/lib/fold/fold';
import { VIEW_QUERIES, worlds } from '@/lib/testing/arbitraries';
import { BACKEND, T0 } from '@/lib/testing/world';
import { DAY, HOUR, MINUTE } from '@/lib/text';
import { render } from '@/lib/views';
import { NotFound } from '@/lib/views/moment';
import { foldSource } from '@/lib/views/source';
import { replayed } from '@/server/recording/testing/replayed';
import { temporaryPath } from './testing/run';
import { Run } from './testing/simulation';

const options = { seed: 4, endOnFailure: true, numRuns: Number(process.env.PROPERTY_RUNS ?? 25) };
const TIMEOUT_MS = options.numRuns * 4000;

/** A world whose probes report late, with some pauses long enough for the live fold to forget. */
function stories(pauses: number[]) {
  const each = (arbitrary) => fc.array(arbitrary, { minLength: 20, maxLength: 20 });
  return fc
    .record({
      world: worlds,
      pauses: each(fc.constantFrom(...pauses)),
      delays: each(fc.constantFrom(0, 0, 30, 1500, 12_000)),
      shares: fc.array(fc.nat(100), { minLength: 2, maxLength: 2 }),
      crashes: fc.boolean(),
      offMs: fc.constantFrom(1000, 30 * MINUTE, 3 * DAY),
    })
    .map(({ world, pauses, delays, shares, ...rest }) => {
      const times = [...new Set(world.observations.map(({ at }) => at))].sort((a, b) => a - b);
      let shift = 0;
      const moved = new Map();
      for (const [index, at] of times.entries()) {
        if (index > 0) shift += pauses[index % 20];
        moved.set(at, at + shift);
      }
      const arrivals = world.observations
        .map((observation, index) => {
          const at = moved.get(observation.at);
          return { ...observation, at, arrives: at + (observation.kind === 'probe' ? delays[index % 20] : 0) };
        })
        .sort((a, b) => a.arrives - b.arrives);
      const end = world.time + shift + 12_000;
      const moments = shares.map((share) => moved.get(times[share % times.length]) + 10 * share);
      return { arrivals, end, moments, ...rest };
    });
}

/** Every view, but for the words that say whether it is live and how far history reaches. */
function views(source, at?: number) {
  const view = (name, query) => {
    try {
      const { meta, ...reply } = render(source, name, { ...query, at });
      return { name, ...reply, meta: { ...meta, mode: undefined, history: undefined, recording: undefined } };
    } catch (error) {
      if (error instanceof NotFound) return { name, missing: error.message };
      throw error;
    }
  };
  const { rollouts } = view('rollouts', { from: 0 });
  return [
    ...VIEW_QUERIES.map(([name, query]) => view(name, query)),
    view('backend', { id: BACKEND }),
    ...rollouts.slice(0, 3).map(({ id }) => view('rollout', { id })),
  ];
}

/** Plays a story, with reads on the way, and gives what the live run showed, and a restarted one, and replays. */
function liveAndRestarted({ arrivals, end, moments, crashes, offMs }) {
  const live = new Run(temporaryPath(), T0);
  const whole = new Fold(T0);
  live.recorder.journal.subscribe((observation) => whole.apply([observation]));
  arrivals.forEach((observation, index) => {
    live.until(observation.arrives).put(observation);
    if (index % 3 === 0) live.view('wall');
  });
  live.until(end);
  const shown = [undefined, ...moments].map((at) => views(live.source, at));
  const recordings = [replayed(live.source, { from: 0 })];
  // A restart ends the observer at the last moment alive.
  live.until(end + 1000)[crashes ? 'crash' : 'stop']();
  const restarted = new Run(live.path, end + 1000 + offMs).until(end + offMs + 2 * MINUTE);
  const again = [end, ...moments].map((at) => views(restarted.source, at));
  recordings.push(replayed(restarted.source, { from: 0, to: end }));
  const replays = recordings.map((source) => [end, ...moments].map((at) => views(source, at)));
  for (const { id, verdict, end: ended } of restarted.source.rollouts({ from: 0, to: end, now: end, limit: 3 })) {
    const { rollout } = render(replayed(restarted.source, { rollout: id }), 'rollout', {
      id,
      at: ended ? undefined : end,
    });
    expect(rollout).toMatchObject({ id, verdict, end: ended });
  }
  expect(restarted.stop().recorder.problem).toBeUndefined();
  const reference = [end, ...moments].map((at) =>
    views(
      foldSource(whole, () => end),
      at,
    ),
  );
  return { shown, again, reference, replays };
}

test('within the hour in memory, live, restarted, replayed and freshly folded views are equal', {
  timeout: TIMEOUT_MS,
}, () => {
  fc.assert(
    fc.property(stories([0]), (story) => {
      const { shown, again, reference, replays } = liveAndRestarted(story);
      expect(again).toEqual(shown);
      expect(again).toEqual(reference);
      expect(replays).toEqual([shown, shown]);
    }),
    options,
  );
});

test('over days, live and restarted views are equal, and neither forgetting nor replay changes a figure', {
  timeout: TIMEOUT_MS,
}, () => {
  const figures = (all) =>
    all.flat().flatMap(({ name, disruptions, rollouts, targets }) => {
      if (name === 'rollouts')
        return rollouts.map(({ id, end, downMs, degradedMs }) => ({ id, end, downMs, degradedMs }));
      return { disruptions, availability: targets }[name] ?? [];
    });
  fc.assert(
    fc.property(stories([0, 0, 0, 0, 10 * MINUTE, 2 * HOUR]), (story) => {
      const { shown, again, reference, replays } = liveAndRestarted(story);
      expect(again).toEqual(shown);
      expect(figures(again)).toEqual(figures(reference));
      expect(replays.map(figures)).toEqual([figures(shown), figures(shown)]);
    }),
    options,
  );
});
