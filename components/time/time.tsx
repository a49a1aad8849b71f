'use client';
import type { ReactNode } from 'react';
import { useMeta } from '../data/use-meta';
import { type Precision, relative } from './format';
import { useTime } from './use-time';

/** A time of day, with its date unless that is the day shown. */
export function Timestamp({ time, precision }: { time: string; precision?: Precision }): ReactNode {
  const format = useTime();
  const now = useMeta()?.at;
  const sameDay = now !== undefined && format.date(now) === format.date(time);
  return (
    <time dateTime={time} title={format.full(time, 'ms')} className="whitespace-nowrap">
      {sameDay ? '' : `${format.date(time)} `}
      {format.clock(time, precision)}
    </time>
  );
}

/** Counted from the moment shown, never from the browser's clock. */
export function RelativeTime({ time }: { time: string }): ReactNode {
  const format = useTime();
  const now = useMeta()?.at;
  return (
    <time dateTime={time} title={format.full(time)} className="whitespace-nowrap">
      {now === undefined ? format.date(time) : relative(time, now)}
    </time>
  );
}
