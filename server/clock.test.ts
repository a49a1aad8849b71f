import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { T0 } from '@/lib/testing/world';
import { HOUR } from '@/lib/text';
import { Clock } from './clock';

beforeEach(() => void vi.useFakeTimers({ now: T0 }));
afterEach(() => void vi.useRealTimers());

function watched(notBefore?: number) {
  const clock = new Clock(notBefore);
  const gaps = [];
  clock.onGap = (from, to) => gaps.push([from, to]);
  return { clock, gaps };
}

test('a step forward is a gap', () => {
  const { clock, gaps } = watched();
  vi.setSystemTime(T0 + HOUR);
  expect([clock.now(), gaps]).toEqual([T0 + HOUR, [[T0, T0 + HOUR]]]);
});

test.each([
  ['a step back', 0, () => vi.setSystemTime(T0 - 1000)],
  ['a history that ends ahead', T0 + 1000, () => {}],
])('after %s it runs a little slow until the two meet', (_, notBefore, step) => {
  const { clock, gaps } = watched(notBefore);
  const before = clock.now();
  step();
  vi.advanceTimersByTime(10_000);
  expect(clock.now() - before).toBe(9500);
  vi.advanceTimersByTime(11_000);
  expect([clock.now(), gaps]).toEqual([Date.now(), []]);
});

test.each([
  [290, 0, []],
  [400, 150, []],
  [1500, 1250, [[T0, T0 + 1500]]],
])('%i ms between two ticks are %i ms of lag', (elapsedMs, lagMs, expected) => {
  const { clock, gaps } = watched();
  const pauses = [];
  clock.onPause = (from, to) => pauses.push([from, to]);
  clock.stop();
  vi.advanceTimersByTime(elapsedMs);
  clock.now();
  expect([clock.lagMs, pauses, gaps]).toEqual([lagMs, expected, []]);
});
