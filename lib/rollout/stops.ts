import type { BackendHistory } from '../fold/backend-history';
import { SECOND } from '../text';

/** kube-proxy syncs at most once a second by default, so for that long it may still use an endpoint that has left. */
export const PROXY_LAG_MS = SECOND;

export interface Stop {
  key: string;
  at: number;
  /** From leaving the endpoints to no longer serving. Zero if it had not left. */
  afterMs: number;
}

/** The pods that were told to stop, and did so while calls could still be sent to them. */
export function abruptStops(history: BackendHistory, from: number, to: number): Stop[] {
  const derived = history.derived();
  return derived.lanes.sorted().flatMap(([key, series]): Stop[] => {
    const stretches = series.between(from - 1, to);
    const served = stretches.findLast(({ value }) => value.does === 'serving');
    const left = stretches.findLast(({ value }) => value.inRotation)?.end;
    if (!served || left === undefined || served.end >= to || !derived.progress.at(served.end)) return [];
    const toldToStop = stretches.some(({ value }) => value.says === 'terminating') || series.at(to) === undefined;
    const afterMs = Math.max(0, served.end - left);
    return toldToStop && afterMs < PROXY_LAG_MS && history.facts.tables.pod.has(key)
      ? [{ key, at: served.end, afterMs }]
      : [];
  });
}
