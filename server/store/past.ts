import { getOrCreate } from '@/lib/collections';
import { Fold } from '@/lib/fold/fold';
import type { StatusTime } from '@/lib/health/uptime';
import { CLUSTER, type Observation } from '@/lib/model/facts';
import { HOUR } from '@/lib/text';
import { floorFor, MEMORY } from '@/server/memory';
import type { Recorder } from './recorder';
import type { Load, Store } from './store';

/** For one request, and for all cached folds together. About a second's work and 100 MB. */
export const MOST_OBSERVATIONS = 200_000;
const MOST_FOLDS = 4;
const MOST_SUMS = 6;
/** A timeline tells how long its pods took to start, even if that ended after it. */
const TIMELINE_MARGIN_MS = HOUR;

type Loaded = Load & { fold: Fold };

/** Reads from one store, and keeps the latest results. */
export class Past {
  private folds: Loaded[] = [];
  private readonly sums = new Map<string, StatusTime[]>();

  constructor(
    readonly store: Store,
    private readonly recorder: Recorder,
  ) {}

  /** Keeps folds that reach into the present complete. */
  notice(observation: Observation): void {
    for (const loaded of this.folds) if (belongs(observation, loaded)) loaded.fold.apply([observation]);
  }

  fold(from: number, to: number, backend?: string): Fold {
    const { since } = this.store.extent;
    if (to < since) return new Fold();
    const wanted = {
      from: floorFor(from, to, this.store.facts),
      // Rounded, so that nearby moments share a fold.
      to: Math.ceil((backend === undefined ? to : to + TIMELINE_MARGIN_MS) / MEMORY.stepMs) * MEMORY.stepMs,
      backend,
      most: MOST_OBSERVATIONS,
    };
    const isWanted = (each: Loaded): boolean =>
      each.from === wanted.from && each.to === wanted.to && each.backend === backend && each.fold.floor >= since;
    const loaded = this.folds.find(isWanted) ?? this.load(wanted);
    let held = 0;
    this.folds = [loaded, ...this.folds.filter((each) => each !== loaded)].filter((each, index) => {
      held += each.fold.version;
      return index === 0 || (index < MOST_FOLDS && held <= MOST_OBSERVATIONS);
    });
    return loaded.fold;
  }

  /** For a range that no observation can amend any more. */
  statusTimes(from: number, to: number): StatusTime[] {
    const first = Math.max(from, this.store.extent.since);
    if (this.sums.size > MOST_SUMS) this.sums.clear();
    return getOrCreate(this.sums, `${first} ${to}`, () => this.store.statuses.between(first, to));
  }

  private load(range: Load): Loaded {
    const unsaved = this.recorder.pending.filter((observation) => belongs(observation, range));
    return { ...range, fold: this.store.load(range).apply(unsaved) };
  }
}

function belongs({ at, scope }: Observation, { to, backend }: Load): boolean {
  return at <= to && (backend === undefined || scope === backend || scope === CLUSTER);
}
