import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { joinStretches, Series } from '@/lib/fold/series';
import { Budget } from './budget';
import { Loop } from './loop';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** `server` maps an attempt's start to its outcome and the time at which it ends. */
async function probe(server, forMs, changes = {}) {
  const series = new Series();
  let [inFlight, mostInFlight] = [0, 0];
  const loop = new Loop({
    clock: { now: () => Date.now(), lagMs: 0 },
    budget: new Budget(500, { rest: 50, fast: 50 }),
    attempt: async () => {
      const [outcome, endsAt] = server(Date.now());
      mostInFlight = Math.max(mostInFlight, ++inFlight);
      await new Promise((resolve) => setTimeout(resolve, endsAt - Date.now()));
      inFlight--;
      return { outcome };
    },
    intervalMs: () => 50,
    record: (at, { outcome }) => series.set(at, outcome),
    overlaps: true,
    timeoutMs: 5000,
    stallMs: 1000,
    maxInFlight: 20,
    ...changes,
  });
  loop.poke(0);
  await vi.advanceTimersByTimeAsync(forMs);
  const stretches = joinStretches(series.between(0, forMs), (a, b) => a === b);
  return { story: stretches.map(({ start, value }) => `${start} ${value}`), mostInFlight, loop };
}

const during = (from, to, answer) => (now) => (now >= from && now < to ? answer(now) : ['ok', now + 2]);

test('a refusal runs from the first attempt that failed to the first that passed', async () => {
  const { story } = await probe(
    during(1000, 1150, (now) => ['refused', now + 1]),
    2000,
  );
  expect(story).toEqual(['0 ok', '1000 refused', '1150 ok']);
});

test('a hang is dated from its start, and does not hide the recovery behind it', async () => {
  const { story } = await probe(
    during(1000, 1300, (now) => ['timeout', now + 5000]),
    8000,
  );
  expect(story).toEqual(['0 ok', '1000 timeout', '1300 ok']);
});

test('while it hangs it shows as stalled, and once it has timed out it stays failed', async () => {
  const hang = during(1000, Infinity, (now) => ['timeout', now + 5000]);
  expect((await probe(hang, 2100)).story).toEqual(['0 ok', '1000 stalled']);
  vi.clearAllTimers().setSystemTime(0);
  const { story, mostInFlight } = await probe(hang, 30_000);
  expect(story).toEqual(['0 ok', '1000 timeout']);
  expect(mostInFlight).toBeLessThanOrEqual(20);
});

test('a slow handshake that succeeds leaves no mark', async () => {
  expect(
    (
      await probe(
        during(1000, 2500, () => ['ok', 2500]),
        4000,
      )
    ).story,
  ).toEqual(['0 ok']);
});

test('a frozen API is one stall that lasts until it thaws', async () => {
  const { story } = await probe(
    during(1000, 2500, () => ['ok', 2500]),
    4000,
    { keepsStalls: true },
  );
  expect(story).toEqual(['0 ok', '1000 stalled', '2500 ok']);
});

test('answers that each take 1.5 s, for 1.5 s, are one stall, whose end the cap on attempts blurs', async () => {
  const { story } = await probe(
    during(1000, 2500, (now) => ['ok', now + 1500]),
    6000,
    { keepsStalls: true },
  );
  expect(story.slice(0, 2)).toEqual(['0 ok', '1000 stalled']);
  expect(Math.abs(Number.parseInt(story[2], 10) - 2500)).toBeLessThanOrEqual(250);
});

test('a timeout during which our own timers ran late is ours, not the pod’s', async () => {
  const clock = {
    now: () => Date.now(),
    get lagMs() {
      return Math.min(4000, Date.now());
    },
  };
  expect(
    (
      await probe(
        during(0, 1, () => ['timeout', 5000]),
        6000,
        { clock },
      )
    ).story,
  ).toEqual(['0 blind', '50 ok']);
});

test.each([
  ['ok', 20, false],
  ['refused', 20, false],
  ['timeout', 20, true],
  ['blind', 20, true],
  ['timeout', 70, false],
])('having met %s for %i ms, whether it needs a second try is %s', async (outcome, forMs, expected) => {
  const { loop } = await probe((now) => [outcome, now + 1], forMs);
  expect(loop.needsSecondTry).toBe(expected);
});

test('in a crowd it sends one attempt at a time, and the edge says how uncertain it is', async () => {
  const budget = Object.assign(new Budget(500, { rest: 50, fast: 50 }), { inFlight: 200 });
  const hang = during(1000, 1300, (now) => ['timeout', now + 5000]);
  const slacks = new Map();
  const { mostInFlight } = await probe(hang, 8000, { budget, record: (at, { slackMs }) => slacks.set(at, slackMs) });
  expect(mostInFlight).toBe(1);
  expect(Math.max(...[...slacks.values()].filter(Boolean))).toBeGreaterThanOrEqual(5000);
});

test.each([700, 1000, 2000])('a loop of %i ms falls into step with others, and keeps its rate', async (intervalMs) => {
  const starts = [];
  vi.setSystemTime(37);
  await probe((now) => starts.push(now) && ['ok', now + 2], 100 * intervalMs, { intervalMs: () => intervalMs });
  expect(Math.abs(starts.length - 100)).toBeLessThanOrEqual(1);
  expect(new Set(starts.slice(1).map((start) => Math.round((start % intervalMs) / 5))).size).toBeLessThanOrEqual(2);
  expect(starts[1] % intervalMs).not.toBe(37);
});
