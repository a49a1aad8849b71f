import { getOrCreate } from '@/lib/collections';
import type { Fold } from '@/lib/fold/fold';
import { statusStretches } from '@/lib/health/uptime';
import { CLUSTER, type Observation } from '@/lib/model/facts';
import { endOf, INCIDENT_TYPES, type Incidents, type IncidentType, judge } from './incidents';
import { FOREVER } from './migrations';
import type { Store } from './store';

/** One backend's incidents of one type. */
interface Judged<Item> {
  items: Item[];
  /** The earliest time that they may be wrong about, or Infinity. */
  staleFrom: number;
}

/**
 * The disruptions and rollouts of the time that a fold holds. One that has ended is judged once, and again only if a
 * late observation falls before its end, so it keeps its id and its verdict as the fold forgets what led up to it.
 */
export class Summaries {
  private readonly judged: { [Type in IncidentType]: Map<string, Judged<Incidents[Type]>> } = {
    disruption: new Map(),
    rollout: new Map(),
  };
  /** By backend, the time from which the store's summaries may be wrong. */
  private readonly unsaved = new Map<string, number>();
  private latestEnd = -Infinity;

  constructor(readonly fold: Fold) {}

  /** For a fold just loaded from a store. */
  static restore(fold: Fold, store: Store): Summaries {
    const summaries = new Summaries(fold);
    const restore = <Type extends IncidentType>(type: Type): void => {
      for (const incident of store.incidents.lastingTo(type, fold.floor))
        summaries.judgedOf(type, incident.backend).items.push(incident);
    };
    INCIDENT_TYPES.forEach(restore);
    summaries.amendAll(store.extent.summarised);
    return summaries;
  }

  /** The time up to which the store's summaries are right. */
  savedUntil(now: number): number {
    let until = now;
    for (const from of this.unsaved.values()) until = Math.min(until, from);
    return until;
  }

  notice({ at, scope, kind }: Observation): void {
    // A verdict's findings also rest on the cluster's facts, and on other backends' targets.
    const shared = scope === CLUSTER || kind === 'target';
    if (kind === 'observer' || (shared && at <= this.latestEnd)) this.amendAll(at);
    else if (scope !== CLUSTER) this.amend(scope, at);
  }

  amendAll(from: number): void {
    for (const backend of this.fold.backends.keys()) this.amend(backend, from);
  }

  /** A backend's incidents that last to the fold's floor or longer. `now` must never go back. */
  of<Type extends IncidentType>(type: Type, backend: string, now: number): Incidents[Type][] {
    const judged = this.judgedOf(type, backend);
    const history = this.fold.backends.get(backend);
    const from = Math.max(judged.staleFrom, this.fold.floor);
    if (history && from <= now) {
      const fresh = judge(type, this.fold, history, { from, now, known: judged.items });
      judged.items = [...judged.items.filter((each) => endOf(each) < from), ...fresh];
      // What is under way grows with time alone, and an observation may be dated a moment ahead.
      const settled = fresh.every(({ end }) => end !== null) && this.latestFact(backend) <= now;
      judged.staleFrom = settled ? Infinity : now;
      if (fresh.length > 0) this.latestEnd = now;
    }
    return judged.items.filter((each) => endOf(each) >= this.fold.floor);
  }

  /** Writes what has changed, within a transaction. Call the result once that is committed. */
  save(store: Store, now: number): () => void {
    const underWay: string[] = [];
    for (const [backend, unsavedFrom] of this.unsaved) {
      const history = this.fold.backends.get(backend);
      if (!history) continue;
      const from = Math.max(unsavedFrom, this.fold.floor);
      store.statuses.replace(backend, from, statusStretches(history, from, FOREVER));
      for (const type of INCIDENT_TYPES) {
        const incidents = this.of(type, backend, now).filter((each) => endOf(each) >= from);
        store.incidents.replace(type, backend, from, incidents);
        if (this.judgedOf(type, backend).staleFrom < Infinity) underWay.push(backend);
      }
    }
    return () => {
      this.unsaved.clear();
      for (const backend of underWay) this.unsaved.set(backend, now);
    };
  }

  /** Judges all that is due, and then lets the fold forget. */
  forget(now: number, forgetFacts: () => void): void {
    for (const type of INCIDENT_TYPES) for (const backend of this.fold.backends.keys()) this.of(type, backend, now);
    forgetFacts();
    for (const backends of Object.values(this.judged)) {
      for (const [backend, judged] of backends) {
        const kept = judged.items.filter((each) => endOf(each) >= this.fold.floor);
        Object.assign(judged, { items: kept });
        if (this.fold.backends.has(backend)) continue;
        backends.delete(backend);
        this.unsaved.delete(backend);
      }
    }
  }

  private latestFact(backend: string): number {
    return Math.max(this.fold.backends.get(backend)?.facts.latest ?? 0, this.fold.observer.entries.at(-1)?.at ?? 0);
  }

  private judgedOf<Type extends IncidentType>(type: Type, backend: string): Judged<Incidents[Type]> {
    return getOrCreate(this.judged[type], backend, () => ({ items: [], staleFrom: Infinity }));
  }

  private amend(backend: string, from: number): void {
    this.unsaved.set(backend, Math.min(from, this.unsaved.get(backend) ?? from));
    for (const type of INCIDENT_TYPES) {
      const judged = this.judgedOf(type, backend);
      judged.staleFrom = Math.min(judged.staleFrom, from);
    }
  }
}
