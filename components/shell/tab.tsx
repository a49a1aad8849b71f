'use client';
import type { ReactNode } from 'react';
import { useFreshness, useMeta, useStale } from '../data/use-meta';
import { STATUS } from '../ui/status';

/** The tab's title and icon, which tell the cluster's status. Every page renders one. */
export function Tab({ title }: { title: string }): ReactNode {
  const meta = useMeta();
  const stale = useStale();
  const status = useFreshness() === 'live' && meta ? meta.overall : 'unknown';
  // Without the cluster's name, "Down" would read as the status of the backend that the page shows.
  const state = `${stale ? 'Stale' : STATUS[status].label}${meta ? ` in ${meta.cluster}` : ''}`;
  const moment = meta && meta.mode !== 'live' ? ` (${meta.mode})` : '';
  return (
    <>
      <title>{meta || stale ? `${state}${moment} · ${title} · Hookline` : `${title} · Hookline`}</title>
      <link rel="icon" type="image/svg+xml" href={`/icons/${status === 'inactive' ? 'unknown' : status}.svg`} />
    </>
  );
}
