import type { ReactNode } from 'react';
import { capitalize, count } from '@/lib/text';
import type { BackendSummary } from '@/lib/wire/health';
import { ReadyAndServing } from '../backend/ready-and-serving';
import { TimeLeft } from '../certificates/time-left';
import { Badge, Tag } from '../ui/badge';
import { Link } from '../ui/link';
import { ROLLING_OUT, SEVERITY, StatusBadge } from '../ui/status';
import { Strip } from '../ui/strip';
import { useWindowRows } from './use-window-rows';

const GRID = 'grid items-center gap-x-4 px-4 lg:grid-cols-[6.5rem_minmax(0,1fr)_8.5rem_minmax(9rem,17%)_6.5rem_6rem]';
const HEADERS = ['Status', 'Backend', 'Endpoints', 'Last hour', 'Certificate', 'Failure policy'];

function Summary({ name, severity, summary }: BackendSummary): ReactNode {
  const look = severity === 'warning' ? SEVERITY.warning : undefined;
  const colour = { critical: '', warning: 'text-warn', advice: 'text-muted' }[severity ?? 'advice'];
  return (
    <p title={summary} className={`wrap-anywhere line-clamp-2 h-10 sm:line-clamp-1 sm:h-5 ${colour}`}>
      {look && <look.icon role="img" aria-label={look.label} className="mr-1 mb-0.5 inline size-3.5" />}
      {/* The name stands just above, and would push the cause out of sight. */}
      {summary.startsWith(`${name} `) ? capitalize(summary.slice(name.length + 1)) : summary}
    </p>
  );
}

function Cells({ backend, at }: { backend: BackendSummary; at: string }): ReactNode {
  const { id, name, namespace, port, rollout } = backend;
  return (
    <>
      <td className="max-lg:order-1">
        <StatusBadge status={backend.status} />
      </td>
      <td className="min-w-0 max-lg:col-span-full">
        <div className="flex h-5 items-center gap-2">
          <Link
            to="/backend"
            query={{ id }}
            title={name}
            className="min-w-0 truncate font-semibold after:absolute after:inset-0 hover:underline"
          >
            {name}
          </Link>
          <span className="min-w-0 max-w-max flex-1 truncate text-muted text-xs">
            {namespace ? `${namespace} · port ${port}` : 'URL'} · {count(backend.targets.length, 'target')}
          </span>
          {rollout && (
            <Link to="/rollout" query={{ id: rollout }} className="relative flex shrink-0 hover:underline">
              <Badge {...ROLLING_OUT} />
            </Link>
          )}
        </div>
        <Summary {...backend} />
      </td>
      <td className="max-lg:order-1 max-lg:text-xs">
        <ReadyAndServing {...backend} />
      </td>
      <td className="max-lg:order-2 max-lg:col-span-2">
        <Strip spans={backend.strip} at={at} />
      </td>
      <td className="max-lg:order-1 max-lg:text-right max-lg:text-xs">
        <TimeLeft expires={backend.certificateExpires} at={at} />
      </td>
      <td className="flex gap-1 max-lg:order-2 max-lg:justify-end">
        {backend.failurePolicies.map((policy) => (
          <Tag key={policy}>{policy}</Tag>
        ))}
      </td>
    </>
  );
}

export function BackendList({ backends, at }: { backends: BackendSummary[]; at: string }): ReactNode {
  const { body, visible, measure } = useWindowRows(backends, ({ id }) => id);
  return (
    <table aria-label="Backends" aria-rowcount={backends.length + 1} className="block overflow-clip rounded-lg">
      <thead className="block max-lg:sr-only">
        <tr aria-rowindex={1} className={`${GRID} border-b py-2 text-left text-muted text-xs`}>
          {HEADERS.map((header) => (
            <th key={header} scope="col" className="font-medium">
              {header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody {...body} className="-mb-px block [overflow-anchor:none]">
        {visible.map(({ row, key, index }) => (
          <tr
            key={key}
            ref={measure}
            data-index={index}
            aria-rowindex={index + 2}
            className={`${GRID} relative border-b py-2 hover:bg-raised max-lg:grid-cols-[6.25rem_minmax(0,1fr)_5.25rem] max-lg:gap-x-2 max-lg:gap-y-1.5 max-lg:py-3`}
          >
            <Cells backend={row} at={at} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}
