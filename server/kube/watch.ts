import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Connection } from './connection';
import { ApiError, describeFailure, isTimeout } from './errors';
import { identitySchema, streamEvents, type WatchEvent } from './watch-stream';

export interface WatchSpec<Raw, Item> {
  path: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** One page of raw objects is in memory at a time, so give large kinds a small one. */
  pageSize?: number;
  /** Undefined leaves the object out. Listed objects lack `kind` and `apiVersion`. */
  trim(raw: Raw): Item | undefined;
  onChange(): void;
}

export interface WatchState {
  phase: 'syncing' | 'live' | 'retrying' | 'forbidden' | 'absent';
  message?: string;
}

export interface Watch<Item> {
  /** By uid. A relist replaces the map, so read this afresh each time. */
  readonly items: ReadonlyMap<string, Item>;
  readonly state: WatchState;
  /** Reconnects now from the last resourceVersion, skipping any back-off. */
  nudge(): void;
  stop(): void;
}

const DEFAULT_PAGE_SIZE = 100;
/** The API server's own limit on a request. */
const PAGE_TIMEOUT_MS = 60_000;
/** A nudge leaves a list alone unless its page has been out for this long. */
const STUCK_PAGE_MS = 5000;
/** A watch that is back within this time was never visibly behind. */
export const GRACE_MS = 2000;
/** Some failures arrive as the first event after a 200, so a stream counts only once it has lasted. */
const SETTLE_MS = 500;
const MAX_BACKOFF_MS = 15_000;
/** For a missing right or a kind that the cluster lacks: soon at first, then one request in five to ten minutes. */
const REFUSED_BACKOFF_MS = { first: 5000, max: 600_000 };
/** The least time that one watch request lasts. Events have no cache, so each new request for them takes a relist. */
const STREAM_SECONDS = { cached: 330, events: 1200 };

const pageSchema = z.object({
  metadata: z.object({ resourceVersion: z.string(), continue: z.string().optional() }),
  items: z.array(z.unknown()).nullable(),
});

/** Keeps a trimmed copy of a collection current: a paged list, then a watch, for as long as it takes. */
export function watchResource<Raw, Item>(connection: Connection, spec: WatchSpec<Raw, Item>): Watch<Item> {
  return new Reflector(connection, spec);
}

class Reflector<Raw, Item> implements Watch<Item> {
  items = new Map<string, Item>();
  state: WatchState = { phase: 'syncing' };

  /** Empty when a list is needed. */
  private resourceVersion = '';
  /** Set after a failure, behind which the cluster may have been restored to an earlier state. */
  private doubtful = false;
  /**
   * Bookmarks come only once the server's cache has passed the version asked for (storage/cacher/cache_watcher.go).
   * Where etcd seldom reports progress a quiet kind gets none, so after one silent stream they are not counted on.
   */
  private expectBookmarks = true;
  private failures = 0;
  private lastFailure: string | undefined;
  private pageAskedAt: number | undefined;
  private grace: NodeJS.Timeout | undefined;
  private turn = new AbortController();
  private stopped = false;

  constructor(
    private readonly connection: Connection,
    private readonly spec: WatchSpec<Raw, Item>,
  ) {
    void this.run();
  }

  nudge(): void {
    if (this.pageAskedAt !== undefined && performance.now() - this.pageAskedAt < STUCK_PAGE_MS) return;
    this.turn.abort();
  }

  stop(): void {
    this.stopped = true;
    this.turn.abort();
    clearTimeout(this.grace);
  }

  private async run(): Promise<void> {
    while (!this.stopped) {
      this.turn = new AbortController();
      const { signal } = this.turn;
      let pause = 0;
      try {
        await this.sync(signal);
      } catch (error) {
        if (!signal.aborted) pause = this.fail(error);
      }
      if (this.stopped) return;
      if (this.state.phase === 'live') this.grace ??= setTimeout(() => this.fallBehind(), GRACE_MS);
      if (pause > 0) await sleep(pause, undefined, { signal }).catch(() => {});
    }
  }

  private async sync(signal: AbortSignal): Promise<void> {
    if (this.resourceVersion && this.doubtful && (await this.isFromTheFuture(signal))) this.resourceVersion = '';
    this.doubtful = false;
    let listed: Map<string, Item> | undefined;
    if (!this.resourceVersion) listed = await this.list(signal);
    // Listing may succeed where watching keeps failing, and the state must not flap with each try.
    if (listed && !this.refused) this.publish(this.failures <= 1 ? { phase: 'live' } : this.state, listed);

    let settled = false;
    let settling: NodeJS.Timeout | undefined;
    const settle = (): void => {
      if (settled) return;
      settled = true;
      this.failures = 0;
      this.lastFailure = undefined;
      this.publish({ phase: 'live' }, listed);
      listed = undefined;
    };
    const cached = !this.spec.path.endsWith('/events');
    const seconds = cached ? STREAM_SECONDS.cached : STREAM_SECONDS.events;
    try {
      await streamEvents(this.connection, {
        url: (parameters) => this.url(parameters),
        resourceVersion: this.resourceVersion,
        expectBookmarks: cached && this.expectBookmarks,
        timeoutSeconds: Math.round(seconds * (1 + Math.random() / 4)),
        signal,
        onOpen: () => {
          settling = setTimeout(settle, SETTLE_MS);
        },
        onEvent: (event) => {
          settle();
          this.apply(event);
        },
      });
    } finally {
      clearTimeout(settling);
      // The list was held back, so there is nothing to resume from.
      if (this.refused) this.resourceVersion = '';
    }
    if (!settled) throw new Error('it ended the watch at once');
  }

  private async list(signal: AbortSignal): Promise<Map<string, Item>> {
    const items = new Map<string, Item>();
    const limit = String(this.spec.pageSize ?? DEFAULT_PAGE_SIZE);
    for (let next = ''; ; ) {
      const page = await this.page({ limit, continue: next }, signal);
      for (const raw of page.items ?? []) {
        const { uid } = identitySchema.parse(raw).metadata;
        const item = this.trim(uid, raw);
        if (item !== undefined) items.set(uid, item);
      }
      next = page.metadata.continue ?? '';
      if (next) continue;
      this.resourceVersion = page.metadata.resourceVersion;
      return items;
    }
  }

  private async page(parameters: Record<string, string>, signal: AbortSignal): Promise<z.output<typeof pageSchema>> {
    this.pageAskedAt = performance.now();
    try {
      const body = await this.connection.json(this.url(parameters), { signal, timeoutMs: PAGE_TIMEOUT_MS });
      const page = pageSchema.safeParse(body);
      if (!page.success) throw new Error('its reply is not a list');
      return page.data;
    } finally {
      this.pageAskedAt = undefined;
    }
  }

  /** After etcd is restored from a backup, the server accepts a watch from a version it has not reached, and is silent. */
  private async isFromTheFuture(signal: AbortSignal): Promise<boolean> {
    const { metadata } = await this.page({ limit: '1' }, signal);
    return Number(metadata.resourceVersion) < Number(this.resourceVersion);
  }

  /** Gives the item that we already hold if nothing that we keep has changed. */
  private trim(uid: string, raw: unknown): Item | undefined {
    // The API server has validated its objects against the type that the caller names.
    const item = this.spec.trim(raw as Raw);
    const known = this.items.get(uid);
    return isDeepStrictEqual(item, known) ? known : item;
  }

  private apply({ type, uid, resourceVersion, object }: WatchEvent): void {
    const known = this.items.get(uid);
    const item = type === 'ADDED' || type === 'MODIFIED' ? this.trim(uid, object) : undefined;
    this.resourceVersion = resourceVersion;
    if (type === 'BOOKMARK' || item === known) return;
    if (item === undefined) this.items.delete(uid);
    else this.items.set(uid, item);
    if (!this.stopped) this.spec.onChange();
  }

  /** Returns how long to wait before the next try. */
  private fail(error: unknown): number {
    this.failures += 1;
    if (isTimeout(error)) this.expectBookmarks = false;
    const { status = 0, retryAfterMs = 0, message = '' } = error instanceof ApiError ? error : {};
    if (status === 403 || status === 404) {
      this.resourceVersion = '';
      this.publish({ phase: status === 403 ? 'forbidden' : 'absent', message }, new Map());
      return backoff(REFUSED_BACKOFF_MS.first, this.failures, REFUSED_BACKOFF_MS.max);
    }
    if (status === 410 || /too large resource version/i.test(message)) this.resourceVersion = '';
    else if (status !== 429) this.doubtful = true;
    this.lastFailure = describeFailure(error, this.connection);
    if (this.state.phase === 'retrying' || (this.state.phase === 'syncing' && status !== 410)) this.fallBehind();
    const pause = this.failures === 1 ? 0 : backoff(250, this.failures - 1, MAX_BACKOFF_MS);
    return Math.max(pause, retryAfterMs * (1 + Math.random() / 4));
  }

  private get refused(): boolean {
    return this.state.phase === 'forbidden' || this.state.phase === 'absent';
  }

  private fallBehind(): void {
    this.publish({ phase: 'retrying', message: this.lastFailure ?? 'The API server is slow to resume the watch.' });
  }

  private publish(state: WatchState, items = this.items): void {
    if (this.stopped) return;
    if (state !== this.state) {
      clearTimeout(this.grace);
      this.grace = undefined;
    }
    const sameState = isDeepStrictEqual(state, this.state);
    const sameItems =
      items === this.items ||
      (items.size === this.items.size && [...items].every(([uid, item]) => this.items.get(uid) === item));
    if (!sameState) this.state = state;
    if (!sameItems) this.items = items;
    if (!sameState || !sameItems) this.spec.onChange();
  }

  private url(parameters: Record<string, string>): string {
    const { path, labelSelector = '', fieldSelector = '' } = this.spec;
    const query = Object.entries({ labelSelector, fieldSelector, ...parameters }).filter(([, value]) => value);
    return `${path}?${new URLSearchParams(query)}`;
  }
}

/** Doubles with each failure, and is drawn from the upper half so that watches spread out. */
function backoff(firstMs: number, failures: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), maxMs) * (0.5 + Math.random() / 2);
}
