import type { ReactNode } from 'react';
import { duration } from '@/lib/text';
import { type Availability, type AvailabilityView, Period } from '@/lib/wire/history';
import { useView } from '../data/use-view';
import { Link } from '../ui/link';
import { PagedTable } from '../ui/paged-table';
import { Section } from '../ui/section';
import { Empty, Loaded, Loading } from '../ui/states';
import type { Column } from '../ui/table';
import { PERIODS, percent, shortName } from './describe';

type Row = AvailabilityView['targets'][number];

function Figure({ availability, observed, downMs, degradedMs }: Availability): ReactNode {
  if (availability === null) return <span className="text-muted">{observed > 0 ? 'Inactive' : 'No data'}</span>;
  const lost = [downMs > 0 && `${duration(downMs)} down`, degradedMs > 0 && `${duration(degradedMs)} degraded`];
  return (
    <>
      <span className={`font-semibold ${downMs > 0 ? 'text-bad' : degradedMs > 0 ? 'text-warn' : ''}`}>
        {percent(availability, 3)}
      </span>{' '}
      <span className="text-muted text-xs">{lost.filter(Boolean).join(', ')}</span>
      <span className="flex items-center gap-2 text-muted text-xs">
        <span aria-hidden className="no-data h-1.5 w-16 shrink-0 overflow-hidden rounded-full border">
          <span className="block h-full bg-accent-fill" style={{ width: `${observed * 100}%` }} />
        </span>
        {percent(observed, 1)} observed
      </span>
    </>
  );
}

const COLUMNS: Column<Row>[] = [
  {
    header: 'Target',
    cell: ({ id }) => (
      <Link to="/backend" query={{ target: id }} className="link block font-medium">
        {shortName(id)} <span className="block font-normal text-muted text-xs">{id}</span>
      </Link>
    ),
  },
  ...Period.options.map(
    (period): Column<Row> => ({
      header: PERIODS[period],
      className: 'w-1/5',
      cell: (row) => <Figure {...row[period]} />,
    }),
  ),
];

export function AvailabilitySection({ search }: { search: string }): ReactNode {
  const view = useView('availability', {});
  return (
    <Section title="Availability" note="The share of observed time in which every call could pass" flush>
      <Loaded view={view} fallback={<Loading className="h-40" />}>
        {({ targets }) => {
          const rows = targets.filter(({ id, backend }) => `${backend} ${id}`.toLowerCase().includes(search));
          return rows.length > 0 ? (
            <PagedTable label="Availability" step={25} columns={COLUMNS} rows={rows} rowKey={({ id }) => id} />
          ) : (
            <Empty title={targets.length > 0 ? 'No target matches' : 'No target has been observed'} />
          );
        }}
      </Loaded>
    </Section>
  );
}
