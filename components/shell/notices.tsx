'use client';
import { DatabaseZap, LockKeyhole, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { sentence } from '@/lib/text';
import { useMeta } from '../data/use-meta';
import { describeRights } from './rights';

function Notice({ icon: Icon, label, children }: { icon: LucideIcon; label: string; children: ReactNode }): ReactNode {
  return (
    <div
      role="status"
      aria-label={label}
      className="flex gap-2 rounded-lg border border-warn-fill/50 bg-warn-soft px-4 py-2"
    >
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0 text-warn" />
      <p className="wrap-anywhere min-w-0">
        <strong className="font-semibold">{label}.</strong> {children}
      </p>
    </div>
  );
}

export function DeniedNotice(): ReactNode {
  const denied = useMeta()?.denied ?? [];
  if (denied.length === 0) return null;
  return (
    <Notice icon={LockKeyhole} label="Missing rights">
      Hookline may not {describeRights(denied).join('; ')}. What it cannot see is left out or marked unknown.
    </Notice>
  );
}

export function HistoryNotice(): ReactNode {
  const problem = useMeta()?.history?.problem;
  if (!problem) return null;
  return (
    <Notice icon={DatabaseZap} label="History is not being recorded">
      {sentence(problem)}
    </Notice>
  );
}
