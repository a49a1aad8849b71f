'use client';
import type { ReactNode } from 'react';
import { duration } from '@/lib/text';
import { toMs } from '../time/format';
import { useTime } from '../time/use-time';

/** A certificate's time left at the moment `at`. */
export function TimeLeft({ expires, at }: { expires?: string; at: string }): ReactNode {
  const format = useTime();
  if (expires === undefined) return <span className="text-muted">Not seen</span>;
  const left = toMs(expires) - toMs(at);
  return (
    <time
      dateTime={expires}
      title={format.full(expires)}
      className={`whitespace-nowrap ${left < 0 ? 'font-medium text-bad' : ''}`}
    >
      {left < 0 ? 'Expired' : `${duration(left)} left`}
    </time>
  );
}
