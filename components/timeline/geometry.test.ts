import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HOUR } from '@/lib/text';
import { boxesOf, CHAR_PX, captionsOf, fitText, MIN_FAILURE_PX, placeFlags } from './geometry';

const scale = { range: { from: 0, to: 6 * HOUR }, left: 100, right: 1100 };

test.each([0, 3 * HOUR, 6 * HOUR - 1])('a failure of 1 ms at %i stays visible across six hours', (start) => {
  const [box] = boxesOf([{ start, end: start + 1, tone: 'down', label: '' }], scale);
  expect(box.width).toBe(MIN_FAILURE_PX);
  expect(box.x).toBeGreaterThanOrEqual(scale.left);
  expect(box.x + box.width).toBeLessThanOrEqual(scale.right);
});

test('a flapping pod costs no more boxes than there are pixels', () => {
  const segments = Array.from({ length: 100_000 }, (_, index) => ({
    start: index * 216,
    end: (index + 1) * 216,
    tone: index % 2 ? 'down' : 'serving',
    label: '',
  }));
  expect(boxesOf(segments, scale).length).toBeLessThan(1000);
});

test('two blips that pixels can tell apart stay two', () => {
  const blip = (start) => ({ start, end: start + 150, tone: 'down', label: '' });
  expect(boxesOf([blip(HOUR), blip(HOUR + 120_000)], scale)).toHaveLength(2);
});

test('a long segment is cut to the plot at the deepest zoom', () => {
  const deep = { ...scale, range: { from: HOUR, to: HOUR + 10 } };
  expect(boxesOf([{ start: 0, end: 2 * HOUR, tone: 'serving', label: '' }], deep)).toMatchObject([
    { x: 100, width: 1000 },
  ]);
});

test.each([
  ['webhook-5d8f-x2m9d', 200, 'start', 'webhook-5d8f-x2m9d'],
  ['webhook-5d8f-x2m9d', 45, 'start', '…-x2m9d'],
  ['connection refused', 70, 'end', 'connectio…'],
  ['connection refused', 20, 'end', ''],
])('fitText(%s, %i, %s)', (text, width, cut, expected) => expect(fitText(text, width, cut)).toBe(expected));

test.each([
  [400, 'Ready but not serving: connection refused'],
  [150, 'Ready but not serving'],
  [90, 'Not serving'],
  [50, 'Fails'],
  [20, undefined],
])('a failure %i px wide never reads as Ready', (end, text) => {
  const half = { tone: 'down', label: 'Ready but not serving', detail: 'connection refused' };
  const segments = [
    { ...half, start: 0, end: 10 },
    { ...half, start: 10, end },
  ];
  const captions = captionsOf(boxesOf(segments, { range: { from: 0, to: 1000 }, left: 0, right: 1000 }));
  expect(captions.map((caption) => caption.text)).toEqual(text ? [text] : []);
});

test('labels never overlap or leave the plot', () => {
  const flags = fc.array(fc.record({ x: fc.integer({ min: 0, max: 600 }), text: fc.stringMatching(/^[a-z]{1,40}$/) }));
  fc.assert(
    fc.property(flags, (unsorted) => {
      let reached = 0;
      for (const { x, text, anchor } of placeFlags(
        unsorted.toSorted((a, b) => a.x - b.x),
        0,
        600,
      )) {
        const start = anchor === 'start' ? x : x - text.length * CHAR_PX;
        expect(start).toBeGreaterThanOrEqual(reached);
        reached = start + text.length * CHAR_PX;
      }
      expect(reached).toBeLessThanOrEqual(600);
    }),
    { seed: 1 },
  );
});
