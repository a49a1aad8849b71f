import { CloudOff, Inbox, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { View } from '../data/use-view';
import { Button } from './button';
import { Link } from './link';

export function Loading({ className = 'h-64' }: { className?: string }): ReactNode {
  return (
    <div
      role="status"
      aria-label="Loading"
      className={`rounded-lg bg-line/50 motion-safe:animate-pulse ${className}`}
    />
  );
}

export function PageLoading(): ReactNode {
  return (
    <div className="space-y-4">
      <div className="flex h-20 items-center gap-4">
        <div className="size-12 rounded-lg bg-line/50" />
        <div className="h-6 w-2/5 rounded bg-line/50" />
      </div>
      <Loading className="h-80" />
    </div>
  );
}

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  /** `h1` where it is all that the page shows. */
  as?: 'h1' | 'p';
  children?: ReactNode;
}

export function Empty({ title, icon: Icon = Inbox, as: Title = 'p', children }: EmptyProps): ReactNode {
  return (
    <div className="wrap-anywhere mx-auto flex max-w-xl flex-col items-center gap-2 px-4 py-12 text-center">
      <Icon aria-hidden className="size-7 text-muted" strokeWidth={1.5} />
      <Title className="font-semibold text-base">{title}</Title>
      {children && <div className="flex flex-col items-center gap-3 text-muted">{children}</div>}
    </div>
  );
}

interface LoadedProps<Reply> {
  view: View<Reply>;
  fallback?: ReactNode;
  children(reply: Reply): ReactNode;
}

/** A view's content once it has arrived, and until then its loading or error state. */
export function Loaded<Reply>({ view, fallback = <PageLoading />, children }: LoadedProps<Reply>): ReactNode {
  if (view.data !== undefined) return children(view.data);
  if (!view.error) return fallback;
  const missing = view.error.status === 404;
  return (
    <div role="alert">
      <Empty icon={missing ? SearchX : CloudOff} title={missing ? 'Not found' : 'This could not be loaded'}>
        <p>{view.error.message}</p>
        {missing ? <Link to="/">Go to the overview</Link> : <Button onClick={view.retry}>Try again</Button>}
      </Empty>
    </div>
  );
}
