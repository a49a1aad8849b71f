import { CircleMinus, OctagonX } from 'lucide-react';
import type { ReactNode } from 'react';
import { capitalize, count } from '@/lib/text';
import type { BackendView, EndpointRow } from '@/lib/wire/health';
import { TimeLeft } from '../certificates/time-left';
import type { Look } from '../ui/badge';
import { PagedTable } from '../ui/paged-table';
import { Section } from '../ui/section';
import { Empty } from '../ui/states';
import { CurrentBadge, STATUS } from '../ui/status';
import type { Column } from '../ui/table';
import { ReadyAndServing } from './ready-and-serving';

const DOES: Record<EndpointRow['does'], Look> = {
  serving: STATUS.serving,
  failing: { tone: 'bad', icon: OctagonX, label: 'Ready but not serving' },
  idle: { tone: 'unknown', icon: CircleMinus, label: 'Not serving' },
  unknown: STATUS.unknown,
};

function doesLook({ does, says }: EndpointRow): Look {
  return does === 'failing' && says !== 'ready'
    ? { ...DOES.failing, label: 'In rotation but not serving' }
    : DOES[does];
}

function columns(at: string): Column<EndpointRow>[] {
  return [
    {
      header: 'Pod',
      className: 'w-[38%]',
      cell: ({ name, address, node, group }) => (
        <>
          <div className="font-medium">{name}</div>
          <div className="text-muted text-xs">
            {[group, address, node && `on ${node}`].filter((part) => part && part !== name).join(' · ')}
          </div>
        </>
      ),
    },
    {
      header: 'Kubernetes says',
      className: 'w-32',
      cell: ({ says, inRotation, restarts }) => (
        <>
          {says === 'started' ? 'Not Ready' : capitalize(says)}
          <div className="text-muted text-xs">{inRotation ? 'In rotation' : 'Out of rotation'}</div>
          {restarts > 0 && <div className="text-muted text-xs">{count(restarts, 'restart')}</div>}
        </>
      ),
    },
    {
      header: 'It does',
      cell: (row) => (
        <>
          <CurrentBadge look={doesLook(row)} plain />
          <div className="text-muted text-xs">{row.detail}</div>
        </>
      ),
    },
    { header: 'Certificate', className: 'w-32', cell: (row) => <TimeLeft expires={row.certificateExpires} at={at} /> },
  ];
}

export function Pods({ endpoints, backend, meta }: BackendView): ReactNode {
  return (
    <Section title="Pods" note={<ReadyAndServing {...backend} />} flush>
      {endpoints.length > 0 ? (
        <PagedTable step={50} label="Pods" columns={columns(meta.at)} rows={endpoints} rowKey={({ key }) => key} />
      ) : (
        <Empty title="No pods or addresses to show" />
      )}
    </Section>
  );
}
