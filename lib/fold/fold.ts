import { getOrCreate } from '../collections';
import { CLUSTER, CLUSTER_FACTS, type ClusterFacts, type Observation, type Observer, SINGLE } from '../model/facts';
import { BackendHistory } from './backend-history';
import { Ledger } from './ledger';
import type { Series } from './series';

/**
 * Observations in, histories out. What it holds depends on the observations alone, and not on their order or
 * batching, which is why the live view, a past moment and a recording agree.
 */
export class Fold {
  readonly cluster = new Ledger<ClusterFacts>(CLUSTER_FACTS);
  readonly backends = new Map<string, BackendHistory>();
  /** Rises with each change that can matter to more than one backend. */
  sharedVersion = 0;
  /** Rises with each change. */
  version = 0;
  /** The time of the latest change that can matter to more than one backend. */
  sharedLatest = -Infinity;

  /** `floor` is the time from which the observations are complete. Earlier ones only give the state at that time. */
  constructor(public floor = 0) {}

  get observer(): Series<Observer> {
    return this.cluster.tables.observer.series(SINGLE);
  }

  /** Hookline's own state, as last observed. */
  get present(): Observer | undefined {
    return this.observer.entries.at(-1)?.value ?? undefined;
  }

  /** The last moment, up to a time, at which the observer was live. */
  lastLive(time: number): number | undefined {
    return this.observer.between(0, time).findLast(({ value }) => value.state === 'live')?.end;
  }

  apply(observations: Iterable<Observation>): this {
    for (const observation of observations) {
      const { at, scope, kind, key, value } = observation;
      this.version++;
      if (scope === CLUSTER || kind === 'target') {
        this.sharedVersion++;
        this.sharedLatest = Math.max(this.sharedLatest, at);
      }
      if (scope !== CLUSTER) {
        getOrCreate(this.backends, scope, () => new BackendHistory(scope, this.observer, this.floor)).apply(
          observation,
        );
        continue;
      }
      this.cluster.set(kind as keyof ClusterFacts, key, at, value as ClusterFacts[keyof ClusterFacts] | null);
      if (kind === 'observer') for (const backend of this.backends.values()) backend.touch(at);
    }
    return this;
  }

  /** Frees what ended before a time. A backend holds on to a rollout or a disruption that was under way then. */
  forget(time: number, limit: number): void {
    this.floor = Math.max(this.floor, time);
    let oldest = this.floor;
    for (const [id, backend] of this.backends) {
      backend.forget(this.floor, limit);
      if (backend.facts.isEmpty) this.backends.delete(id);
      else oldest = Math.min(oldest, backend.floor);
    }
    this.cluster.forget(oldest);
    this.sharedVersion++;
  }
}
