import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '@/lib/text';
import { confine, frame, MAX_SPAN, MIN_SPAN, reveal, spanOf, surroundings, ticks, zoom } from './range';
import { T0 } from './testing/timelines';

const ranges = fc
  .tuple(fc.integer({ min: 0, max: MAX_SPAN }), fc.double({ min: 1, max: Math.log10(MAX_SPAN), noNaN: true }))
  .map(([offset, digits]) => ({ from: T0 + offset, to: T0 + offset + Math.floor(10 ** digits) }));
const holds = (...args) => fc.assert(fc.property(...args), { seed: 1 });

test('zooming leaves the anchor in its place and the span within its limits', () => {
  holds(ranges, fc.integer({ min: 0, max: 100 }), fc.constantFrom(1e-9, 0.5, 2, 1e9), (range, percent, factor) => {
    const anchor = range.from + (spanOf(range) * percent) / 100;
    const zoomed = zoom(range, factor, anchor);
    expect((anchor - zoomed.from) / spanOf(zoomed)).toBeCloseTo(percent / 100, 3);
    expect(spanOf(zoomed)).toBeGreaterThan(MIN_SPAN - 0.01);
    expect(spanOf(zoomed)).toBeLessThan(MAX_SPAN + 0.01);
  });
});

test('ticks are few, in range, and round on the clock that is shown', () => {
  holds(ranges, fc.constantFrom(0, 5.75 * HOUR, -8 * HOUR), (range, offset) => {
    const { step, times } = ticks(range, 8, offset);
    expect(times.length).toBeGreaterThanOrEqual(2);
    expect(times.length).toBeLessThanOrEqual(8);
    for (const time of times) {
      expect(time >= range.from && time <= range.to).toBe(true);
      expect((time + offset) % step).toBe(0);
    }
  });
});

test('what is fetched covers a screen on each side', () => {
  holds(ranges, (range) => {
    const { from, to } = surroundings(range);
    expect(from).toBeLessThanOrEqual(range.from - spanOf(range));
    expect(to).toBeGreaterThanOrEqual(range.to + spanOf(range));
  });
});

test('a running episode is always in its frame, which seldom changes', () => {
  const frames = new Set();
  for (let now = T0; now < T0 + 10 * MINUTE; now += 250) {
    const { from, to } = frame(T0, undefined, now);
    expect(from < T0 && to > now).toBe(true);
    frames.add(to);
  }
  expect(frames.size).toBeLessThan(12);
});

test.each([
  ['the past stays', { from: 0, to: 1000 }, { from: 0, to: 1000 }],
  ['the future is pulled back', { from: 9000, to: 10_000 }, { from: 4900, to: 5900 }],
  ['a reversed range gets the least span', { from: 100, to: 0 }, { from: 100, to: 110 }],
])('confine: %s', (_, range, expected) => expect(confine(range, 5000)).toEqual(expected));

test('reveal centres only what is out of sight', () => {
  expect(reveal({ from: 0, to: 100 }, 90)).toEqual({ from: 0, to: 100 });
  expect(reveal({ from: 0, to: 100 }, 500)).toEqual({ from: 450, to: 550 });
});
