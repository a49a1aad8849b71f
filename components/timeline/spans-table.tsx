import type { ReactNode } from 'react';
import { capitalize } from '@/lib/text';
import { useTime } from '../time/use-time';
import { PagedTable } from '../ui/paged-table';
import { overlaps, type Range } from './range';
import { lengthOf, REPORTED, stateOf, uncertainty } from './reading';
import type { Layout } from './rows';
import { isFailure, type Segment } from './tracks';

type Entry = { key: string; of: string; at: number; what: string; reported?: boolean; segment?: Segment };

function entriesOf(layout: Layout, range: Range): Entry[] {
  return [...layout.head, ...layout.pods]
    .flatMap((row): Entry[] => [
      ...row.tracks.flatMap(({ name, segments }) =>
        segments
          .filter((segment) => overlaps(segment, range))
          .map((segment) => ({
            key: `${row.key} ${name} ${segment.start} ${segment.label}`,
            of: name ? `${row.title} ${name}` : row.title,
            at: segment.start,
            what: stateOf(segment),
            reported: segment.reported,
            segment,
          })),
      ),
      ...row.points
        .map(({ at, label, reported }, index) => ({
          key: `${row.key} ${index}`,
          of: row.title,
          at,
          what: label,
          reported,
        }))
        .filter(({ at }) => at >= range.from && at <= range.to),
    ])
    .sort((a, b) => a.at - b.at);
}

/** Everything on the chart, in order of time. */
export function SpansTable({ layout, range }: { layout: Layout; range: Range }): ReactNode {
  const format = useTime();
  const edge = (time: number, note: string | undefined): ReactNode => (
    <>
      {format.date(time) === format.date(range.to) ? '' : `${format.date(time)} `}
      {format.clock(time, 'ms')} <span className="block text-muted text-xs">{note}</span>
    </>
  );
  const startNote = ({ segment, reported }: Entry): string | undefined => {
    if (segment?.openStart) return 'or before';
    return reported ? REPORTED : uncertainty(segment?.startSlackMs);
  };
  return (
    <PagedTable
      label="Timeline as a table"
      step={200}
      rows={entriesOf(layout, range)}
      rowKey={({ key }) => key}
      columns={[
        { header: 'From', className: 'w-44', cell: (entry) => edge(entry.at, startNote(entry)) },
        { header: 'Of', className: 'w-1/4', cell: ({ of }) => of },
        {
          header: 'What',
          cell: ({ what, segment }) => (
            <>
              <span className={segment && isFailure(segment.tone) ? 'font-semibold text-bad' : ''}>{what}</span>{' '}
              <span className="block text-muted text-xs">{segment?.detail && capitalize(segment.detail)}</span>
            </>
          ),
        },
        {
          header: 'Until',
          className: 'w-36',
          cell: ({ segment }) =>
            segment && edge(segment.end, segment.openEnd ? 'or later' : uncertainty(segment.endSlackMs)),
        },
        { header: 'Length', className: 'w-32', cell: ({ segment }) => segment && lengthOf(segment) },
      ]}
    />
  );
}
