import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HOUR, MINUTE } from '@/lib/text';
import { log } from '@/server/log';
import { reviewsBy } from './reviews';
import { Sessions } from './sessions';

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(log, 'info').mockImplementation(() => {});
  vi.spyOn(log, 'warn').mockImplementation(() => {});
});
afterEach(() => vi.useRealTimers());

async function signedIn(token = 'opaque-token') {
  const reviews = { identify: vi.fn(async () => ({ username: 'ada' })), mayView: vi.fn(async () => true) };
  const sessions = new Sessions(reviews, HOUR);
  const ended = vi.fn();
  (await sessions.admit(token, 'here')).onEnd.add(ended);
  return { reviews, sessions, ended };
}

test('an open stream stays for days while its token is good', async () => {
  const { ended } = await signedIn();
  await vi.advanceTimersByTimeAsync(48 * HOUR);
  expect(ended).not.toHaveBeenCalled();
});

test.for([
  ['the grace', () => 'opaque-token', HOUR],
  ["the token's expiry", () => `e30.${btoa(JSON.stringify({ exp: Date.now() / 1000 + 600 }))}.x`, 10 * MINUTE],
])('with no reviews, a stay ends at %s', async ([, token, lastsMs]) => {
  const { reviews, ended } = await signedIn(token());
  reviews.identify.mockRejectedValue(new Error('away'));
  await vi.advanceTimersByTimeAsync(lastsMs - MINUTE);
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(ended).toHaveBeenCalledOnce();
});

test('a session that nobody uses stops costing reviews', async () => {
  const { reviews, sessions } = await signedIn();
  await sessions.admit('idle-token', 'here');
  await vi.advanceTimersByTimeAsync(HOUR);
  reviews.identify.mockClear();
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(new Set(reviews.identify.mock.calls.flat())).toEqual(new Set(['opaque-token']));
});

test('a burst cannot outrun the limit on failures, which passes', async () => {
  const { reviews, sessions } = await signedIn();
  reviews.identify.mockResolvedValue(undefined);
  const outcomes = await Promise.all(Array.from({ length: 100 }, (_, index) => sessions.admit(`bad${index}`, 'here')));
  expect(outcomes.filter(({ status }) => status === 401)).toHaveLength(60);
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(await sessions.admit('bad', 'here')).toMatchObject({ status: 401 });
});

test("a webhook's message that quotes the token is not logged", async () => {
  const { reviews, sessions } = await signedIn();
  reviews.identify.mockRejectedValue(new Error('denied: {"token":"another-tok'));
  expect(await sessions.admit('another-token', 'here')).toMatchObject({ status: 503 });
  expect(log.warn).toHaveBeenLastCalledWith('Nobody new can sign in. denied: {"token":"');
});

test('the anonymous user is nobody', async () => {
  const status = { authenticated: true, user: { username: 'system:anonymous', groups: ['system:unauthenticated'] } };
  expect(await reviewsBy({ json: async () => ({ status }) }).identify('x')).toBeUndefined();
});
