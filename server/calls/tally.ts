import { failedCalls, isSlow } from '@/lib/health/judgement';
import type { Calls } from '@/lib/model/facts';
import type { Target } from '@/lib/model/target';
import { MINUTE } from '@/lib/text';
import type { Share } from './attribution';
import { addCounts, type Counts, noCounts } from './counters';
import type { Window } from './servers';

/** With no new call to prove a mend, a failure stands for this long. */
export const HOLD_MS = 5 * MINUTE;
/** Calls that pass are added up for this long, so that a healthy target writes six facts an hour. */
export const BATCH_MS = 10 * MINUTE;
const PERCENTILE = 0.99;

interface Batch extends Share {
  since: number;
  at: number;
}

export interface Circumstances {
  target: Target;
  /** A rollout is under way, whose verdict needs each window by itself. */
  changing: boolean;
  /** Whether anything since this time has made the counted failures old news. */
  isOvertaken(since: number): boolean;
}

/** Turns one target's windows into `calls` facts. Each call is counted in one fact only. */
export class Tally {
  private batch: Batch | undefined;
  private written: { at: number; calls: Calls } | undefined;
  /** The API servers whose latest calls failed in a way that no probe saw. */
  private readonly failingOn = new Set<number>();

  constructor(private readonly put: (at: number, calls: Calls | null) => void) {}

  take({ server, bornAt, since, at }: Omit<Window, 'counts'>, share: Share, now: Circumstances): void {
    const window: Batch = { ...share, since, at };
    const { written } = this;
    if (failedCalls(share.counts) > 0) {
      // The calls that another server passed meanwhile show that only some fail.
      const holding = this.failingOn.size > 0;
      if (!holding) this.flush(now.target);
      if (share.explained || share.over) this.failingOn.clear();
      else this.failingOn.add(server);
      const before = written?.calls.explained === share.explained ? written.calls.failingReads : 0;
      this.write(join(this.batch, window), before + 1);
      return;
    }

    const called = share.counts.total > 0;
    if (called) this.failingOn.delete(server);
    // It may be the failing one, restarted, whose old process will never pass a call again.
    if (called && written && bornAt > written.calls.since) this.failingOn.clear();
    if (written && this.failingOn.size > 0) {
      if (at - written.at < HOLD_MS && !now.isOvertaken(written.calls.since)) {
        if (called) this.batch = join(this.batch, window);
        return;
      }
      this.failingOn.clear();
    }

    const wasAmiss = written !== undefined && failedCalls(written.calls) > 0;
    const slow = [factOf(window, 0), written?.calls].some((calls) => calls && isSlow(calls, now.target));
    const urgent = wasAmiss || now.changing || (called && (slow || !written));
    if (urgent && !wasAmiss) this.flush(now.target);
    this.batch = join(this.batch, window);
    if (!urgent && at - this.batch.since < BATCH_MS) return;
    if (this.flush(now.target) || !written || (!wasAmiss && at - written.at < BATCH_MS)) return;
    this.written = undefined;
    this.put(at, null);
  }

  /** For when the counters can no longer be read. */
  end(at: number): void {
    if (this.written) this.put(at, null);
    this.written = this.batch = undefined;
    this.failingOn.clear();
  }

  /** Conversions that call no webhook count as successes too, so only failures are told of those. */
  private flush({ conversion }: Target): boolean {
    const { batch } = this;
    this.batch = undefined;
    if (!batch || batch.counts.total === 0 || conversion) return false;
    this.write(batch, 0);
    return true;
  }

  private write(batch: Batch, failingReads: number): void {
    this.batch = undefined;
    this.written = { at: batch.at, calls: factOf(batch, failingReads) };
    this.put(batch.at, this.written.calls);
  }
}

function join(earlier: Batch | undefined, later: Batch): Batch {
  const counts = addCounts(earlier?.counts ?? noCounts(), later.counts);
  return { ...later, counts, since: Math.min(earlier?.since ?? Infinity, later.since) };
}

function factOf({ since, counts, explained, over, sharedWith }: Batch, failingReads: number): Calls {
  const { errors, failOpens, unavailable, admitted } = counts;
  // The counters are not read at one instant, so a failure can show a read ahead of its call.
  const total = Math.max(counts.total, failedCalls(counts));
  const share = admitted > 0 ? Number(Math.min(1, total / admitted).toPrecision(2)) : undefined;
  return {
    since,
    total,
    errors,
    failOpens,
    unavailable,
    share,
    slowMs: slowest(counts),
    explained,
    over,
    failingReads,
    sharedWith,
  };
}

function slowest({ within, total }: Counts): Calls['slowMs'] {
  if (within.size === 0 || total === 0) return undefined;
  const bounds = [...within].sort(([a], [b]) => a - b);
  const atMost = bounds.find(([, calls]) => calls >= PERCENTILE * total)?.[0];
  return { above: bounds.findLast(([bound]) => bound < (atMost ?? Infinity))?.[0] ?? 0, atMost };
}
