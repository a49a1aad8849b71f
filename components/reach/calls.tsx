import type { ReactNode } from 'react';
import { list } from '@/lib/text';
import type { RequestCall } from '@/lib/wire/reach';
import { Link } from '../ui/link';
import { StatusBadge } from '../ui/status';
import { type Column, Table } from '../ui/table';

function matchOf({ verdict, reasons, reinvoked }: RequestCall): string {
  if (verdict === 'no') return `Left out by ${list(reasons)}`;
  const again = reinvoked ? '. Called again if a later one changes the object' : '';
  return (verdict === 'yes' ? 'Matches' : `May match: it depends on ${list(reasons)}`) + again;
}

const COLUMNS: Column<RequestCall>[] = [
  {
    header: 'Webhook',
    className: 'w-[34%]',
    cell: ({ id, backend, name, kind, configuration }) => (
      <>
        <Link to="/backend" query={{ id: backend, target: id }} className="link font-medium">
          {name}
        </Link>
        <div className="text-muted text-xs">{`${kind} · ${configuration}`}</div>
      </>
    ),
  },
  { header: 'Status', className: 'w-28', cell: ({ status }) => <StatusBadge status={status} plain /> },
  { header: 'Match', cell: matchOf },
  { header: 'On failure', className: 'w-28', cell: ({ failurePolicy }) => failurePolicy },
  { header: 'Timeout', className: 'w-24', cell: ({ timeoutSeconds }) => `${timeoutSeconds} s` },
];

export function Calls({ label, calls }: { label: string; calls: RequestCall[] }): ReactNode {
  const turns = calls.filter(({ kind }) => kind === 'mutating');
  const order: Column<RequestCall> = {
    header: 'Order',
    className: 'w-28',
    cell: (call) =>
      ({ mutating: turns.indexOf(call) + 1, validating: `${turns.length + 1}, at once` })[call.kind] ?? 'As needed',
  };
  const called = calls.some(({ verdict }) => verdict !== 'no');
  return <Table label={label} columns={called ? [order, ...COLUMNS] : COLUMNS} rows={calls} rowKey={({ id }) => id} />;
}
