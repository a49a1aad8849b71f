// Timers that run for minutes, on a fake clock. What the API server really does is tested in the lab.
import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { abortable } from './abort';
import { startHeartbeat } from './heartbeat';
import { watchResource } from './watch';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] }));
afterEach(() => vi.useRealTimers());

function silentWatch(path = '/api/v1/pods') {
  const streams = [];
  const phases = [];
  const connection = {
    json: async () => ({ metadata: { resourceVersion: streams.length > 0 ? '9' : '5' }, items: [] }),
    request: async (url) => streams[streams.push(Object.assign(new PassThrough(), { statusCode: 200, url })) - 1],
  };
  const watch = watchResource(connection, { path, trim: (raw) => raw, onChange: () => phases.push(watch.state.phase) });
  return { watch, streams, phases };
}

test('reconnects from the last bookmark once bookmarks stop, and stays live', async () => {
  const { watch, streams, phases } = silentWatch();
  await vi.advanceTimersByTimeAsync(1000);
  for (let minute = 0; minute < 3; minute++) {
    streams[0].write(`${JSON.stringify({ type: 'BOOKMARK', object: { metadata: { resourceVersion: '9' } } })}\n`);
    await vi.advanceTimersByTimeAsync(62_000);
  }
  expect(streams).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(streams[1].url).toContain('resourceVersion=9');
  expect(phases).toEqual(['live']);
  watch.stop();
});

test('gives up on a stream that is silent from its start', async () => {
  const { watch, streams } = silentWatch();
  await vi.advanceTimersByTimeAsync(80_000);
  expect(streams.map((stream) => stream.destroyed)).toEqual([true, false]);
  watch.stop();
});

test.each([
  ['/api/v1/pods', 9, 12],
  ['/api/v1/events', 3, 3],
])('a watch of %s that hears nothing for an hour is reopened, but seldom', async (path, least, most) => {
  const { watch, streams, phases } = silentWatch(path);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(streams.length).toBeGreaterThanOrEqual(least);
  expect(streams.length).toBeLessThanOrEqual(most);
  expect(phases).toEqual(['live']);
  watch.stop();
  await vi.advanceTimersByTimeAsync(0);
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  ['one reply that never comes', [10, 1e9, 10], [true]],
  ['replies that all take 5 s', [5000], [true]],
  ['silence', [10, 1e9], [true, false]],
  ['a spell of silence', [10, 1e9, 1e9, 10], [true, false, true]],
])('the heartbeat, given %s', async (_, delays, expected) => {
  const json = (_path, { signal }) => {
    const delay = delays.length > 1 ? delays.shift() : delays[0];
    return abortable(new Promise((resolve) => setTimeout(resolve, delay, { gitVersion: 'v1' })), signal);
  };
  const states = [];
  const heartbeat = startHeartbeat({ json, reset() {} }, ({ reachable }) => states.push(reachable));
  await vi.advanceTimersByTimeAsync(60_000);
  heartbeat.stop();
  expect(states).toEqual(expected);
});
