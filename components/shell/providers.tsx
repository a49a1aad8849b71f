'use client';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { type ReactNode, useState } from 'react';
import type { RecordingInfo } from '@/lib/wire/common';
import { MetaProvider } from '../data/use-meta';
import { StreamContext, viewKey } from '../data/use-view';
import { ViewStream } from '../data/view-stream';
import { Playback } from '../player/playback';
import type { Preferences } from './preferences';
import { PreferenceProvider } from './use-preferences';

interface Props {
  preferences: Preferences;
  recording?: RecordingInfo;
  children: ReactNode;
}

export function Providers({ preferences, recording, children }: Props): ReactNode {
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
            <Playback recording={recording}>
              <MetaProvider>{children}</MetaProvider>
            </Playback>
          </PreferenceProvider>
        </StreamContext>
      </QueryClientProvider>
    </NuqsAdapter>
  );
}
