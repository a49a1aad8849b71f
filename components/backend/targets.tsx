import type { ReactNode } from 'react';
import { count } from '@/lib/text';
import type { TargetReport } from '@/lib/wire/health';
import { Link } from '../ui/link';
import { Section } from '../ui/section';
import { StatusBadge } from '../ui/status';
import { type Column, Table } from '../ui/table';

const COLUMNS: Column<TargetReport>[] = [
  {
    header: 'Target',
    className: 'w-[32%]',
    cell: ({ id, backend, name, kind, configuration }) => (
      <>
        <Link to="/backend" query={{ id: backend, target: id }} className="link font-medium">
          {name}
        </Link>
        <div className="text-muted text-xs">{configuration === name ? kind : `${kind} · ${configuration}`}</div>
      </>
    ),
  },
  {
    header: 'Status',
    cell: ({ status, evidence }) => (
      <>
        <StatusBadge status={status} plain />
        <div className="text-muted text-xs">{evidence}</div>
      </>
    ),
  },
  { header: 'Path', className: 'w-[18%]', cell: ({ path }) => <code className="text-xs">{path || '/'}</code> },
  {
    header: 'On failure',
    className: 'w-32',
    cell: ({ failurePolicy, timeoutSeconds }) => (
      <>
        {failurePolicy ?? 'Fail'}
        <div className="text-muted text-xs">{timeoutSeconds} s timeout</div>
      </>
    ),
  },
];

export function Targets({ targets, chosen }: { targets: TargetReport[]; chosen?: string }): ReactNode {
  return (
    <Section title="Targets" note={`${count(targets.length, 'target')} on this backend`} flush>
      <Table
        label="Targets"
        columns={COLUMNS}
        rows={targets}
        rowKey={({ id }) => id}
        isCurrent={({ id }) => id === chosen}
      />
    </Section>
  );
}
