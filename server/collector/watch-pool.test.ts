import { expect, onTestFinished, test, vi } from 'vitest';
import type { Connection } from '@/server/kube/connection';
import { SharedWatch } from './watch-pool';

test('followers that all doubt a watch reconnect it once', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const silent = { json: () => new Promise(() => {}) } as unknown as Connection;
  const shared = new SharedWatch(silent, { api: 'api/v1', resource: 'services', trim: (raw) => raw });
  const nudge = vi.spyOn(shared.watch, 'nudge');
  for (let follower = 0; follower < 50; follower++) {
    shared.recheck();
    vi.advanceTimersByTime(100);
  }
  expect(nudge).toHaveBeenCalledTimes(1);
  vi.advanceTimersByTime(5000);
  shared.recheck();
  expect(nudge).toHaveBeenCalledTimes(2);
});
