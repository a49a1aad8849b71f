import type { ReactNode } from 'react';
import type { Rollout } from '@/lib/wire/rollout';
import { RelativeTime, Timestamp } from '../time/time';
import { Link } from '../ui/link';
import { VerdictBadge } from '../ui/status';
import type { Column } from '../ui/table';
import { elapsed, harm, nameOf, progressOf, subjectOf } from './describe';

export function rolloutColumns(now: string): Column<Rollout>[] {
  const figure = (rollout: Rollout, ms: number, tone: string): ReactNode => (
    <span className={ms > 0 ? `font-semibold ${tone}` : 'text-muted'}>{harm(rollout, ms)}</span>
  );
  return [
    { header: 'Verdict', className: 'w-32', cell: (rollout) => <VerdictBadge rollout={rollout} /> },
    {
      header: 'Rollout',
      className: 'w-1/4',
      cell: (rollout) => (
        <Link to="/rollout" query={{ id: rollout.id }} className="link block font-medium">
          {nameOf(rollout)} <span className="block font-normal text-muted text-xs">{subjectOf(rollout)}</span>
        </Link>
      ),
    },
    { header: 'Outcome', cell: ({ sentence }) => sentence },
    { header: 'Down', className: 'w-24', cell: (rollout) => figure(rollout, rollout.downMs, 'text-bad') },
    { header: 'Degraded', className: 'w-24', cell: (rollout) => figure(rollout, rollout.degradedMs, 'text-warn') },
    {
      header: 'Started',
      className: 'w-44',
      cell: (rollout) => (
        <>
          <Timestamp time={rollout.start} />
          <span className="block text-muted text-xs">
            <RelativeTime time={rollout.start} />, {progressOf(rollout)} {elapsed(rollout, now)}
          </span>
        </>
      ),
    },
  ];
}
