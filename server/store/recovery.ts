import type { Fold } from '@/lib/fold/fold';
import type { Ledger } from '@/lib/fold/ledger';
import { CLUSTER, type Observation, SINGLE } from '@/lib/model/facts';
import { floorFor } from '@/server/memory';
import { FOREVER } from './migrations';
import type { Store } from './store';
import { Summaries } from './summaries';

/** Loads the last hour that a store saw, and ends it as a clean stop would have, if there was none. */
export function recover(store: Store): Summaries {
  const { alive, summarised } = store.extent;
  const from = floorFor(summarised, alive, store.facts);
  const fold = store.load({ from, to: FOREVER, most: FOREVER - 1 });
  const last = fold.observer.at(alive);
  const ending: Observation[] =
    last && last.state !== 'off'
      ? [
          {
            at: alive,
            scope: CLUSTER,
            kind: 'observer',
            key: SINGLE,
            value: { ...last, state: 'off', message: undefined },
          },
        ]
      : [];
  const summaries = Summaries.restore(fold.apply(ending), store);
  let saved = (): void => {};
  store.write({ summarised: alive }, () => {
    for (const observation of ending) store.facts.add(observation);
    saved = summaries.save(store, alive);
  });
  saved();
  return summaries;
}

function eachEntry(fold: Fold, visit: (observation: Observation) => void): void {
  const visitAll = <Of>(scope: string, ledger: Ledger<Of>): void =>
    ledger.each(-Infinity, (kind, key, at, value) => visit({ at, scope, kind, key, value } as Observation));
  visitAll(CLUSTER, fold.cluster);
  for (const { id, facts } of fold.backends.values()) visitAll(id, facts);
}

/**
 * What takes a store from the state in which it was left to all that a fold has seen since `from`. To be added in
 * this order, since each replaces those before it for its key and time.
 */
export function bridge(left: Fold, live: Fold, from: number): Observation[] {
  const observations: Observation[] = [];
  eachEntry(left, (each) => observations.push({ ...each, at: from, value: null }));
  eachEntry(live, (each) => observations.push({ ...each, at: Math.max(each.at, from) }));
  return observations;
}
