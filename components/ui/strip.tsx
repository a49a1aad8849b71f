'use client';
import type { ReactNode } from 'react';
import type { Status } from '@/lib/model/finding';
import { duration } from '@/lib/text';
import type { StatusSpan } from '@/lib/wire/common';
import { toMs } from '../time/format';
import { useTime } from '../time/use-time';
import { STATUS } from './status';
import { STRIP_MS, stripSummary } from './strip-summary';

/** The worse, the taller, and on top of its neighbours: an hour's pixel is many seconds, and a blip must show. */
const BAR: Record<Status, string> = {
  down: 'z-2 h-5 min-w-[3px] bg-bad-fill',
  degraded: 'z-1 h-3.5 min-w-[3px] bg-warn-fill',
  unknown: 'h-2 min-w-px border-unknown-fill border-y-2 bg-surface',
  serving: 'h-2 min-w-px bg-ok-fill',
  inactive: 'h-2 min-w-px bg-line-strong',
};

/** The hour up to `at`. */
export function Strip({ spans, at }: { spans: StatusSpan[]; at: string }): ReactNode {
  const format = useTime();
  const summary = stripSummary(spans);
  const share = (from: string, to: string): string => `${((toMs(to) - toMs(from)) / STRIP_MS) * 100}%`;
  return (
    <div role="img" aria-label={summary} title={summary} className="relative isolate flex h-5 items-center">
      <div className="no-data h-2 w-full" />
      {spans.map(({ start, end, status, detail }) => (
        <div
          key={`${start} ${status}`}
          data-status={status}
          title={`${STATUS[status].label} for ${duration(toMs(end) - toMs(start))} from ${format.clock(start)}${detail ? `: ${detail}` : ''}`}
          className={`absolute ${BAR[status]}`}
          style={{ right: share(end, at), width: share(start, end) }}
        />
      ))}
    </div>
  );
}

export function StripLegend(): ReactNode {
  const keys = [
    ...(['serving', 'degraded', 'down', 'unknown'] as const).map((status) => [STATUS[status].label, BAR[status]]),
    ['No data', 'no-data h-2'],
  ];
  return (
    <ul aria-label="Legend" className="isolate flex flex-wrap justify-end gap-x-4 text-muted text-xs">
      {keys.map(([label, bar]) => (
        <li key={label} className="flex items-center gap-1.5">
          <span className={`w-3 ${bar}`} />
          {label}
        </li>
      ))}
    </ul>
  );
}
