'use client';
import { Rocket } from 'lucide-react';
import { parseAsNumberLiteral, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { DAY, HOUR, iso } from '@/lib/text';
import { useMeta } from '../data/use-meta';
import { useView } from '../data/use-view';
import { Tab } from '../shell/tab';
import { Segmented } from '../ui/button';
import { PagedTable } from '../ui/paged-table';
import { Section } from '../ui/section';
import { Empty, Loaded } from '../ui/states';
import { VERDICT } from '../ui/status';
import { rolloutColumns } from './columns';
import { summarize } from './describe';
import { VerdictHeadline } from './verdict-headline';

const PERIODS = { 1: '24 hours', 7: '7 days' };
const DAYS = [1, 7] as const;
const FILTERS = ['all', 'disturbed', 'unknown', 'clean'] as const;
const PARAMETERS = {
  days: parseAsNumberLiteral(DAYS).withDefault(1),
  verdict: parseAsStringLiteral(FILTERS).withDefault('all'),
};

export function RolloutsPage(): ReactNode {
  const [{ days, verdict }, setParameters] = useQueryStates(PARAMETERS);
  const now = useMeta()?.at;
  // Whole hours, so that the request does not change with every tick of the clock.
  const from = days > 1 && now ? iso(Math.floor(Date.parse(now) / HOUR) * HOUR - days * DAY) : undefined;
  const view = useView('rollouts', { from });
  return (
    <>
      <Tab title="Rollouts" />
      <Loaded view={view}>
        {({ rollouts, meta }) => {
          const rows = rollouts.filter((rollout) => verdict === 'all' || rollout.verdict === verdict);
          return (
            <>
              <VerdictHeadline {...summarize(rollouts, `the last ${PERIODS[days]}`)} />
              <Section
                title="Rollouts"
                flush
                actions={
                  <>
                    <Segmented
                      label="Verdict"
                      value={verdict}
                      options={FILTERS.map((value) => ({
                        value,
                        label: value === 'all' ? 'All' : VERDICT[value].label,
                      }))}
                      onChange={(value) => setParameters({ verdict: value })}
                    />
                    <Segmented
                      label="Period"
                      value={days}
                      options={DAYS.map((value) => ({ value, label: PERIODS[value] }))}
                      onChange={(value) => setParameters({ days: value })}
                    />
                  </>
                }
              >
                {rows.length > 0 ? (
                  <PagedTable
                    label="Rollouts"
                    step={100}
                    columns={rolloutColumns(meta.at)}
                    rows={rows}
                    rowKey={({ id }) => id}
                  />
                ) : (
                  <Empty icon={Rocket} title={rollouts.length > 0 ? `None is ${verdict}` : 'Nothing to show yet'}>
                    A rollout appears here by itself when a webhook's pods or certificate are replaced.
                  </Empty>
                )}
              </Section>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
