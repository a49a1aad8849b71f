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
