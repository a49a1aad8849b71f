import { sum } from '../collections';
import { lengthOf } from '../fold/series';
import { PENDING } from '../health/answer';
import { healthIfCalled, type Judgement } from '../health/judgement';
import { isFailing } from '../model/finding';
import { NO_ENDPOINT, probeKey } from '../model/probe';
import type { BackendReport } from '../rules/scene';
import { SECOND } from '../text';
import { sawRouting } from './measure';
import { PROXY_LAG_MS } from './stops';

/** Why a call might not pass yet. It is `blind` if Hookline cannot tell, and not because something fails. */
export interface Obstacle {
  text: string;
  blind: boolean;
}

/**
 * How long a target must have served. Where we go through the Service, that is until kube-proxy has dropped any old
 * endpoint. Where we cannot, time is all that there is to go by.
 */
const HOLD_MS = { routed: PROXY_LAG_MS, unseen: 3 * SECOND };

/** Undefined if a real call would pass at this time. */
export function obstacleTo(backend: BackendReport, { target, answers }: Judgement, at: number): Obstacle | undefined {
  // A target that matches no request yet may be given its rules at any moment.
  const { status, code, detail, depth } = healthIfCalled(backend.state, target, answers);
  if (code === PENDING) return { text: 'is being probed', blind: true };
  if (status !== 'serving') return { text: `is ${status} (${detail})`, blind: !isFailing(status) };
  if (target.conversion && backend.cluster.crd.get(target.configuration)?.established === false) {
    return { text: 'has a CRD that is not Established', blind: false };
  }
  const route = backend.state.probe.get(probeKey('route', NO_ENDPOINT));
  if (route && route.outcome !== 'ok' && depth !== 'sample' && depth !== 'discovery') {
    const way = 'If only this machine has no way to Services, use --via port-forward or --sample';
    return { text: `has pods that serve, but its Service's address does not answer. ${way}`, blind: true };
  }
  const hold = backend.address.type === 'url' || sawRouting(backend.history, at) ? HOLD_MS.routed : HOLD_MS.unseen;
  const lately =
    backend.history
      .derived()
      .health.get(target.id)
      ?.between(at - hold, at) ?? [];
  const servedMs = sum(lately, (each) => (['serving', 'inactive'].includes(each.value.status) ? lengthOf(each) : 0));
  if (servedMs >= hold) return undefined;
  return { text: 'serves, and is being confirmed', blind: !lately.some(({ value }) => isFailing(value.status)) };
}
