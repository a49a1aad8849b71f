import { z } from 'zod';
import { Certificate, Trust } from './certificate';
import { Probe } from './probe';
import { LabelSelector, Labels } from './selector';
import { Provenance, Target } from './target';
import { Pod, PortReference, Workload } from './workload';

/** An RBAC right that Hookline asked for and was denied. */
export const Right = z.object({ verb: z.string(), resource: z.string(), namespace: z.string().optional() });
export type Right = z.infer<typeof Right>;

export const Via = z.enum(['direct', 'port-forward']);
export type Via = z.infer<typeof Via>;

/** Hookline's own state. Whatever happens while it is not `live` is no data. */
const Observer = z.object({
  state: z.enum(['live', 'stale', 'off']),
  message: z.string().optional(),
  context: z.string(),
  version: z.string().optional(),
  denied: z.array(Right),
  /** From the first failed attempt to the one that confirms an outage. */
  outageAfterMs: z.number(),
});
export type Observer = z.infer<typeof Observer>;

/** 34, of the API server's "v1.34.3-gke.1". */
export function minorOf(version: string | undefined): number | undefined {
  const minor = /^v?1\.(\d+)/.exec(version ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor);
}

const ApiResource = z.object({
  name: z.string(),
  kind: z.string(),
  namespaced: z.boolean(),
  subresources: z.array(z.object({ name: z.string(), group: z.string(), version: z.string(), kind: z.string() })),
});
export type ApiResource = z.infer<typeof ApiResource>;

/** A controller's report that a webhook kept it from creating something: nearly always a pod. */
const Casualty = z.object({
  namespace: z.string(),
  kind: z.string(),
  name: z.string(),
  webhook: z.string(),
  /** The webhook answered, with a denial. */
  denied: z.boolean(),
  reportedAt: z.number(),
});
export type Casualty = z.infer<typeof Casualty>;

export const CLUSTER_FACTS = {
  /** One, under the empty key. */
  observer: Observer,
  /** By name. `stuck` is what the namespace controller says holds up its deletion. */
  namespace: z.object({ labels: Labels, terminating: z.boolean(), stuck: z.string().optional() }),
  node: z.object({ ready: z.boolean(), cordoned: z.boolean(), bootId: z.string() }),
  crd: z.object({ established: z.boolean() }),
  /** One, under the empty key: whether the API server's metrics can be read. */
  counters: z.object({ state: z.enum(['read', 'denied', 'unreadable']) }),
  /** Aggregated discovery, by `group/version`. The core group's key is `/v1`. */
  api: z.object({ stale: z.boolean(), resources: z.array(ApiResource) }),
  /** By `namespace/Kind/name`. */
  casualty: Casualty,
};

/** How well Hookline sees one backend. Absent until the backend's watches have synced. */
const Sight = z.object({
  via: Via,
  /** Whether we sit on the cluster's network, so that an address that fails us would fail the API server too. */
  inside: z.boolean(),
  /** The namespace of Hookline's own pod. */
  home: z.string().optional(),
  /** How the API server picks an address for a Service: --enable-aggregator-routing, which no API reveals. */
  routing: z.enum(['unknown', 'service', 'endpoints']),
  denied: z.array(Right),
  /** Set while one of its watches is not current. */
  lagging: z.string().optional(),
  /** Other namespaces with a Service of this name, while it is missing from its own. */
  elsewhere: z.array(z.string()),
});
export type Sight = z.infer<typeof Sight>;

const Service = z.object({
  /** "None" when headless. */
  clusterIp: z.string().optional(),
  externalName: z.string().optional(),
  selector: Labels.optional(),
  ports: z.array(z.object({ name: z.string(), port: z.number(), targetPort: PortReference })),
  provenance: Provenance.optional(),
});
export type Service = z.infer<typeof Service>;

const Endpoint = z.object({
  host: z.string(),
  port: z.number(),
  /** The pod behind it, if any. The pod's own fact has the same key. */
  pod: z.object({ namespace: z.string(), name: z.string() }).optional(),
  /** New connections to the backend can land here. */
  inRotation: z.boolean(),
  /** Set while the API server's routing is unknown and decides it: why only one of the two ways leads here. */
  contingent: z.enum(['terminating', 'other-family']).optional(),
});
export type Endpoint = z.infer<typeof Endpoint>;

const Event = z.object({
  object: z.string(),
  reason: z.string(),
  message: z.string(),
  reportedAt: z.number(),
});
export type Event = z.infer<typeof Event>;

/** The API server's counters for one target, from `since` until the observation's own time. */
const Calls = z.object({
  since: z.number(),
  total: z.number(),
  /** Calls that failed and so failed the request. */
  errors: z.number(),
  failOpens: z.number(),
  /** Denials with code 503. */
  unavailable: z.number(),
  /** Of all requests that went through admission. */
  share: z.number().optional(),
  /** The bucket bounds between which the 99th percentile lies. */
  slowMs: z.object({ above: z.number(), atMost: z.number().optional() }).optional(),
  /** Our probes saw a failure in this stretch too, and time it better. */
  explained: z.boolean(),
  /** They were a new target's first calls, and others passed: they count, but are taken to be over. */
  over: z.boolean().optional(),
  /** How many reads in a row, this one included, found new failures. */
  failingReads: z.number(),
  /** Other targets of the same name, to which these counts may belong just as well. */
  sharedWith: z.array(z.string()).optional(),
});
export type Calls = z.infer<typeof Calls>;

export const BACKEND_FACTS = {
  /** By target id. */
  target: Target,
  /** These three are single, under the empty key. */
  sight: Sight,
  service: Service,
  /** The time between two probes of one endpoint. `missed`: Hookline itself was held up for that long. */
  pace: z.object({ intervalMs: z.number(), missed: z.boolean().optional() }),
  endpoint: Endpoint,
  pod: Pod,
  /** By `Kind/name`. */
  workload: Workload,
  event: Event,
  /** NetworkPolicies that restrict ingress, and PodDisruptionBudgets, by name. */
  policy: z.object({ selector: LabelSelector }),
  budget: z.object({ selector: LabelSelector }),
  /** By `probeKey`. */
  probe: Probe,
  /** Served chains by their id, and Go's verdict on them by `trustKey`. */
  chain: z.array(Certificate),
  trust: Trust,
  /** By target id. */
  calls: Calls,
};

export type ClusterFacts = { [Kind in keyof typeof CLUSTER_FACTS]: z.infer<(typeof CLUSTER_FACTS)[Kind]> };
export type BackendFacts = { [Kind in keyof typeof BACKEND_FACTS]: z.infer<(typeof BACKEND_FACTS)[Kind]> };
export type Facts = ClusterFacts & BackendFacts;

/**
 * "From `at` on, this key holds this value", or nothing if it is null. `scope` is a backend's id, or CLUSTER.
 * Observations may arrive late and out of order, and a later one for the same key and time replaces the earlier.
 */
export type Observation = {
  [Kind in keyof Facts]: { at: number; scope: string; kind: Kind; key: string; value: Facts[Kind] | null };
}[keyof Facts];

export const CLUSTER = '';
export const SINGLE = '';
/** The observer's `context` when it uses its pod's own account. */
export const IN_CLUSTER = 'in-cluster';

/** Every fact of a scope that holds at one moment. */
export type State<Of> = { readonly [Kind in keyof Of]: ReadonlyMap<string, Of[Kind]> };
export type ClusterState = State<ClusterFacts>;
export type BackendState = State<BackendFacts>;

export function trustKey(chainId: string, bundleId: string): string {
  return `${chainId} ${bundleId}`;
}
