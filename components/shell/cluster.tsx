'use client';
import type { ReactNode } from 'react';
import { useMeta } from '../data/use-meta';
import { RelativeTime, Timestamp } from '../time/time';

export function ClusterName(): ReactNode {
  const cluster = useMeta()?.cluster;
  return (
    <span title={cluster} className="mr-1.5 min-w-0 truncate font-medium max-xl:mr-auto">
      {cluster}
    </span>
  );
}

export function Footer({ className }: { className: string }): ReactNode {
  const meta = useMeta();
  return (
    <footer
      className={`wrap-anywhere flex min-h-12 flex-wrap items-center gap-x-5 py-3 text-muted text-xs ${className}`}
    >
      {meta && (
        <span>
          {meta.cluster}
          {meta.version && `, Kubernetes ${meta.version}`}
        </span>
      )}
      {meta?.history && (
        <span>
          History reaches back to <Timestamp time={meta.history.since} /> (<RelativeTime time={meta.history.since} />)
        </span>
      )}
    </footer>
  );
}
