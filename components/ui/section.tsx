import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

export function Card({ children, className = '' }: { children: ReactNode; className?: string }): ReactNode {
  return <div className={`min-w-0 rounded-lg border bg-surface ${className}`}>{children}</div>;
}

interface SectionProps {
  title: string;
  /** Quiet words after the title. */
  note?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or a list. */
  flush?: boolean;
  children: ReactNode;
}

export function Section({ title, note, actions, flush, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} className="min-w-0 rounded-lg border bg-surface">
      <header className="flex min-h-11 flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 py-1.5">
        <h2 className="wrap-anywhere font-semibold">{title}</h2>
        {note && <div className="wrap-anywhere min-w-0 text-muted">{note}</div>}
        {actions && <div className="ml-auto flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      <div className={flush ? 'overflow-clip rounded-b-lg' : 'p-4'}>{children}</div>
    </section>
  );
}

/** Something folded away until asked for. */
export function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  return (
    <details className="min-w-0 [&[open]>summary>svg]:rotate-90">
      <summary className="flex list-none items-start gap-1 rounded py-1 text-muted hover:text-fg">
        <ChevronRight aria-hidden className="mt-0.5 size-4 shrink-0" />
        <span className="wrap-anywhere min-w-0">{summary}</span>
      </summary>
      <div className="mt-2">{children}</div>
    </details>
  );
}
