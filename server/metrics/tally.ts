import { HOUR, SECOND } from '@/lib/text';
import type { Source } from '@/lib/views/source';
import type { Disruption, Rollout } from '@/lib/wire/rollout';

/** A failure is dated from its probe's start, and a probe may take 30 s. Older than this, the past stands. */
export const SETTLED_AFTER_MS = 35 * SECOND;

export interface Settled {
  /** Those that ended in the stretch. */
  disruptions: Disruption[];
  rollouts: Rollout[];
  /** How much of the stretch each disruption took, ended or not. */
  disrupted: { disruption: Disruption; ms: number }[];
}

/**
 * Hands out each stretch of time once, when it has settled. A late observation can merge, split or undo a fresh
 * disruption, and a counter cannot take anything back.
 */
export class Tally {
  private until: number;

  constructor(private readonly source: Source) {
    this.until = source.now();
  }

  advance(): Settled {
    const now = this.source.now();
    const [from, to] = [Math.max(this.until, now - HOUR), now - SETTLED_AFTER_MS];
    if (to <= from) return { disruptions: [], rollouts: [], disrupted: [] };
    const endOf = ({ end }: { end: string | null }): number => (end === null ? Infinity : Date.parse(end));
    const ended = (item: { end: string | null }): boolean => endOf(item) > from && endOf(item) <= to;
    const disruptions = this.source.disruptions({ from, to, now });
    const rollouts = this.source.rollouts({ from, to, now });
    this.until = to;
    return {
      disruptions: disruptions.filter(ended),
      rollouts: rollouts.filter(ended),
      disrupted: disruptions.map((disruption) => ({
        disruption,
        ms: Math.max(0, Math.min(to, endOf(disruption)) - Math.max(from, Date.parse(disruption.start))),
      })),
    };
  }
}
