import { expect, test } from 'vitest';
import { harm, summarize } from './describe';

const ended = (verdict) => ({ name: 'policy', verdict, end: '2026-03-01T12:00:00.000Z' });
const running = (verdict) => ({ name: 'mesh', verdict, end: null });

test.each([
  [[], 'unknown', 'No rollout was seen in a day.'],
  [[ended('clean')], 'clean', '1 rollout in a day: 1 clean.'],
  [[ended('clean'), ended('unknown')], 'unknown', '2 rollouts in a day: 1 unknown, 1 clean.'],
  [[running('unknown'), ended('clean')], 'unknown', '2 rollouts in a day: 1 still running, 1 clean.'],
  [[running('disturbed'), ended('disturbed')], 'disturbed', '2 rollouts in a day: 2 disturbed (mesh and policy).'],
])('the list is clean only if every rollout is: %#', (rollouts, verdict, text) => {
  expect(summarize(rollouts, 'a day')).toEqual({ verdict, text });
});

test.each([
  [ended('clean'), 0, 'None'],
  [ended('unknown'), 0, 'None seen'],
  [running('disturbed'), 0, 'None seen'],
  [ended('disturbed'), 3600, '3.6 s'],
])('no harm is claimed only of a rollout that has its verdict: %#', (rollout, ms, text) => {
  expect(harm(rollout, ms)).toBe(text);
});
