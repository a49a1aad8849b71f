import { type BackendState, type Endpoint, SINGLE, trustKey } from '../model/facts';
import { NO_ENDPOINT, type Outcome, type Probe, probeKey } from '../model/probe';
import { selects } from '../model/selector';
import { type Target, takesRequests } from '../model/target';

/** How far the evidence goes, shallowest first. */
export const DEPTHS = ['tls', 'path', 'review', 'discovery', 'sample'] as const;
export type Depth = (typeof DEPTHS)[number];

export interface Fault {
  code: string;
  detail: string;
  /** How long an attempt takes to fail this way. */
  waitMs?: number;
}

/** What one endpoint would do with one target's call. */
export type Answer = { state: 'serving'; depth: Depth } | ({ state: 'failing' | 'unknown' } & Fault);

/** The code of an answer that is on its way. */
export const PENDING = 'pending';

export const PATH_PENDING = 'the path has not been checked yet';

const pending = (detail: string): Answer => ({ state: 'unknown', code: PENDING, detail });

const HANDLER_CODES: Partial<Record<Outcome, string>> = {
  'not-found': 'path-not-found',
  timeout: 'handler-timeout',
  'not-ready': 'handler-not-ready',
  'invalid-response': 'invalid-response',
  reset: 'invalid-response',
};

export function detailOf(probe: Probe): string {
  return probe.detail ?? probe.outcome;
}

/** The NetworkPolicies that restrict who may connect to a pod. */
export function policiesOn(state: BackendState, key: string): string[] {
  const pod = state.pod.get(key);
  return [...state.policy].filter(([, { selector }]) => pod && selects(selector, pod.labels)).map(([name]) => name);
}

/** The rungs in the order in which a call meets them. The first that does not pass is the answer. */
export function answerOf(state: BackendState, key: string, endpoint: Endpoint, target: Target): Answer {
  const tls = state.probe.get(probeKey('tls', key));
  if (!tls) return pending('not probed yet');
  const proxy = state.probe.get(probeKey('proxy', key));
  const failing = (probe: Probe, code: string, detail = detailOf(probe)): Answer =>
    // A pod turns Ready moments after it mends, so only an attempt that began in rotation shows that calls fail.
    endpoint.inRotation && !probe.inRotation
      ? pending('just entered rotation')
      : { state: 'failing', code, detail, waitMs: probe.waitMs };

  if (tls.outcome === 'stalled') return pending('the handshake has not been answered yet');
  if (tls.outcome === 'blind') return { state: 'unknown', code: 'cannot-probe', detail: detailOf(tls) };
  if (tls.outcome !== 'ok' && tls.outcome !== 'wants-credentials') {
    const doubt = doubtAbout(state, key, endpoint, target, tls, proxy);
    return doubt ? { state: 'unknown', ...doubt } : failing(tls, connectionCode(tls.outcome, endpoint));
  }

  if (tls.chain && target.bundle.state !== 'skipped') {
    const trust = state.trust.get(trustKey(tls.chain, target.bundle.id));
    if (!trust) return pending('the certificate has not been checked yet');
    if (trust.fault) return failing(tls, trust.fault.code, trust.fault.detail);
  }

  if (proxy?.outcome === 'stalled') return pending('the API server has not reached it yet');
  if (proxy?.outcome === 'unreachable') return failing(proxy, 'control-plane-unreachable');
  if (proxy?.outcome === 'refused') {
    return state.sight.get(SINGLE)?.via === 'direct'
      ? failing(proxy, 'control-plane-unreachable')
      : failing(proxy, 'ready-not-serving', "it answers on the pod's localhost, and refuses on the pod's address");
  }

  const path = state.probe.get(probeKey('path', key, target.path));
  const review = state.probe.get(probeKey('review', key, target.id));
  const shutOut = [tls, path].find((probe) => probe?.outcome === 'wants-credentials');
  if (shutOut) return { state: 'unknown', code: 'probe-refused', detail: detailOf(shutOut) };
  if (!takesRequests(target) || target.dormant) return { state: 'serving', depth: 'tls' };

  if (review?.outcome === 'ok') return { state: 'serving', depth: 'review' };
  for (const probe of [review, path]) {
    const code = probe && HANDLER_CODES[probe.outcome];
    if (probe && code) return failing(probe, code);
  }
  if (review?.outcome === 'wants-credentials')
    return { state: 'unknown', code: 'probe-refused', detail: detailOf(review) };
  if (review && review.outcome !== 'blind') return pending('the review has not been answered yet');
  if (path?.outcome === 'blind') return { state: 'unknown', code: 'cannot-probe', detail: detailOf(path) };
  return path?.outcome === 'ok' ? { state: 'serving', depth: 'path' } : pending(PATH_PENDING);
}

function connectionCode(outcome: Outcome, endpoint: Endpoint): string {
  if (outcome === 'not-tls') return 'not-tls';
  if (outcome === 'tls-failed') return 'cert-unusable';
  if (outcome === 'unresolved') return 'name-unresolved';
  if (outcome === 'unreachable' || outcome === 'timeout') return 'connection-timeout';
  return endpoint.pod ? 'ready-not-serving' : 'connection-refused';
}

/** Why a failure to connect may be ours alone. We check our own way there before we blame the endpoint. */
function doubtAbout(
  state: BackendState,
  key: string,
  endpoint: Endpoint,
  target: Target,
  tls: Probe,
  proxy: Probe | undefined,
): Fault | undefined {
  if (tls.outcome === 'not-tls' || tls.outcome === 'tls-failed') return undefined;
  const doubt = (code: string, why: string): Fault => ({ code, detail: `${detailOf(tls)}, but ${why}` });
  const sight = state.sight.get(SINGLE);
  const dropped = tls.outcome === 'unreachable';
  if (dropped && state.probe.get(probeKey('discovery', NO_ENDPOINT, target.id))?.outcome === 'ok') {
    return doubt('probe-blocked', 'the API server reaches it');
  }
  if (!endpoint.pod) {
    return sight?.inside ? undefined : doubt('cannot-probe', "Hookline is not on the cluster's network");
  }
  if (proxy?.outcome === 'refused' || proxy?.outcome === 'unreachable') return undefined;
  if (sight?.via === 'port-forward') {
    const elsewhere = tls.outcome === 'refused' && proxy?.outcome === 'ok';
    return elsewhere
      ? doubt('cannot-probe', "it listens on the pod's address, where port-forward does not go")
      : undefined;
  }
  if (!dropped && tls.outcome !== 'refused') return undefined;
  if (proxy?.outcome === 'ok' && (dropped || tls.unproven)) return doubt('probe-blocked', 'the API server reaches it');
  if (!tls.unproven) return undefined;
  if (policiesOn(state, key).length > 0) return doubt('probe-blocked', 'a NetworkPolicy may shut out Hookline alone');
  return dropped ? doubt('probe-blocked', "Hookline's own way there is unproven") : undefined;
}
