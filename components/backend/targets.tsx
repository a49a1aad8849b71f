import type { ReactNode } from 'react';
import { count } from '@/lib/text';
import type { TargetReport } from '@/lib/wire/health';
import { Tag } from '../ui/badge';
import { Link } from '../ui/link';
import { Section } from '../ui/section';
import { StatusBadge } from '../ui/status';

function Target({ target, chosen }: { target: TargetReport; chosen: boolean }): ReactNode {
  const { id, backend, name, kind, configuration, status, evidence, path, failurePolicy, timeoutSeconds } = target;
  return (
    <Link
      to="/backend"
      query={{ id: backend, target: id }}
      aria-current={chosen}
      title={evidence}
      className="wrap-anywhere -outline-offset-2 block px-4 py-2.5 hover:bg-raised aria-[current=true]:bg-accent-soft"
    >
      <div className="flex items-start gap-2">
        <span className="min-w-0 flex-1 font-medium">{name}</span>
        <StatusBadge status={status} />
      </div>
      {configuration !== name && <div className="text-muted text-xs">in {configuration}</div>}
      <div className="mt-1 flex flex-wrap items-center gap-1 text-muted text-xs">
        <Tag>{kind}</Tag>
        {failurePolicy && <Tag title="Failure policy">{failurePolicy}</Tag>}
        <Tag>{timeoutSeconds} s timeout</Tag>
        <code className="ml-1">{path}</code>
      </div>
    </Link>
  );
}

export function Targets({ targets, chosen }: { targets: TargetReport[]; chosen?: string }): ReactNode {
  return (
    <Section title="Targets" note={`${count(targets.length, 'target')} on this backend`} flush>
      <ul className="divide-y">
        {targets.map((target) => (
          <li key={target.id}>
            <Target target={target} chosen={target.id === chosen} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
