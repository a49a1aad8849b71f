import { Hourglass, OctagonX, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { duration } from '@/lib/text';
import type { DiscoveryView } from '@/lib/wire/health';
import { Timestamp } from '../time/time';
import { Badge, type Look } from '../ui/badge';
import { Link } from '../ui/link';
import { Fold } from '../ui/section';
import { type Column, Table } from '../ui/table';

type Row = DiscoveryView['aggregated'][number]['disruptions'][number];

const UNFOLDED_ROWS = 5;

function look({ kind, stall }: Row): Look {
  if (kind === 'outage') return { tone: 'bad', icon: OctagonX, label: 'Outage' };
  return stall ? { tone: 'warn', icon: Hourglass, label: 'Blip: stall' } : { tone: 'warn', icon: Zap, label: 'Blip' };
}

const COLUMNS: Column<Row>[] = [
  { header: 'Kind', className: 'w-28', cell: (row) => <Badge {...look(row)} /> },
  {
    header: 'Began',
    className: 'w-44',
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
  {
    header: 'Changes nearby',
    cell: ({ nearby }) =>
      nearby.length === 0 ? (
        <span className="text-muted">None seen</span>
      ) : (
        <ul className="space-y-0.5 text-xs">
          {nearby.map(({ at, text }) => (
            <li key={`${at} ${text}`}>
              <span className="text-muted">
                <Timestamp time={at} precision="ms" />
              </span>{' '}
              {text}
            </li>
          ))}
        </ul>
      ),
  },
];

/** One row for each: two blips are never read as one stretch. */
export function Disruptions({ title, rows }: { title: string; rows: Row[] }): ReactNode {
  if (rows.length === 0) return null;
  const table = (label: string, some: Row[]): ReactNode => (
    <Table label={label} columns={COLUMNS} rows={some} rowKey={({ start }) => start} />
  );
  const earlier = rows.slice(UNFOLDED_ROWS);
  return (
    <div className="border-t">
      <h3 className="bg-raised px-4 py-1.5 font-medium text-xs">
        {title}: {rows.length}
      </h3>
      {table(title, rows.slice(0, UNFOLDED_ROWS))}
      {earlier.length > 0 && (
        <div className="border-t [&_summary]:px-3 [&_summary]:py-2">
          <Fold summary={`${earlier.length} earlier`}>{table(`${title}, earlier`, earlier)}</Fold>
        </div>
      )}
    </div>
  );
}
