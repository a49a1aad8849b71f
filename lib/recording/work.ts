import { getOrCreate, groupBy, sum } from '../collections';
import { CLUSTER, type Observation } from '../model/facts';

/** A moment costs this much even where a backend has no facts. */
const MOMENT = 20;

/**
 * Roughly how many facts folding would visit, for observations given oldest first. A backend is judged whole at each
 * of its own changes and each of the observer's, so a small file could otherwise cost its length squared.
 */
export function workOf(observations: Observation[]): number {
  const scopes = groupBy(observations, ({ scope }) => scope);
  const observerChanges = scopes.get(CLUSTER)?.filter(({ kind }) => kind === 'observer').length ?? 0;
  scopes.delete(CLUSTER);
  return sum(scopes.values(), (own) => (new Set(own.map(({ at }) => at)).size + observerChanges) * dearestMoment(own));
}

function dearestMoment(observations: Observation[]): number {
  const standing = new Map<string, Set<string>>();
  const keysOf = (kind: string): Set<string> => getOrCreate(standing, kind, () => new Set());
  // The derivation keeps a series for each of these, and visits it even after it has gone.
  const series = new Set<string>();
  let most = 0;
  for (const { kind, key, value } of observations) {
    if (value === null) keysOf(kind).delete(key);
    else keysOf(kind).add(key);
    if (kind === 'pod' || kind === 'endpoint' || kind === 'target') series.add(key);
    const answers = keysOf('target').size * keysOf('endpoint').size;
    most = Math.max(most, answers + sum(standing.values(), ({ size }) => size));
  }
  return MOMENT + most + series.size;
}
