import { keepPreviousData, type QueryClient, useQuery } from '@tanstack/react-query';
import { createContext, use, useEffect } from 'react';
import { SECOND } from '@/lib/text';
import type { Problem, StreamEvent, ViewInput, ViewName, ViewReply } from '@/lib/wire/views';
import { withQuery } from './query-string';
import { leaveIfSignedOut } from './signed-out';
import { useAt } from './use-at';
import type { ViewStream } from './view-stream';

const REQUEST_TIMEOUT_MS = 15 * SECOND;

export const StreamContext = createContext<ViewStream | undefined>(undefined);

/** The moment that a recording's player has reached. */
export const PlayheadContext = createContext<string | undefined>(undefined);

export interface ViewError {
  /** Absent if Hookline gave no answer. */
  status?: number;
  message: string;
}

/** With neither `data` nor `error`, it is loading. They never come together. */
export interface View<Reply> {
  data?: Reply;
  error?: ViewError;
  /** The last request got no answer. `data` is from before it. */
  unanswered: boolean;
  retry(): void;
}

export function viewKey(view: string): string[] {
  return ['view', view];
}

/** The message of a reply that is not a success. A proxy's error page has none. */
export async function problemOf(response: Response): Promise<string> {
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  return problem.error ?? `Hookline answered with HTTP ${response.status}.`;
}

async function fetchView(client: QueryClient, view: string, signal: AbortSignal): Promise<StreamEvent> {
  const before = client.getQueryData<StreamEvent>(viewKey(view));
  const response = await fetch(`/api/v1/${view}`, {
    signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]),
  }).catch(() => {
    throw new Error('Hookline does not answer. Is it still running?');
  });
  leaveIfSignedOut(response);
  if (response.status >= 500) throw new Error(await problemOf(response));
  const event: StreamEvent = response.ok
    ? { view, reply: await response.json() }
    : { view, status: response.status, error: await problemOf(response) };
  // Whatever the stream delivered meanwhile may be newer.
  const streamed = client.getQueryData<StreamEvent>(viewKey(view));
  return streamed && streamed !== before ? streamed : event;
}

/**
 * A view of the API: live, or as it was at the URL's `at`. While a changed query loads, the previous reply stays, so
 * give the component a `key` where that would show one thing under another's name.
 */
export function useView<Name extends ViewName>(
  name: Name,
  query: ViewInput<Name>,
  { pollMs }: { pollMs?: number } = {},
): View<ViewReply<Name>> {
  const [urlAt] = useAt();
  const playhead = use(PlayheadContext);
  const at = query.at ?? playhead ?? urlAt;
  const view = withQuery(name, { ...query, at });
  const stream = use(StreamContext);
  useEffect(() => (at === null ? stream?.follow(view) : undefined), [stream, view, at]);

  const { data, error, refetch } = useQuery({
    queryKey: viewKey(view),
    queryFn: ({ client, signal }) => fetchView(client, view, signal),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    // A reply that nobody follows goes out of date unnoticed.
    gcTime: 0,
    refetchInterval: pollMs,
    refetchIntervalInBackground: true,
  });
  const state = { unanswered: error !== null, retry: (): void => void refetch() };
  if (!data) return { ...state, error: error ? { message: error.message } : undefined };
  if ('error' in data) return { ...state, error: { status: data.status, message: data.error } };
  // The server that sent this page builds its replies from the same schemas.
  return { ...state, data: data.reply as ViewReply<Name> };
}
