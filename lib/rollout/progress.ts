import { groupBy, maxBy } from '../collections';
import type { BackendState } from '../model/facts';
import { ownerKey } from '../model/workload';

/** Where a backend's pods stand. Rollouts are read off its changes. */
export interface Progress {
  /** By owner: the revision that it is heading for. */
  revisions: Record<string, string>;
  /** Every wanted pod is there, current, Ready and in rotation, and no other is left. */
  steady: boolean;
  failing: boolean;
  /** When a bundle or a served chain last changed. */
  rotatedAt?: number;
}

export function progressOf(
  state: Pick<BackendState, 'pod' | 'endpoint' | 'workload'>,
): Pick<Progress, 'revisions' | 'steady'> {
  const revisions: Record<string, string> = {};
  const podsByOwner = groupBy(state.pod.values(), (pod) => ownerKey(pod.owner));
  let steady = true;
  for (const [key, pod] of state.pod) {
    if (pod.terminating || pod.reached.ready === undefined || state.endpoint.get(key)?.inRotation === false)
      steady = false;
  }
  for (const [owner, workload] of state.workload) {
    revisions[owner] = workload.template;
    if (!workload.updated || (podsByOwner.get(owner)?.length ?? 0) !== workload.desired) steady = false;
  }
  // Of other owners we know only the pods. Two revisions born in one second sort by name, for a stable answer.
  for (const [owner, pods] of podsByOwner) {
    if (state.workload.has(owner) || pods[0]?.owner.kind === 'Pod') continue;
    const ordered = pods.toSorted((a, b) => (a.revision < b.revision ? -1 : 1));
    revisions[owner] = maxBy(ordered, (pod) => pod.createdAt)?.revision ?? '';
    if (pods.some((pod) => pod.revision !== revisions[owner])) steady = false;
  }
  return { revisions, steady };
}
