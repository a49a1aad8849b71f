import { z } from 'zod';
import { parseJson } from '@/lib/json';
import { withDeadline } from './abort';
import type { Connection } from './connection';
import { timeoutError } from './errors';
import { readFailure, readLines, statusError } from './response';

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  uid: string;
  resourceVersion: string;
  object: unknown;
}

export interface StreamOptions {
  /** The collection's path and query, to which the watch's own parameters are added. */
  url(parameters: Record<string, string>): string;
  resourceVersion: string;
  timeoutSeconds: number;
  /** Whether silence means a stall from the start, and not only after the first bookmark. */
  expectBookmarks: boolean;
  signal: AbortSignal;
  onOpen(): void;
  onEvent(event: WatchEvent): void;
}

const OPEN_TIMEOUT_MS = 15_000;
/** Bookmarks come once a minute (apiserver's storage/cacher/cacher.go), a second or two late. */
const IDLE_LIMIT_MS = 75_000;

export const identitySchema = z.object({
  metadata: z.object({ uid: z.string().default(''), resourceVersion: z.string().default('') }),
});
const eventSchema = z.object({
  type: z.enum(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK', 'ERROR']),
  object: z.unknown(),
});

/** One watch request. Resolves when the server ends it, and throws on anything else, an ERROR event included. */
export async function streamEvents(connection: Connection, options: StreamOptions): Promise<void> {
  const { resourceVersion, timeoutSeconds } = options;
  const path = options.url({
    watch: 'true',
    allowWatchBookmarks: 'true',
    resourceVersion,
    timeoutSeconds: String(timeoutSeconds),
  });
  const response = await withDeadline(OPEN_TIMEOUT_MS, options.signal, async (signal) => {
    const opened = await connection.request(path, { signal });
    if (opened.statusCode !== 200) throw await readFailure(opened);
    return opened;
  });
  const abort = (): void => void response.destroy(timeoutError());
  const overdue = setTimeout(abort, timeoutSeconds * 1000 + OPEN_TIMEOUT_MS);
  let idle = options.expectBookmarks ? setTimeout(abort, IDLE_LIMIT_MS) : undefined;
  options.signal.addEventListener('abort', abort);
  try {
    options.signal.throwIfAborted();
    options.onOpen();
    await readLines(response, (line) => {
      options.signal.throwIfAborted();
      const event = parseEvent(line);
      if (event.type === 'BOOKMARK' && event.resourceVersion !== resourceVersion)
        idle ??= setTimeout(abort, IDLE_LIMIT_MS);
      idle?.refresh();
      options.onEvent(event);
    });
  } finally {
    clearTimeout(overdue);
    clearTimeout(idle);
    options.signal.removeEventListener('abort', abort);
    response.destroy();
  }
}

export function parseEvent(line: string): WatchEvent {
  const event = eventSchema.safeParse(parseJson(line)).data;
  if (event?.type === 'ERROR') throw statusError(event.object);
  const identity = identitySchema.safeParse(event?.object).data;
  if (!event || !identity?.metadata.resourceVersion) throw new Error('it sent something that is not a watch event');
  return { type: event.type, object: event.object, ...identity.metadata };
}
