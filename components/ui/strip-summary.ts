import type { Status } from '@/lib/model/finding';
import { duration, HOUR } from '@/lib/text';
import type { StatusSpan } from '@/lib/wire/common';
import { toMs } from '../time/format';

export const STRIP_MS = HOUR;

/** What a strip shows, in words: "Last hour: down for 150 ms, serving for 20 min, no data for 40 min". */
export function stripSummary(spans: StatusSpan[]): string {
  const totals: Record<Status, number> = { down: 0, degraded: 0, unknown: 0, serving: 0, inactive: 0 };
  for (const { status, start, end } of spans) totals[status] += toMs(end) - toMs(start);
  const observed = Object.values(totals).reduce((sum, ms) => sum + ms);
  const parts = Object.entries({ ...totals, 'no data': STRIP_MS - observed }).filter(([, ms]) => ms > 0);
  return `Last hour: ${parts.map(([name, ms]) => `${name} for ${duration(ms)}`).join(', ')}`;
}
