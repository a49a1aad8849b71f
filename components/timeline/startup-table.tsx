import { memo, type ReactNode } from 'react';
import { duration } from '@/lib/text';
import type { Startup } from '@/lib/wire/timeline';
import { PagedTable } from '../ui/paged-table';
import { Section } from '../ui/section';
import type { Column } from '../ui/table';
import type { Pod } from './tracks';

function quiet(text: string): ReactNode {
  return <span className="text-muted">{text}</span>;
}

function failedWhileReady(pod: Pod): boolean {
  const served = pod.does.find(({ tone }) => tone === 'serving')?.start ?? Number.POSITIVE_INFINITY;
  return pod.does.some(({ tone, start }) => tone === 'down' && start < served);
}

function gap(pod: Pod): ReactNode {
  const { gapMs, toReadyMs, toServingMs } = pod.startup;
  // A gap in which no probe failed is only the wait for the next probe.
  const alarm = failedWhileReady(pod) ? 'font-semibold text-bad' : '';
  if (gapMs === undefined) {
    if (alarm) return <span className={alarm}>Ready, and has not served</span>;
    return quiet(toServingMs !== undefined && toReadyMs === undefined ? 'Served, and not Ready' : 'Not measured');
  }
  if (gapMs > 0) return <span className={alarm}>Ready {duration(gapMs)} before it served</span>;
  return `Served ${duration(-gapMs)} before Ready`;
}

function budget({ budget: allowed, usedMs }: Startup): ReactNode {
  if (!allowed) return quiet('No startup or liveness probe');
  const { minMs, maxMs, probe } = allowed;
  const share = (ms: number): string => `${(100 * ms) / Math.max(maxMs, usedMs ?? 0, 1)}%`;
  return (
    <>
      {usedMs !== undefined && `${duration(usedMs)} of `}
      {duration(minMs) === duration(maxMs) ? duration(minMs) : `${duration(minMs)} to ${duration(maxMs)}`}{' '}
      {quiet(`(${probe} probe)`)}
      <div aria-hidden className="relative mt-1 h-1.5 max-w-64">
        <div className="absolute inset-y-0 border border-line-strong border-dashed" style={{ width: share(maxMs) }} />
        <div className="absolute inset-y-0 bg-line-strong" style={{ width: share(minMs) }} />
        <div className="absolute inset-y-0 bg-accent" style={{ width: share(usedMs ?? 0) }} />
      </div>
    </>
  );
}

const timed = (ms: number | undefined): ReactNode => (ms === undefined ? quiet('Not seen') : duration(ms));

const COLUMNS: Column<Pod>[] = [
  {
    header: 'Pod',
    cell: ({ name, group }) => (
      <>
        <span className="font-mono text-xs">{name}</span> <span className="block text-muted text-xs">{group}</span>
      </>
    ),
  },
  { header: 'To Ready', className: 'w-24', cell: ({ startup }) => timed(startup.toReadyMs) },
  { header: 'To serving', className: 'w-24', cell: ({ startup }) => timed(startup.toServingMs) },
  { header: 'Gap', cell: gap },
  { header: 'Startup budget', cell: ({ startup }) => budget(startup) },
];

/** The widest gap first, then the newest pod. */
export const StartupTable = memo(function StartupTable({ pods }: { pods: Pod[] }): ReactNode {
  const harm = (pod: Pod): number => (failedWhileReady(pod) ? (pod.startup.gapMs ?? Number.MAX_SAFE_INTEGER) : 0);
  const rows = pods
    .filter(({ startup }) => Object.values(startup).some((value) => value !== undefined))
    .reverse()
    .sort((a, b) => harm(b) - harm(a));
  if (rows.length === 0) return null;
  return (
    <Section
      title="Startup"
      note="Times count from each pod's creation, and the budget from its container's start"
      flush
    >
      <PagedTable label="Startup times" step={10} columns={COLUMNS} rows={rows} rowKey={({ key }) => key} />
    </Section>
  );
});
