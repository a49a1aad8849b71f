import { compareText, getOrCreate, groupBy, maxBy } from '../collections';
import { type BackendState, type Calls, SINGLE } from '../model/facts';
import { compareStatus, isFailing, type Status } from '../model/finding';
import { NO_ENDPOINT, probeKey } from '../model/probe';
import { type Target, takesRequests } from '../model/target';
import { SECOND } from '../text';
import { type Answer, answerOf, DEPTHS, type Depth, detailOf, type Fault, PENDING } from './answer';

/** A target's status with its root cause. */
export interface Health extends Partial<Fault> {
  status: Status;
  depth?: Depth;
  /** Not a run of failed attempts, so it confirms no outage: a slow answer, or a few errors in the counters. */
  soft?: 'stall' | 'counted';
  /** Only the API server's counters show it, and they do not say when it began or ended. */
  counted?: true;
}

export interface Judgement {
  target: Target;
  health: Health;
  /** By endpoint key, whether in rotation or not. */
  answers: ReadonlyMap<string, Answer>;
}

/** As many reads of the counters as there are attempts in an outage by default. */
const READS_TO_CONFIRM = 3;
/** The counters are not read at one instant, so a call can show a read ahead of its failure. */
const NEARLY_ALL = 0.98;

const down = (code: string, detail: string): Health => ({ status: 'down', code, detail });
const unknown = (code: string, detail: string): Health => ({ status: 'unknown', code, detail });

export function judgeBackend(
  state: BackendState,
  targets: Target[],
): { targets: Map<string, Judgement>; worst: Health } {
  const endpoints = [...state.endpoint].sort(([a], [b]) => compareText(a, b));
  const reviewed = new Set<string>();
  for (const key of state.probe.keys())
    if (key.startsWith('review ')) reviewed.add(key.slice(key.lastIndexOf(' ') + 1));
  // Fifty targets on one pod mostly differ in nothing that an answer depends on.
  const shared = new Map<string, Map<string, Answer>>();
  const judgements = new Map<string, Judgement>();
  let worst: Health = { status: 'inactive' };
  for (const target of targets.toSorted((a, b) => compareText(a.id, b.id))) {
    const own = target.dormant || !takesRequests(target) || reviewed.has(target.id);
    const answers = getOrCreate(
      shared,
      own ? target.id : `${target.bundle.id} ${target.path}`,
      () => new Map(endpoints.map(([key, endpoint]) => [key, answerOf(state, key, endpoint, target)])),
    );
    const health: Health = target.dormant ? { status: 'inactive' } : healthIfCalled(state, target, answers);
    judgements.set(target.id, { target, health, answers });
    if ((compareStatus(health.status, worst.status) || depthOf(health) - depthOf(worst)) < 0) worst = health;
  }
  return { targets: judgements, worst };
}

function depthOf({ depth }: Health): number {
  return depth ? DEPTHS.indexOf(depth) : DEPTHS.length;
}

/** What a call would meet. Evidence from real calls is laid over what the probes predict. */
export function healthIfCalled(state: BackendState, target: Target, answers: ReadonlyMap<string, Answer>): Health {
  const probed =
    beforeDialling(state, target) ?? withRouting(state, target, withRoute(state, acrossEndpoints(state, answers)));
  return withSample(state, target, withCalls(state.calls.get(target.id), withDiscovery(state, target, probed)));
}

/** Faults that the objects alone make certain (apiserver util/proxy/proxy.go). */
function beforeDialling(state: BackendState, { address, bundle }: Target): Health | undefined {
  if (bundle.state === 'invalid') return down('ca-bundle-invalid', 'the caBundle holds no certificate');
  const sight = state.sight.get(SINGLE);
  if (!sight) return unknown(PENDING, 'its Service and pods have not been read yet');
  if (sight.lagging) return unknown('cannot-probe', sight.lagging);
  if (address.type === 'url') return undefined;
  const needed = sight.denied.find(({ resource }) => resource === 'services' || resource === 'endpointslices');
  if (needed) return unknown('right-missing', `no right to ${needed.verb} ${needed.resource} in ${address.namespace}`);

  const service = state.service.get(SINGLE);
  if (!service) return down('service-missing', `service "${address.name}" not found`);
  if (service.externalName) {
    return sight.routing === 'endpoints' ? down('service-unsupported', 'the Service is an ExternalName') : undefined;
  }
  if (!service.ports.some(({ port }) => port === address.port)) {
    return down('service-port-missing', `no service port ${address.port} found for service "${address.name}"`);
  }
  if (![...state.endpoint.values()].some(({ inRotation }) => inRotation)) {
    return down('no-ready-endpoints', 'no endpoint is ready');
  }
  const unroutable = service.clusterIp === 'None' && sight.routing === 'service';
  return unroutable ? down('service-unsupported', 'the Service is headless') : undefined;
}

function acrossEndpoints(state: BackendState, answers: ReadonlyMap<string, Answer>): Health {
  const inRotation = [...answers].filter(([key]) => state.endpoint.get(key)?.inRotation).map(([, answer]) => answer);
  const failing = inRotation.flatMap((answer) => (answer.state === 'failing' ? [answer] : []));
  const commonest = maxBy(groupBy(failing, ({ code }) => code).values(), (group) => group.length)?.[0];
  if (commonest) {
    const { code, detail, waitMs } = commonest;
    return { status: failing.length === inRotation.length ? 'down' : 'degraded', code, detail, waitMs };
  }
  let depth: Depth | undefined;
  for (const answer of inRotation) {
    if (answer.state !== 'serving') return unknown(answer.code, answer.detail);
    if (!depth || DEPTHS.indexOf(answer.depth) < DEPTHS.indexOf(depth)) depth = answer.depth;
  }
  return depth ? { status: 'serving', depth } : unknown(PENDING, 'not probed yet');
}

/** kube-proxy follows the endpoints up to a second late, and until then sends calls to pods that are gone. */
function withRoute(state: BackendState, health: Health): Health {
  const route = state.probe.get(probeKey('route', NO_ENDPOINT));
  if (health.status !== 'serving' || !route) return health;
  if (route.outcome === 'stalled') return unknown(PENDING, "the Service's address has not answered yet");
  if (route.outcome !== 'refused' && route.outcome !== 'unreachable' && route.outcome !== 'reset') return health;
  const fault = { code: 'service-unreachable', detail: `the Service's address: ${detailOf(route)}` };
  if (!route.unproven) return { status: 'degraded', ...fault, waitMs: route.waitMs };
  // Silence from an address that never answered is what a host with no route to Services hears.
  return route.outcome === 'unreachable' ? health : { status: 'unknown', ...fault };
}

/** Some calls pass only with --enable-aggregator-routing and some only without, and no API reveals that flag. */
function withRouting(state: BackendState, target: Target, health: Health): Health {
  const service = state.service.get(SINGLE);
  if (health.status !== 'serving' || !service || state.sight.get(SINGLE)?.routing !== 'unknown') return health;
  const doubt = (what: string, needs: string): Health =>
    unknown('routing-unknown', `${what}, which an API server calls only ${needs} --enable-aggregator-routing`);
  const contingent = [...state.endpoint.values()].find((endpoint) => endpoint.contingent)?.contingent;
  if (contingent === 'terminating') return doubt('it has only terminating endpoints', 'without');
  if (contingent) return doubt("it has only endpoints outside its Service's IP family", 'with');
  if (!service.externalName && service.clusterIp !== 'None') return health;
  const calls = state.calls.get(target.id);
  const passed = calls && !calls.sharedWith && calls.total > 0 && failedCalls(calls) === 0;
  if (passed && calls.since >= (service.provenance?.writtenAt ?? 0)) return health;
  return service.externalName
    ? doubt('its Service is an ExternalName', 'without')
    : doubt('its Service is headless', 'with');
}

function withDiscovery(state: BackendState, target: Target, health: Health): Health {
  if (!target.api || isFailing(health.status)) return health;
  const probe = state.probe.get(probeKey('discovery', NO_ENDPOINT, target.id));
  if (!probe) return unknown(PENDING, 'discovery has not been answered yet');
  if (probe.outcome === 'ok') return health.code === PENDING ? health : { status: 'serving', depth: 'discovery' };
  if (probe.outcome === 'blind') return unknown('cannot-probe', detailOf(probe));
  // Raw requests pass, and clients that look a resource up first do not find it.
  if (probe.outcome === 'stale') return { status: 'degraded', code: 'discovery-stale', detail: detailOf(probe) };
  const fault = { code: 'discovery-failing', detail: detailOf(probe) };
  if (probe.outcome === 'stalled') return { status: 'degraded', ...fault, soft: 'stall' };
  return { status: 'down', ...fault, waitMs: probe.waitMs };
}

export function failedCalls(calls: Pick<Calls, 'errors' | 'failOpens' | 'unavailable'>): number {
  return calls.errors + calls.failOpens + calls.unavailable;
}

/** Whether calls wait out their timeout before they fail. */
export function isHang({ code }: { code?: string }): boolean {
  return code === 'handler-timeout' || code === 'connection-timeout' || code === 'control-plane-unreachable';
}

/** Whether it fails by denying with code 503, which blocks requests under either failure policy. */
export function isDenial({ code, detail }: Health): boolean {
  return code === 'handler-not-ready' && /^denied|denials with code 503$/.test(detail ?? '');
}

/** The buckets are coarse: from 2.5 s the next bound is 10 s, the default timeout. */
export function isSlow(calls: Calls, { timeoutSeconds }: Target): boolean {
  const { above = 0, atMost = Infinity } = calls.slowMs ?? {};
  const timeoutMs = timeoutSeconds * SECOND;
  return !calls.sharedWith && failedCalls(calls) === 0 && above >= timeoutMs / 4 && atMost > timeoutMs / 2;
}

function withCalls(calls: Calls | undefined, health: Health): Health {
  if (!calls || calls.explained || calls.over || isFailing(health.status) || failedCalls(calls) === 0) return health;
  if (calls.sharedWith) return unknown('name-shared', 'the API server counts failed calls under a name that it shares');
  const counted: Health = {
    status: failedCalls(calls) >= calls.total * NEARLY_ALL ? 'down' : 'degraded',
    soft: calls.failingReads < READS_TO_CONFIRM ? 'counted' : undefined,
    counted: true,
  };
  if (calls.errors > 0) return { ...counted, code: 'calls-failing', detail: 'the API server counts failed calls' };
  if (calls.failOpens > 0) return { ...counted, code: 'failing-open', detail: 'the API server counts fail-opens' };
  return { ...counted, code: 'handler-not-ready', detail: 'the API server counts denials with code 503' };
}

function withSample(state: BackendState, target: Target, health: Health): Health {
  const probe = state.probe.get(probeKey('sample', NO_ENDPOINT, target.id));
  if (!probe || probe.outcome === 'blind' || probe.outcome === 'stalled') return health;
  if (probe.outcome !== 'ok') {
    const known = isFailing(health.status) && !health.soft;
    return known ? { ...health, status: 'down' } : { ...down('sample-failing', detailOf(probe)), waitMs: probe.waitMs };
  }
  // A write passes a webhook that fails open whatever it does.
  if (target.admission?.failurePolicy === 'Ignore') return health;
  // The API server's open connections still work, and the next new one will not.
  if (health.status === 'down') return { ...health, status: 'degraded' };
  return health.status === 'degraded' ? health : { status: 'serving', depth: 'sample' };
}
