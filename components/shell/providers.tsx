'use client';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { type ReactNode, useState } from 'react';
import { MetaProvider } from '../data/use-meta';
import { StreamContext, viewKey } from '../data/use-view';
import { ViewStream } from '../data/view-stream';
import type { Preferences } from './preferences';
import { PreferenceProvider } from './use-preferences';

export function Providers({ preferences, children }: { preferences: Preferences; children: ReactNode }): ReactNode {
  const [client] = useState(
    () =>
      new QueryClient({
        // Hookline on loopback answers even when the browser believes that it is offline.
        defaultOptions: { queries: { networkMode: 'always', retry: false }, mutations: { networkMode: 'always' } },
      }),
  );
  const [stream] = useState(() => new ViewStream((event) => client.setQueryData(viewKey(event.view), event)));
  return (
    <NuqsAdapter>
      <QueryClientProvider client={client}>
        <StreamContext value={stream}>
          <PreferenceProvider initial={preferences}>
            <MetaProvider>{children}</MetaProvider>
          </PreferenceProvider>
        </StreamContext>
      </QueryClientProvider>
    </NuqsAdapter>
  );
}
