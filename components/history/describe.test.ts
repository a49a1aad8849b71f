import { expect, test } from 'vitest';
import { percent, summarize } from './describe';

test.each([
  [1, 3, '100%'],
  [1 - 1e-12, 3, '99.999%'],
  [0.29, 0, '29%'],
  [0.9995, 3, '99.95%'],
  [0.0004, 1, '<0.1%'],
  [0, 1, '0%'],
])('%d to %d decimals reads %s', (share, decimals, text) => expect(percent(share, decimals)).toBe(text));

const outage = (target, changes = {}) => ({
  target,
  backend: 'b',
  start: '1',
  end: '2',
  kind: 'outage',
  durationMs: 12_000,
  ...changes,
});
const none = { disruptions: [], rollouts: [], more: { disruptions: false, rollouts: false } };

test.each([
  [{}, false, 'No disruption and no rollout was seen in the last 7 days.'],
  [{}, true, 'Nothing in the last 7 days matches.'],
  [
    {
      disruptions: [outage('validating/c/one'), outage('validating/c/two'), outage('x', { start: '0', kind: 'blip' })],
    },
    false,
    '1 outage and 1 blip in the last 7 days. Longest outage: one, 12 s.',
  ],
  [
    { rollouts: [{ verdict: 'clean' }, { verdict: 'disturbed' }], more: { rollouts: true } },
    true,
    'At least 2 rollouts (1 disturbed) in the last 7 days, as filtered.',
  ],
])('summary %#', (view, filtered, text) => {
  expect(summarize({ ...none, ...view }, { period: 'week', filtered }).text).toBe(text);
});
