import { equal } from '@/lib/equal';
import type { Fold } from '@/lib/fold/fold';
import type { Table } from '@/lib/fold/series';
import { CLUSTER, type Facts, type Observation } from '@/lib/model/facts';

/** Where the collector writes what it sees. Only changes become observations. */
export class Journal {
  private readonly listeners = new Set<(observation: Observation) => void>();

  constructor(readonly fold: Fold) {}

  /** The listener is called once the fold has the observation. Returns the way to stop. */
  subscribe(listener: (observation: Observation) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  table<Kind extends keyof Facts>(scope: string, kind: Kind): Table<Facts[Kind]> | undefined {
    const ledger = scope === CLUSTER ? this.fold.cluster : this.fold.backends.get(scope)?.facts;
    const tables: Partial<Record<keyof Facts, unknown>> | undefined = ledger?.tables;
    return tables?.[kind] as Table<Facts[Kind]> | undefined;
  }

  /** Returns whether that was a change. */
  put<Kind extends keyof Facts>(
    at: number,
    scope: string,
    kind: Kind,
    key: string,
    value: Facts[Kind] | null,
  ): boolean {
    if (equal(this.table(scope, kind)?.get(key)?.at(at) ?? null, value)) return false;
    const observation = { at, scope, kind, key, value } as Observation;
    this.fold.apply([observation]);
    for (const listener of this.listeners) listener(observation);
    return true;
  }

  /** Makes these the only facts of their kind in a scope. Returns whether anything changed. */
  replace<Kind extends keyof Facts>(
    at: number,
    scope: string,
    kind: Kind,
    values: ReadonlyMap<string, Facts[Kind]>,
  ): boolean {
    let changed = false;
    for (const key of new Set([...(this.table(scope, kind)?.keys() ?? []), ...values.keys()])) {
      if (this.put(at, scope, kind, key, values.get(key) ?? null)) changed = true;
    }
    return changed;
  }
}
