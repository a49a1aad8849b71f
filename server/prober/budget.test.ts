import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Budget } from './budget';

test('however many loops run at either pace, together they stay under the cap', () => {
  fc.assert(
    fc.property(fc.nat(3000), fc.nat(3000), (rest, fast) => {
      const budget = new Budget(500, { rest: 2000, fast: 50 });
      Object.assign(budget.loops, { rest, fast });
      expect((1000 * rest) / budget.intervalMs('rest') + (1000 * fast) / budget.intervalMs('fast')).toBeLessThanOrEqual(
        500,
      );
    }),
    { seed: 1 },
  );
});

test('a few fast loops keep their pace among very many at rest', () => {
  const budget = new Budget(500, { rest: 2000, fast: 50 });
  Object.assign(budget.loops, { rest: 2000, fast: 5 });
  expect(budget.intervalMs('fast')).toBe(50);
});

test('a burst past one second’s worth has to wait its turn', () => {
  const budget = new Budget(20, { rest: 10_000, fast: 200 });
  const waits = Array.from({ length: 40 }, () => budget.reserve(5000));
  expect([waits[19], waits[20], waits[39]]).toEqual([0, 50, 1000]);
});

test('a high cap still lets only fifty go at once', () => {
  const budget = new Budget(500, { rest: 2000, fast: 50 });
  const waits = Array.from({ length: 100 }, () => budget.reserve(5000));
  expect([waits[49], waits[50], waits[99]]).toEqual([0, 2, 100]);
});
