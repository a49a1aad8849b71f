'use client';
import { createContext, type ReactNode, use, useLayoutEffect, useSyncExternalStore } from 'react';
import type { Meta } from '@/lib/wire/common';
import { StreamContext, useView } from './use-view';
import { type Connection, SILENCE_MS } from './view-stream';

/** Meta's freshness, or `lost` if this page no longer hears from Hookline. */
export type Freshness = Meta['freshness']['state'] | 'lost';

const MetaContext = createContext<Meta | undefined>(undefined);
const FreshnessContext = createContext<Freshness>('starting');

export function MetaProvider({ children }: { children: ReactNode }): ReactNode {
  const stream = use(StreamContext);
  const connection = useSyncExternalStore<Connection>(
    stream?.subscribe ?? (() => () => {}),
    () => stream?.connection() ?? 'open',
    () => 'open',
  );
  // A hidden tab has no stream, and its title must still tell the truth.
  const paused = connection === 'paused';
  const { data, unanswered } = useView('meta', {}, { pollMs: paused ? SILENCE_MS : undefined });
  const lost = connection === 'lost' || (paused && unanswered);
  const freshness = lost ? 'lost' : (data?.meta.freshness.state ?? 'starting');

  const stale = freshness !== 'live' || connection === 'resuming';
  useLayoutEffect(() => {
    document.body.toggleAttribute('data-stale', stale);
  }, [stale]);

  return (
    <MetaContext value={data?.meta}>
      <FreshnessContext value={freshness}>{children}</FreshnessContext>
    </MetaContext>
  );
}

export function useMeta(): Meta | undefined {
  return use(MetaContext);
}

export function useFreshness(): Freshness {
  return use(FreshnessContext);
}

/** Whether the screen shows a last known state rather than the state at its moment. */
export function useStale(): boolean {
  const freshness = useFreshness();
  return freshness !== 'live' && freshness !== 'starting';
}
