import type { BackendHistory } from '../fold/backend-history';
import type { Derivation } from '../fold/derivation';
import { resolvePort } from '../health/endpoints';
import type { Container, KubeletProbe, Milestone, PortReference } from '../model/workload';
import { SECOND } from '../text';
import type { Budget, Startup } from '../wire/timeline';

/** The container behind a port. Ports need not be declared, so failing that it is the first. */
export function servingContainer(containers: Container[], port: PortReference | undefined): Container | undefined {
  const number = resolvePort(port, containers);
  return containers.find(({ ports }) => ports.some((declared) => declared.port === number)) ?? containers[0];
}

/** Attempts that time out run back to back, so a timeout above the period stretches the budget (kubelet prober/worker.go). */
export function allowanceOf(probe: KubeletProbe): Omit<Budget, 'probe'> {
  const total = (each: number): number => (probe.initialDelaySeconds + probe.failureThreshold * each) * SECOND;
  return { minMs: total(probe.periodSeconds), maxMs: total(Math.max(probe.periodSeconds, probe.timeoutSeconds)) };
}

export function budgetOf(container: Container | undefined): Budget | undefined {
  if (container?.startup) return { probe: 'startup', ...allowanceOf(container.startup) };
  return container?.liveness && { probe: 'liveness', ...allowanceOf(container.liveness) };
}

export interface Moment {
  at: number;
  /** Kubernetes' word, in whole seconds, for something that happened before we looked. */
  reported: boolean;
}

/** When a pod first passed each milestone, up to `now`. */
export function momentsOf(
  history: BackendHistory,
  key: string,
  now: number,
): Partial<Record<Milestone | 'created', Moment>> {
  const moments: Partial<Record<Milestone | 'created', Moment>> = {};
  const { sight, pod } = history.facts.tables;
  const watchedAt = (at: number): boolean => history.observer.at(at - 1)?.state === 'live' && sight.at(at - 1).size > 0;
  for (const { start, value } of pod.get(key)?.between(history.floor, now) ?? []) {
    const measured = start > history.floor && watchedAt(start);
    for (const [name, time] of Object.entries({ created: value.createdAt, ...value.reached })) {
      moments[name as Milestone] ??= { at: measured ? start : Math.min(start, time), reported: !measured };
    }
  }
  return moments;
}

/** When a lane first served, if we watched it begin to. */
export function firstServed(derived: Derivation, key: string, now: number, bornInSight: boolean): number | undefined {
  const stretches = derived.lanes.get(key)?.between(-Infinity, now) ?? [];
  const index = stretches.findIndex(({ value }) => value.does === 'serving');
  const sawItFail = stretches
    .slice(0, Math.max(0, index))
    .some(({ value }) => value.does === 'idle' || value.does === 'failing');
  return bornInSight || sawItFail ? stretches[index]?.start : undefined;
}

export function startupOf(history: BackendHistory, derived: Derivation, key: string, now: number): Startup {
  const pod = history.facts.tables.pod.get(key)?.lastKnown(now);
  if (!pod) return {};
  const { created, started, ready } = momentsOf(history, key, now);
  const serving = firstServed(derived, key, now, created?.reported === false);
  const between = (from?: number, to?: number): number | undefined =>
    from === undefined || to === undefined ? undefined : to - from;
  // A pod that was Ready when we came may have been restarted or unready since it was born.
  const firstLife = !ready?.reported || pod.restarts === 0;
  const port = history.facts.tables.endpoint.get(key)?.lastKnown(now)?.port;
  const lastStart =
    pod.restarts > 0 ? between(pod.reached.started, pod.reached.ready) : between(started?.at, ready?.at);
  return {
    toReadyMs: firstLife ? between(created?.at, ready?.at) : undefined,
    toServingMs: between(created?.at, serving),
    gapMs: between(ready?.at, serving),
    usedMs: lastStart === undefined ? undefined : Math.max(0, lastStart),
    budget: budgetOf(servingContainer(pod.containers, port)),
  };
}
