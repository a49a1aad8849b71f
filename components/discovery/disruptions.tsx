import type { ReactNode } from 'react';
import type { DiscoveryView } from '@/lib/wire/health';
import { DISRUPTION_COLUMNS } from '../history/disruption-columns';
import { Timestamp } from '../time/time';
import { Fold } from '../ui/section';
import { type Column, Table } from '../ui/table';

type Row = DiscoveryView['aggregated'][number]['disruptions'][number];

const UNFOLDED_ROWS = 5;

const COLUMNS: Column<Row>[] = [
  ...DISRUPTION_COLUMNS,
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
