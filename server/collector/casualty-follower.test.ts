import { expect, test } from 'vitest';
import { MINUTE } from '@/lib/text';
import { casualtyOf } from '@/server/objects/casualties';
import { recentCasualties } from './casualty-follower';

const event = (message, minute = 0, name = 'web') => ({
  message,
  metadata: {},
  lastTimestamp: new Date(minute * MINUTE).toISOString(),
  involvedObject: { kind: 'Job', namespace: 'shop', name },
});

test("of an event's message, only the webhook's name is kept", () => {
  expect(casualtyOf(event('Error creating: admission webhook "a.b.c" denied the request: TOKEN=hunter2'))).toEqual({
    namespace: 'shop',
    kind: 'Job',
    name: 'web',
    webhook: 'a.b.c',
    denied: true,
    reportedAt: 0,
  });
  expect(casualtyOf(event('Error creating: pods "web" is forbidden: exceeded quota'))).toBeUndefined();
});

test('a workload counts once, by its latest report, until that is old', () => {
  const reports = [
    event('failed calling webhook "first"', 20),
    event('failed calling webhook "second"', 25),
    event('failed calling webhook "first"', 5, 'old'),
  ];
  expect([...recentCasualties(reports.map(casualtyOf), 30 * MINUTE)]).toMatchObject([
    ['shop/Job/web', { webhook: 'second' }],
  ]);
});
