import { type Casualty, CLUSTER, type Right } from '@/lib/model/facts';
import { MINUTE, SECOND } from '@/lib/text';
import type { Clock } from '@/server/clock';
import type { Journal } from '@/server/journal';
import { casualtyOf } from '@/server/objects/casualties';
import type { SharedWatch, WatchPool } from './watch-pool';

/** A controller that still fails tries again within 1000 s (client-go's workqueue), and so reports again. */
const FORGET_AFTER_MS = 20 * MINUTE;
/** An outage brings these events in floods, and each change of a cluster fact has every backend judged anew. */
const PUBLISH_EVERY_MS = 2 * SECOND;
const MOST = 1000;

/** The latest report on each workload, of those that are recent. */
export function recentCasualties(reports: Casualty[], now: number): Map<string, Casualty> {
  const recent = reports.filter(({ reportedAt }) => now - reportedAt < FORGET_AFTER_MS);
  const latest = new Map<string, Casualty>();
  for (const report of recent.sort((a, b) => b.reportedAt - a.reportedAt)) {
    const key = `${report.namespace}/${report.kind}/${report.name}`;
    if (!latest.has(key) && latest.size < MOST) latest.set(key, report);
  }
  return latest;
}

/** Follows FailedCreate events in every namespace. No verdict rests on them, so nothing waits for their sync. */
export class CasualtyFollower {
  private readonly events: SharedWatch<Casualty>;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly pool: WatchPool,
    journal: Journal,
    clock: Clock,
    isLive: () => boolean,
    private readonly onChange: () => void,
  ) {
    this.events = pool.follow(
      { api: 'api/v1', resource: 'events', fieldSelector: 'reason=FailedCreate', trim: casualtyOf },
      onChange,
    );
    this.timer = setInterval(() => {
      const at = clock.now();
      if (isLive() && !this.events.syncing)
        journal.replace(at, CLUSTER, 'casualty', recentCasualties(this.events.items, at));
    }, PUBLISH_EVERY_MS);
  }

  get denied(): Right[] {
    return this.events.denied;
  }

  stop(): void {
    clearInterval(this.timer);
    this.pool.release(this.onChange);
  }
}
