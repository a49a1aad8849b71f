import { SINGLE } from '@/lib/model/facts';
import { NO_ENDPOINT, type Probe, probeKey } from '@/lib/model/probe';
import { type Target, takesRequests } from '@/lib/model/target';
import type { Objects } from '@/server/collector/service-follower';
import type { Declared } from '@/server/objects/targets';
import type { Check, Checks } from './checks';
import type { Probing } from './probing';

/** What the cluster says about a backend. */
export interface Plan {
  declared: Declared[];
  objects: Objects;
}

/** What probing it has shown so far. */
interface Known {
  handshakeOf(endpoint: string): Probe | undefined;
  askedReviews: ReadonlyMap<string, number>;
  mayProxy: boolean;
}

export function isListening(probe: Probe | undefined): boolean {
  return probe?.outcome === 'ok' || probe?.outcome === 'wants-credentials';
}

/** The checks that a backend calls for, by probe key. Each rung waits for the one below it. */
export function wantedChecks(
  { declared, objects }: Plan,
  checks: Checks,
  { options, vantage, settings }: Probing,
  { handshakeOf, askedReviews, mayProxy }: Known,
): Map<string, () => Check> {
  const targets = declared.map(({ target }) => target).filter((target) => options.wants?.(target) ?? true);
  const callable = targets.filter((target) => takesRequests(target) && !target.dormant);
  const reviewsOf = (target: Target): ReturnType<typeof options.reviews> =>
    options.reviews(target) === 'never' && askedReviews.has(target.id) ? 'until-answered' : options.reviews(target);
  const wanted = new Map<string, () => Check>();
  let routable = false;
  let faulty = false;
  for (const [key, endpoint] of targets.length > 0 ? objects.endpoint : []) {
    wanted.set(probeKey('tls', key), () => checks.tls(key, endpoint));
    const tls = handshakeOf(key);
    const life = `${endpoint.host} ${endpoint.port} ${objects.pod.get(key)?.restarts} ${tls?.outcome}`;
    if (endpoint.inRotation && tls) {
      routable ||= isListening(tls) && endpoint.contingent !== 'other-family';
      faulty ||= !isListening(tls);
    }
    const { pod } = endpoint;
    const confirmable = tls?.outcome === 'ok' || tls?.outcome === 'refused' || tls?.outcome === 'unreachable';
    if (pod && endpoint.inRotation && confirmable && mayProxy) {
      wanted.set(probeKey('proxy', key), () => checks.proxy(key, { ...endpoint, pod }, life));
    }
    for (const target of tls?.outcome === 'ok' ? callable : []) {
      wanted.set(probeKey('path', key, target.path), () => checks.path(key, endpoint, life, target));
      const reviews = reviewsOf(target);
      if (reviews === 'never') continue;
      wanted.set(probeKey('review', key, target.id), () =>
        checks.review(key, endpoint, life, target, reviews === 'always'),
      );
    }
  }
  // While a pod fails, the Service's address fails at random, and that would tell us nothing more.
  const clusterIp = objects.service.get(SINGLE)?.clusterIp;
  if (
    routable &&
    !faulty &&
    clusterIp &&
    clusterIp !== 'None' &&
    vantage.via === 'direct' &&
    settings.routing !== 'endpoints'
  ) {
    wanted.set(probeKey('route', NO_ENDPOINT), () => checks.route(clusterIp));
  }
  for (const target of targets.filter(({ api }) => api)) {
    wanted.set(probeKey('discovery', NO_ENDPOINT, target.id), () => checks.discovery(target));
  }
  return wanted;
}
