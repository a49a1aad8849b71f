import { MINUTE } from '@/lib/text';
import { Counters, type Counts } from './counters';

/** What one API server counted between two of our reads. */
export interface Window {
  server: number;
  /** When its process started, by our clock. */
  bornAt: number;
  since: number;
  at: number;
  counts: ReadonlyMap<string, Counts>;
}

/** Behind a balancer, a server may go unread for this many reads or this long. Older failures are no news. */
const STALE = { reads: 8, ms: 4 * MINUTE };

/** Counters are per process, and one address may lead to several. Each reading is set against its own server's last. */
export class Servers {
  private readonly last = new Map<number, { at: number; read: number; counters: Counters }>();
  private reads = 0;
  private firstReadAt: number | undefined;

  /** Undefined for a reading that can only serve as a baseline. `serverTime` is the API server's own clock. */
  take(counters: Counters, at: number, serverTime: number): Window | undefined {
    const { startedAt } = counters;
    if (startedAt === undefined) return undefined;
    for (const [server, last] of this.last) {
      if (this.reads - last.read >= STALE.reads && at - last.at > STALE.ms) this.last.delete(server);
    }
    const bornAt = at - Math.max(0, serverTime - startedAt);
    // All that it has counted is news if it started while we were reading, though others were read since.
    const isNewborn = bornAt >= Math.max(this.firstReadAt ?? Infinity, at - STALE.ms);
    const before = this.last.get(startedAt) ?? (isNewborn ? { at: bornAt, counters: new Counters() } : undefined);
    this.last.set(startedAt, { at, read: ++this.reads, counters });
    this.firstReadAt ??= at;
    const counts = before && counters.since(before.counters);
    return before && counts && { server: startedAt, bornAt, since: before.at, at, counts };
  }

  /** After a time in which we saw nothing, so that its failures are not taken for present ones. */
  forget(): void {
    this.last.clear();
    this.firstReadAt = undefined;
  }
}
