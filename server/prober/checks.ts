import type { Endpoint } from '@/lib/model/facts';
import type { Probe, ProbeResult } from '@/lib/model/probe';
import { type Address, backendId, hostAndPort, serverName, type Target } from '@/lib/model/target';
import { MINUTE, SECOND } from '@/lib/text';
import { type Dial, DialError, dialTcp } from '@/server/probes/dial';
import { checkPath, type HttpTarget } from '@/server/probes/exchange';
import { handshake } from '@/server/probes/handshake';
import { sendReview } from '@/server/probes/review';
import type { Budget } from './budget';
import type { Probing } from './probing';
import { reviewSubjectOf } from './review-subject';
import { dialForward, probeDiscovery, probeProxy } from './through-api';
import type { TrustKeeper } from './trust-keeper';

/** One thing to probe, and how. */
export interface Check {
  /** When this changes, what was found no longer counts. */
  identity: string;
  budget: Budget;
  /** `steady` runs at the backend's pace. The others run until they pass, and then again after `againMs`. */
  cadence: 'steady' | 'paced' | 'backing-off';
  againMs?: number;
  timeoutMs: number;
  /** The endpoint whose entering rotation calls for a new attempt. */
  endpoint?: string;
  attempt(): Promise<Probe | undefined>;
}

/** A handshake takes milliseconds. One that takes this long has failed for any practical purpose. */
const CONNECT_TIMEOUT_MS = 5 * SECOND;
const PROXY_AGAIN_MS = 10 * MINUTE;
const STALE: ProbeResult = { outcome: 'stale', detail: "it answers, but the API server's discovery data is stale" };
const OUT_OF_REACH: ProbeResult = { outcome: 'blind', detail: 'it is no pod, so port-forward cannot reach it' };

const didNotConnect = ({ outcome }: ProbeResult): boolean => outcome === 'refused' || outcome === 'unreachable';

/** Builds the checks of one backend. */
export class Checks {
  /** Whether a pod, and the Service's address, have answered us under the NetworkPolicies that now apply. */
  readonly proven = { pods: false, route: false };
  private readonly excusedReplies = new Set<string>();
  private readonly id: string;
  private readonly serverName: string;

  constructor(
    private readonly address: Address,
    private readonly probing: Probing,
    private readonly trust: TrustKeeper,
  ) {
    this.id = backendId(address);
    this.serverName = serverName(address);
  }

  tls(key: string, endpoint: Endpoint): Check {
    const { dial, budget } = this.wayTo(endpoint);
    const { answeredAt, clock, budgets } = this.probing;
    const target = { dial, serverName: this.serverName, timeoutMs: CONNECT_TIMEOUT_MS };
    const directToPod = endpoint.pod !== undefined && budget === budgets.direct;
    const attempt = async (): Promise<Probe> => {
      const startedAt = clock.now();
      const { chain, ...result } = await handshake(target);
      if (chain?.length && directToPod) {
        this.proven.pods = true;
        answeredAt.set(this.id, clock.now());
      }
      if (chain?.length) return { ...result, chain: this.trust.identify(chain) };
      if (budget === budgets.forward && result.outcome === 'unreachable')
        return { outcome: 'blind', detail: 'the port-forward to it did not open' };
      if (!directToPod || !didNotConnect(result)) return result;
      if (!this.proven.pods) return { ...result, unproven: 'backend' };
      // If every other backend has fallen silent as well, the likelier fault is our own.
      const others = result.outcome === 'unreachable' ? [...answeredAt].filter(([id]) => id !== this.id) : [];
      const quietSince = startedAt - Math.max(0, 2 * budget.intervalMs('rest') - (clock.now() - startedAt));
      const allSilent = others.length > 1 && [...answeredAt.values()].every((at) => at < quietSince);
      return allSilent ? { ...result, unproven: 'network' } : result;
    };
    return {
      identity: hostAndPort(endpoint.host, endpoint.port),
      budget,
      cadence: 'steady',
      timeoutMs: CONNECT_TIMEOUT_MS,
      endpoint: key,
      attempt,
    };
  }

  route(clusterIp: string): Check {
    const target = {
      dial: dialTcp(clusterIp, this.address.port),
      serverName: this.serverName,
      timeoutMs: CONNECT_TIMEOUT_MS,
    };
    const attempt = async (): Promise<Probe> => {
      const { outcome, detail } = await handshake(target);
      if (outcome === 'ok' || outcome === 'wants-credentials') {
        this.proven.route = true;
        return { outcome: 'ok' };
      }
      return { outcome, detail, unproven: this.proven.route ? undefined : 'backend' };
    };
    return {
      identity: clusterIp,
      budget: this.probing.budgets.direct,
      cadence: 'steady',
      timeoutMs: CONNECT_TIMEOUT_MS,
      attempt,
    };
  }

  /** `life` names one run of the pod's containers. */
  path(key: string, endpoint: Endpoint, life: string, target: Target): Check {
    const { budget, request } = this.requestTo(endpoint, target);
    const attempt = async (): Promise<Probe | undefined> => {
      const result = await checkPath(request);
      return didNotConnect(result) ? undefined : result;
    };
    return { identity: life, budget, cadence: 'backing-off', timeoutMs: request.timeoutMs, endpoint: key, attempt };
  }

  review(key: string, endpoint: Endpoint, life: string, target: Target, always: boolean): Check {
    const { budget, request } = this.requestTo(endpoint, target);
    const { journal, clock } = this.probing;
    let subject: ReturnType<typeof reviewSubjectOf>;
    const attempt = async (): Promise<Probe | undefined> => {
      const { api, namespace } = journal.fold.cluster.tables;
      subject ??= reviewSubjectOf(target, { api: api.at(clock.now()), namespace: namespace.at(clock.now()) });
      if (!subject) return { outcome: 'blind', detail: 'the cluster serves no resource that its rules match' };
      const result = await sendReview({ ...request, subject });
      return didNotConnect(result) ? undefined : this.unlessUsual(target, result);
    };
    const identity = `${life} ${target.path} ${target.timeoutSeconds} ${target.reviewVersions} ${always}`;
    const againMs = always ? budget.intervalMs('rest') : undefined;
    return { identity, budget, cadence: 'paced', againMs, timeoutMs: request.timeoutMs, endpoint: key, attempt };
  }

  proxy(key: string, { pod, port }: Endpoint & Required<Pick<Endpoint, 'pod'>>, life: string): Check {
    const { connection, budgets } = this.probing;
    const attempt = (): Promise<Probe | undefined> => probeProxy(connection, pod, port, CONNECT_TIMEOUT_MS);
    return {
      identity: life,
      budget: budgets.api,
      cadence: 'backing-off',
      againMs: PROXY_AGAIN_MS,
      timeoutMs: CONNECT_TIMEOUT_MS,
      endpoint: key,
      attempt,
    };
  }

  discovery({ path, api }: Target): Check {
    const { connection, budgets, settings } = this.probing;
    const timeoutMs = settings.discoveryTimeout;
    return {
      identity: path,
      budget: budgets.api,
      cadence: 'steady',
      timeoutMs,
      attempt: async () => {
        const result = await probeDiscovery(connection, path, timeoutMs);
        return result.outcome === 'ok' && (await this.probing.isStale(`${api?.group}/${api?.version}`))
          ? STALE
          : result;
      },
    };
  }

  /** Some healthy handlers answer 400 or 500 to a made-up object. A new pod that answers as the old ones did is no worse. */
  private unlessUsual(target: Target, result: ProbeResult): ProbeResult {
    if (result.httpStatus !== 400 && result.httpStatus !== 500) return result;
    const reply = `${target.id} ${result.httpStatus}`;
    if (this.probing.takesBaseline) this.excusedReplies.add(reply);
    return this.excusedReplies.has(reply)
      ? { outcome: 'blind', detail: `it answers reviews with HTTP ${result.httpStatus}, as the old pods did` }
      : result;
  }

  private requestTo(endpoint: Endpoint, { path, timeoutSeconds }: Target): { budget: Budget; request: HttpTarget } {
    const { dial, budget } = this.wayTo(endpoint);
    const host = hostAndPort(this.serverName, this.address.port);
    return { budget, request: { dial, serverName: this.serverName, host, path, timeoutMs: timeoutSeconds * SECOND } };
  }

  private wayTo({ host, port, pod }: Endpoint): { dial: Dial; budget: Budget } {
    const { vantage, budgets, connection } = this.probing;
    if (pod && vantage.via === 'port-forward')
      return { dial: dialForward(connection, pod, port), budget: budgets.forward };
    // A URL or an ExternalName may well be public. An address in a slice means something only on the cluster's network.
    const isName = this.address.type === 'url' || !/^[\d.]+$|:/.test(host);
    const dial: Dial =
      vantage.inside || isName ? dialTcp(host, port) : () => Promise.reject(new DialError(OUT_OF_REACH));
    return { dial, budget: budgets.direct };
  }
}
