import { expect, test } from 'vitest';
import { countSteps } from './count-steps';

const range = { from: 0, to: 1_000_000 };

test('the line runs to the end of what was observed, and breaks there', () => {
  const counts = [
    { start: -5000, end: 10_000, ready: 2, serving: 2 },
    { start: 10_000, end: 20_000 },
    { start: 20_000, end: 30_000, ready: 2, serving: 0 },
  ];
  expect(countSteps(counts, range).map(({ time, serving }) => [time, serving])).toEqual([
    [0, 2],
    [10_000, 2],
    [10_000, null],
    [20_000, 0],
    [30_000, 0],
  ]);
});

test('thinning a flood of changes keeps the worst of them', () => {
  const counts = Array.from({ length: 100_000 }, (_, n) => ({
    start: n * 10,
    end: n * 10 + 10,
    ready: 3,
    serving: n === 54_321 ? 0 : 2 + (n % 2),
  }));
  const steps = countSteps(counts, range);
  expect(steps.length).toBeLessThan(2100);
  expect(steps.filter(({ serving }) => serving === 0)).toHaveLength(1);
});
