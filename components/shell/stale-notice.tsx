'use client';
import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { sentence } from '@/lib/text';
import { useFreshness, useMeta, useStale } from '../data/use-meta';
import { Timestamp } from '../time/time';

function Reason(): ReactNode {
  const meta = useMeta();
  if (useFreshness() === 'lost' || !meta) {
    return (
      <>
        <strong>Stale: this page has lost touch with Hookline.</strong>{' '}
        {meta && (
          <>
            It shows the state at <Timestamp time={meta.at} />.{' '}
          </>
        )}
        Reconnecting…
      </>
    );
  }
  const { state, since, message } = meta.freshness;
  const tense = meta.mode === 'live' ? 'is' : 'was';
  return (
    <>
      <strong>
        {state === 'off' ? `No data: Hookline ${tense} not watching.` : `Stale: the API server ${tense} away.`}
      </strong>{' '}
      {since && (
        <>
          This is the last known state, from <Timestamp time={since} />.{' '}
        </>
      )}
      {message && sentence(message)}
    </>
  );
}

/** A bar, and a frame around the whole screen, for as long as what it shows may be out of date. */
export function StaleNotice(): ReactNode {
  if (!useStale()) return null;
  return (
    <div role="alert" aria-label="Stale data" className="flex justify-center gap-2 bg-alarm px-4 py-2 text-on-alarm">
      <div className="pointer-events-none fixed inset-0 z-50 border-4 border-alarm" />
      <Unplug aria-hidden className="mt-0.5 size-4 shrink-0" />
      <p className="wrap-anywhere line-clamp-4 min-w-0">
        <Reason />
      </p>
    </div>
  );
}
