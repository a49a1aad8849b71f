import { getOrCreate, groupBy } from '@/lib/collections';
import type { Right } from '@/lib/model/facts';
import type { Connection } from '@/server/kube/connection';
import { type Watch, type WatchSpec, watchResource } from '@/server/kube/watch';

export interface Wanted<Raw, Item> extends Omit<WatchSpec<Raw, Item>, 'path' | 'onChange'> {
  /** Such as "apis/apps/v1". */
  api: string;
  resource: string;
  namespace?: string;
}

/** Each reconnection ends the last, so backends that fail together would keep a watch from ever resuming. */
const RECHECK_SPACING_MS = 10_000;

/** One watch, with all who follow it. */
export class SharedWatch<Item> {
  readonly followers = new Set<() => void>();
  readonly watch: Watch<Item>;
  private readonly right: Right;
  private list: Item[] | undefined;
  private groups: Map<string, Item[]> | undefined;
  private recheckedAt = -Infinity;

  constructor(
    connection: Connection,
    { api, resource, namespace, ...spec }: Wanted<never, Item>,
    onDelivery?: () => void,
  ) {
    this.right = { verb: 'list and watch', resource, namespace };
    this.watch = watchResource(connection, {
      ...spec,
      path: `/${api}/${namespace === undefined ? '' : `namespaces/${encodeURIComponent(namespace)}/`}${resource}`,
      onChange: () => {
        this.list = this.groups = undefined;
        for (const follower of this.followers) follower();
        if (this.watch.state.phase === 'live') onDelivery?.();
      },
    });
  }

  /** The same array until something changes. */
  get items(): Item[] {
    this.list ??= [...this.watch.items.values()];
    return this.list;
  }

  named(this: SharedWatch<Item & { name: string }>, name: string): Item[] {
    this.groups ??= groupBy(this.items, (item) => item.name);
    return this.groups.get(name) ?? [];
  }

  /** Reconnects, in case a stall is hiding a change, unless another follower has just asked for that. */
  recheck(): void {
    if (performance.now() - this.recheckedAt < RECHECK_SPACING_MS) return;
    this.recheckedAt = performance.now();
    this.watch.nudge();
  }

  get syncing(): boolean {
    return this.watch.state.phase === 'syncing';
  }

  get denied(): Right[] {
    return this.watch.state.phase === 'forbidden' ? [this.right] : [];
  }

  /** Why its items may be out of date. */
  get trouble(): string | undefined {
    const { phase, message } = this.watch.state;
    return phase === 'retrying' ? (message ?? `The watch on ${this.right.resource} is not current.`) : undefined;
  }
}

/** Backends in one namespace need the same watches, which start with the first follower and stop with the last. */
export class WatchPool {
  /** When a live watch last brought a change, by the system's clock: the API server was there then. */
  deliveredAt = -Infinity;
  private readonly watches = new Map<string, SharedWatch<unknown>>();

  // Coalesced like the followers, so that it is stamped after what they write.
  private readonly onDelivery = coalesced(() => {
    this.deliveredAt = Date.now();
  });

  constructor(private readonly connection: Connection) {}

  /** The same collection and selectors must always come with the same `trim`. */
  follow<Raw, Item>(wanted: Wanted<Raw, Item>, follower: () => void): SharedWatch<Item> {
    const key = [wanted.resource, wanted.namespace, wanted.labelSelector, wanted.fieldSelector].join(' ');
    const shared = getOrCreate(
      this.watches,
      key,
      () => new SharedWatch<unknown>(this.connection, wanted, this.onDelivery),
    );
    shared.followers.add(follower);
    return shared as SharedWatch<Item>;
  }

  /** Ends a follower's interest in all watches but the given ones. */
  release(follower: () => void, keep: readonly unknown[] = []): void {
    for (const [key, shared] of this.watches) {
      if (keep.includes(shared) || !shared.followers.delete(follower) || shared.followers.size > 0) continue;
      shared.watch.stop();
      this.watches.delete(key);
    }
  }

  nudge(): void {
    for (const { watch } of this.watches.values()) watch.nudge();
  }
}

/** Runs once after the events that arrived together, however often it was asked for. */
export function coalesced(run: () => void): () => void {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    setImmediate(() => {
      due = false;
      run();
    });
  };
}
