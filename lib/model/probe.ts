import { z } from 'zod';

export const Outcome = z.enum([
  'ok',
  /** No connection: refused, no answer to the SYN or no route, or a name that does not resolve. */
  'refused',
  'unreachable',
  'unresolved',
  /** Connected, and then: closed on us, silent until the deadline, or something other than TLS. */
  'reset',
  'timeout',
  'not-tls',
  /** It answered after more than the stall threshold, or has not answered yet. */
  'stalled',
  /** TLS that Go would give up on too: no common version or cipher, or a certificate that cannot be parsed. */
  'tls-failed',
  /** It wants credentials that the API server may have and we do not: a client certificate, 401 or 403. */
  'wants-credentials',
  'not-found',
  /** HTTP 5xx, or a denial with code 503. */
  'not-ready',
  'invalid-response',
  /** An aggregated API answers, and the API server's own discovery document calls it stale. */
  'stale',
  /** The fault is ours or unknowable: no right to forward, an address we never dial, our own overload. */
  'blind',
]);
export type Outcome = z.infer<typeof Outcome>;

export const ProbeResult = z.object({
  outcome: Outcome,
  /** The observed value in a few words. The same fault gives the same words: no ports, ids or timings that vary. */
  detail: z.string().optional(),
  httpStatus: z.number().optional(),
});
export type ProbeResult = z.infer<typeof ProbeResult>;

/** A probe's outcome, as it stands until one differs. */
export const Probe = ProbeResult.extend({
  /** The id of the chain that a handshake was served. */
  chain: z.string().optional(),
  /** Whether the endpoint was in rotation when the attempt began. One that began earlier says nothing of calls. */
  inRotation: z.boolean().optional(),
  /** A failure to connect from a place that has not yet been seen to reach this backend, or any pod at all. */
  unproven: z.enum(['backend', 'network']).optional(),
  /** How much earlier the change may have happened: the time since the attempt before. */
  slackMs: z.number().optional(),
  /** How long an attempt takes to end this way, when that is long. */
  waitMs: z.number().optional(),
});
export type Probe = z.infer<typeof Probe>;

/**
 * What a probe tries, and what `probeKey` takes as its `about`:
 * - tls: a handshake with an endpoint
 * - path: an empty POST to an endpoint, about a path
 * - review: a dry-run review sent to an endpoint, about a target id
 * - proxy: the control plane's own way to an endpoint, through the pod proxy
 * - route: a handshake with the Service's address
 * - discovery: a GET through the API server, about a target id
 * - sample: the user's dry-run write, about a target id
 */
export type Check = 'tls' | 'path' | 'review' | 'proxy' | 'route' | 'discovery' | 'sample';

export const NO_ENDPOINT = '';

export function probeKey(check: Check, endpoint: string, about = ''): string {
  return `${check} ${endpoint} ${about}`;
}

export function endpointOfProbe(key: string): string {
  return key.split(' ')[1] ?? NO_ENDPOINT;
}
