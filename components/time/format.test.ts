import { afterEach, expect, test, vi } from 'vitest';
import { fromWallClock, relative, wallClock, zoneName } from './format';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['UTC', '2026-03-14T03:12:07Z', '2026-03-14T03:12:07', 'UTC'],
  ['Asia/Kolkata', '2026-03-14T23:12:07Z', '2026-03-15T04:42:07', 'UTC+5:30'],
  ['America/St_Johns', '2026-01-14T03:12:07Z', '2026-01-13T23:42:07', 'UTC−3:30'],
  ['Europe/Berlin', '2026-03-29T00:59:59Z', '2026-03-29T01:59:59', 'UTC+1'],
  ['Europe/Berlin', '2026-03-29T01:00:00Z', '2026-03-29T03:00:00', 'UTC+2'],
])('in %s, %s reads %s', (place, time, reading, name) => {
  vi.stubEnv('TZ', place);
  expect([wallClock(time, 'local'), zoneName(time, 'local')]).toEqual([reading, name]);
  expect(fromWallClock(reading, 'local')).toBe(Date.parse(time));
  expect([`${wallClock(time, 'utc')}Z`, zoneName(time, 'utc')]).toEqual([time, 'UTC']);
  expect(fromWallClock(time.slice(0, -1), 'utc')).toBe(Date.parse(time));
});

test.each([
  [400, 'just now'],
  [-999, 'just now'],
  [-3600, '3 s ago'],
  [-720_000, '12 min ago'],
  [41 * 86_400_000, 'in 41 days'],
])('%i ms from now is "%s"', (offset, words) => expect(relative(1e12 + offset, 1e12)).toBe(words));
