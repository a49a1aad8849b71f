import type { ReactNode } from 'react';
import { isFailing } from '@/lib/model/finding';
import type { BackendSummary } from '@/lib/wire/health';

/** The claim beside the fact. Where Hookline cannot see, "0 serving" would be a claim of its own. */
export function ReadyAndServing({ ready, serving, status }: BackendSummary): ReactNode {
  const failing = isFailing(status);
  const unseen = !failing && serving === 0;
  if (unseen && ready === 0) return <span className="text-muted">None seen</span>;
  return (
    <span className="whitespace-nowrap">
      {ready} ready,{' '}
      <span className={failing && (serving < ready || serving === 0) ? 'font-semibold text-bad' : ''}>
        {unseen ? '?' : serving} serving
      </span>
    </span>
  );
}
