import { duration, iso, MINUTE, SECOND } from '@/lib/text';
import type { Preferences } from '../shell/preferences';

export type Zone = Preferences['zone'];
/** ISO 8601, or milliseconds since the epoch. */
export type Instant = string | number;
export type Precision = 'minute' | 'second' | 'ms';

const LENGTH: Record<Precision, number> = { minute: 16, second: 19, ms: 23 };

export function toMs(time: Instant): number {
  return new Date(time).getTime();
}

/** "2026-03-14T03:12:07", as a wall clock in the zone reads: also the value of a datetime-local input. */
export function wallClock(time: Instant, zone: Zone, precision: Precision = 'second'): string {
  const offset = zone === 'utc' ? 0 : new Date(time).getTimezoneOffset() * MINUTE;
  return iso(toMs(time) - offset).slice(0, LENGTH[precision]);
}

export function fromWallClock(text: string, zone: Zone): number {
  return toMs(zone === 'utc' ? `${text}Z` : text);
}

/** "UTC", "UTC+5:30". */
export function zoneName(time: Instant, zone: Zone): string {
  const east = zone === 'utc' ? 0 : -new Date(time).getTimezoneOffset();
  if (east === 0) return 'UTC';
  const minutes = Math.abs(east) % 60;
  return `UTC${east > 0 ? '+' : '−'}${Math.floor(Math.abs(east) / 60)}${minutes > 0 ? `:${minutes}` : ''}`;
}

/** "12 min ago", "in 41 days". */
export function relative(time: Instant, now: Instant): string {
  const ahead = Math.trunc((toMs(time) - toMs(now)) / SECOND) * SECOND;
  if (ahead === 0) return 'just now';
  return ahead > 0 ? `in ${duration(ahead)}` : `${duration(-ahead)} ago`;
}
