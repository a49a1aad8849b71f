import { expect, test } from 'vitest';
import { lengthOf, nextChange, segmentAt } from './reading';
import { COMPACT, inSight, layOut, layOutWithin, ROOMY, rowAt } from './rows';
import { lane, span, T0, timeline } from './testing/timelines';
import { tracksOf } from './tracks';

const NOW = T0 + 60_000;
const brief = (segments) => segments.map(({ start, end, label }) => [start - T0, end - T0, label]);
const crowd = tracksOf(
  timeline({ lanes: Array.from({ length: 200 }, (_, n) => lane(`pod-${n}`, { born: n, late: n === 7 ? 900 : 0 })) }),
  NOW,
);

test('time that no span covers is not observed, and the future is nothing at all', () => {
  const availability = [span(10_000, 20_000, { status: 'serving' }), span(30_000, 40_000, { status: 'serving' })];
  expect(brief(tracksOf(timeline({ availability }), T0 + 50_000).availability)).toEqual([
    [0, 10_000, 'Not observed'],
    [10_000, 20_000, 'Serving'],
    [20_000, 30_000, 'Not observed'],
    [30_000, 40_000, 'Serving'],
    [40_000, 50_000, 'Not observed'],
  ]);
});

test('a failure is called Ready only while the pod claims to be', () => {
  const stopped = {
    ...lane('old'),
    says: [
      span(0, 5000, { says: 'ready', inRotation: true }),
      span(5000, 6000, { says: 'terminating', inRotation: true }),
    ],
    does: [
      span(1000, 2000, { does: 'failing' }),
      span(2000, 5000, { does: 'serving' }),
      span(5000, 6000, { does: 'failing' }),
    ],
  };
  expect(tracksOf(timeline({ lanes: [stopped] }), NOW).pods[0].does.map(({ label }) => label)).toEqual([
    'Not observed',
    'Ready but not serving',
    'Serving',
    'In rotation but not serving',
  ]);
});

test("a segment's end is as uncertain as the next one's start, and one cut by the range has no exact length", () => {
  const [, failing, serving] = tracksOf(timeline({ lanes: [lane('new', { late: 4321 })] }), NOW).pods[0].does;
  expect(failing.endSlackMs).toBe(50);
  expect(lengthOf(failing)).toBe('4.321 s');
  expect(lengthOf(serving)).toBe('at least 54.679 s');
});

test('pointing near a failure too thin to hit finds it, and the keyboard finds what is exactly there', () => {
  const { does } = tracksOf(timeline({ lanes: [lane('new', { late: 5 })] }), NOW).pods[0];
  expect(segmentAt(does, T0 + 1150, 200).tone).toBe('down');
  expect(segmentAt(does, T0 + 1300, 200).tone).toBe('serving');
  expect(segmentAt(does, T0 + 1005, 0).tone).toBe('serving');
  expect(segmentAt(does, T0, 200)).toBeUndefined();
});

test('where thin failures cover each other, the pointer reads the one on top', () => {
  const availability = [span(1000, 1200, { status: 'degraded' }), span(1200, 1300, { status: 'down' })];
  expect(segmentAt(tracksOf(timeline({ availability }), NOW).availability, T0 + 1100, 5000).tone).toBe('down');
});

test('the keyboard steps through every change of a pod, and stops at the ends', () => {
  const tracks = tracksOf(timeline({ lanes: [lane('new', { born: 2000, late: 4000 })] }), NOW);
  const [row] = layOut(tracks, tracks.pods, ROOMY).pods;
  const steps = [];
  for (let time = nextChange(row, T0, 1); time; time = nextChange(row, time, 1)) steps.push(time - T0);
  expect(steps).toEqual([2000, 2500, 3000, 7000]);
  expect(nextChange(row, T0 + 7000, -1)).toBe(T0 + 3000);
});

test('of 200 pods only a screenful is drawn, and the head does not scroll', () => {
  const layout = layOut(crowd, crowd.pods, COMPACT);
  const scroll = layout.pods[100].top - layout.headHeight;
  const shown = inSight(layout.pods, layout, scroll, layout.headHeight + 10 * COMPACT.height);
  expect([shown[0].title, shown.length]).toEqual(['pod-100', 10]);
  expect(rowAt(layout, layout.headHeight + 1, scroll).title).toBe('pod-100');
  expect(rowAt(layout, layout.headHeight - 1, scroll).kind).toBe('counts');
});

test('a screen that cannot scroll keeps the pod that failed', () => {
  const layout = layOutWithin(crowd, crowd.pods, 300);
  expect(layout.height).toBeLessThanOrEqual(300);
  expect(layout.pods.map(({ title }) => title)).toEqual(['pod-7', 'pod-197', 'pod-198', 'pod-199']);
});
