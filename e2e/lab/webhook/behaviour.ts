import type { SecureContextOptions } from 'node:tls';

/** A served chain, leaf first, and the leaf's key. Both are PEM. */
export interface Identity {
  cert: string;
  key: string;
}

/** What happens to a new connection. `silent` accepts it and says nothing; `closed` does not listen. */
export type Transport = 'tls' | 'plain' | 'silent' | 'reset' | 'closed' | 'malformed-certificate';

/** What happens to a request. A number is a bare HTTP status. */
export type Fault =
  | number
  | 'none'
  | 'hang'
  | 'endless'
  | 'drop'
  | 'not-json'
  // Reviews of both kinds.
  | 'wrong-uid'
  | 'wrong-kind'
  | 'no-response'
  // Admission only.
  | 'deny'
  | 'deny-503'
  | 'patch'
  | 'patch-without-type'
  // Conversion only.
  | 'conversion-failed'
  // APIServices only: the group answers, and the API server's copy of its discovery goes stale.
  | 'corrupt-aggregated-discovery';

/** Everything about a lab webhook server that a scenario can choose, at its start or while it runs. */
export interface Behaviour {
  identity?: Identity;
  transport?: Transport;
  tls?: Pick<SecureContextOptions, 'minVersion' | 'maxVersion' | 'ciphers' | 'ecdhCurve'>;
  /** Demands a client certificate issued by this CA. */
  clientCa?: string;
  /** Listens on the pod's loopback alone, where port-forward reaches it and the API server does not. */
  loopbackOnly?: boolean;
  fault?: Fault;
  /** The HTTP status and the Content-Type of a well-formed answer. */
  status?: number;
  contentType?: string;
  /** Holds every answer back for this long. */
  delayMs?: number;
  /** Holds every request until this is unset, as a frozen process would. */
  stalled?: boolean;
  listenAfterMs?: number;
  /** Until then admission is denied with code 503, and the rest gets HTTP 503. Counted from the start. */
  syncAfterMs?: number;
  /** Overrides `syncAfterMs`, for a scenario that decides the moment itself. */
  synced?: boolean;
  /** When /readyz passes. By default, once it listens and is synced. */
  ready?: 'always' | 'listening' | 'synced' | 'never';
  /** After SIGTERM it serves on for this long, with `Connection: close`. By default it exits at once. */
  drainMs?: number;
  /** Keeps connections open during the drain, which loses calls at its end. */
  keepAliveWhileDraining?: boolean;
  /** `Connection: close` on every answer, so that the API server's pool hides no endpoint. */
  closeConnections?: boolean;
  /** An APIService's group, and whether it answers aggregated discovery as well as the legacy kind. */
  group?: string;
  legacyDiscoveryOnly?: boolean;
}

/** A change while it runs. With `forMs` the changed fields go back afterwards. */
export interface Change extends Behaviour {
  forMs?: number;
  dropConnections?: boolean;
}

/** One line of a server's own record. `serving` means that it listens, is synced and has no fault. */
export interface RecordEntry {
  at: number;
  server: string;
  event: 'started' | 'listening' | 'serving' | 'not-serving' | 'terminating' | 'stopped' | 'call';
  call?: { method: string; url: string; headers: Record<string, string | string[] | undefined>; body: string };
}
