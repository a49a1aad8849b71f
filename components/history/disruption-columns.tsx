import { Hourglass, OctagonX, Zap } from 'lucide-react';
import { duration } from '@/lib/text';
import type { Disruption } from '@/lib/wire/rollout';
import { Timestamp } from '../time/time';
import { Badge, type Look } from '../ui/badge';
import { Link } from '../ui/link';
import type { Column } from '../ui/table';

function look({ kind, stall }: Disruption): Look {
  if (kind === 'outage') return { tone: 'bad', icon: OctagonX, label: 'Outage' };
  return stall ? { tone: 'warn', icon: Hourglass, label: 'Blip: stall' } : { tone: 'warn', icon: Zap, label: 'Blip' };
}

export const DISRUPTION_COLUMNS: Column<Disruption>[] = [
  { header: 'Kind', className: 'w-28', cell: (row) => <Badge {...look(row)} /> },
  {
    header: 'Began',
    className: 'w-52',
    cell: ({ backend, target, start }) => (
      <Link to="/backend" query={{ id: backend, target, at: start }} title="See the backend as it was then">
        <Timestamp time={start} precision="ms" />
      </Link>
    ),
  },
  {
    header: 'Length',
    className: 'w-32',
    cell: ({ durationMs, slackMs, end }) => (
      <>
        <span className="font-medium">{duration(durationMs)}</span>
        {end === null && ' so far'}
        {slackMs > 0 && <div className="text-muted text-xs">to within {duration(slackMs)}</div>}
      </>
    ),
  },
  { header: 'Error', cell: ({ detail }) => detail },
];
