'use client';
import { History } from 'lucide-react';
import { parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { Grade, type HistoryView, PERIOD_MS, Period } from '@/lib/wire/history';
import { Verdict } from '@/lib/wire/rollout';
import { useView } from '../data/use-view';
import { bounds, Share } from '../player/share';
import { rolloutColumns } from '../rollout/columns';
import { Tab } from '../shell/tab';
import { RelativeTime, Timestamp } from '../time/time';
import { Segmented } from '../ui/button';
import { Headline } from '../ui/headline';
import { PagedTable } from '../ui/paged-table';
import { SearchBox, useSearch } from '../ui/search-box';
import { Section } from '../ui/section';
import { Loaded } from '../ui/states';
import type { Column } from '../ui/table';
import { AvailabilitySection } from './availability';
import { merge, PERIODS, type SharedDisruption, shortName, summarize } from './describe';
import { DISRUPTION_COLUMNS } from './disruption-columns';

const GRADES: Record<Grade | 'all', string> = {
  all: 'All',
  outage: 'Outages',
  blip: 'Blips',
  disturbed: 'Disturbed',
  unknown: 'Unknown',
  clean: 'Clean',
};
const PARAMETERS = {
  period: parseAsStringLiteral(Period.options).withDefault('day'),
  grade: parseAsStringLiteral([...Grade.options, 'all'] as const).withDefault('all'),
};
const ROWS = 8;
const LONGEST_SEARCH = 1024;

const COLUMNS: Column<SharedDisruption>[] = (DISRUPTION_COLUMNS as Column<SharedDisruption>[]).toSpliced(1, 0, {
  header: 'Target',
  cell: ({ target, others, backend }) => (
    <>
      <span className="font-medium">{shortName(target)}</span>
      {others.length > 0 && <span title={others.join('\n')}> and {others.length} more</span>}
      <span className="block text-muted text-xs">{backend}</span>
    </>
  ),
});

function optionsOf<Value extends string>(labels: Record<Value, string>): { value: Value; label: string }[] {
  return Object.entries<string>(labels).map(([value, label]) => ({ value: value as Value, label }));
}

function Listing<Row>({
  title,
  more,
  ...table
}: {
  title: string;
  more: boolean;
  columns: Column<Row>[];
  rows: Row[];
  rowKey(row: Row): string;
}): ReactNode {
  return (
    <Section
      title={title}
      note={more && 'Only the latest are listed. Filter, or go back in time, to see the rest.'}
      flush
    >
      {table.rows.length > 0 ? (
        <PagedTable label={title} step={ROWS} {...table} />
      ) : (
        <p className="px-4 py-3 text-muted">None was seen.</p>
      )}
    </Section>
  );
}

function Summary({ view, ...filters }: { view: HistoryView; period: Period; filtered: boolean }): ReactNode {
  const { worst, text } = summarize(view, filters);
  const since = view.meta.history?.since ?? view.meta.recording?.from;
  const tone = worst === undefined ? 'unknown' : worst === 'blip' ? 'warn' : 'bad';
  return (
    <Headline status="unknown" look={{ tone, icon: History, label: 'History' }} text={text}>
      {since && (
        <>
          History reaches back to <Timestamp time={since} /> (<RelativeTime time={since} />
          ).
        </>
      )}
    </Headline>
  );
}

export function HistoryPage(): ReactNode {
  const [{ period, grade }, setParameters] = useQueryStates(PARAMETERS);
  const search = useSearch()[0].trim().toLowerCase().slice(0, LONGEST_SEARCH);
  const view = useView('history', { period, grade: grade === 'all' ? undefined : grade, search: search || undefined });
  const isVerdict = Verdict.safeParse(grade).success;
  return (
    <>
      <Tab title="History" />
      <Loaded view={view}>
        {(history) => (
          <>
            <Summary view={history} period={period} filtered={grade !== 'all' || search !== ''} />
            <div className="flex flex-wrap items-center gap-2">
              <SearchBox label="Filter by target or backend" />
              <Segmented
                label="Kind"
                value={grade}
                options={optionsOf(GRADES)}
                onChange={(value) => setParameters({ grade: value })}
              />
              <Segmented
                label="Period"
                value={period}
                options={optionsOf(PERIODS)}
                onChange={(value) => setParameters({ period: value })}
              />
              <Share
                incident={bounds({
                  from: Date.parse(history.meta.at) - PERIOD_MS[period],
                  to: Date.parse(history.meta.at),
                })}
              />
            </div>
            {!isVerdict && (
              <Listing
                title="Disruptions"
                more={history.more.disruptions}
                columns={COLUMNS}
                rows={merge(history.disruptions)}
                rowKey={({ backend, target, start }) => `${backend} ${target} ${start}`}
              />
            )}
            {(isVerdict || grade === 'all') && (
              <Listing
                title="Rollouts"
                more={history.more.rollouts}
                columns={rolloutColumns(history.meta.at)}
                rows={history.rollouts}
                rowKey={({ id }) => id}
              />
            )}
            <AvailabilitySection search={search} />
          </>
        )}
      </Loaded>
    </>
  );
}
