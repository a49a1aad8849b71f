import { SECOND } from '@/lib/text';

export const LIMITS = {
  /** An OIDC token with a hundred groups is about 6 KiB. Sealed in cookies, this much still fits the headers. */
  tokenBytes: 12 * 1024,
  headerBytes: 32 * 1024,
  /** The largest body is the sign-in form. */
  bodyBytes: 32 * 1024,
  requestMs: 10 * SECOND,
  /** A stream sends every two seconds, so only a client that has stopped reading is silent for this long. */
  silenceMs: 40 * SECOND,
  /** For each listener, so that a flood on one leaves the other open. */
  connections: 1024,
  /** Replies wait in memory for their turn, and Node sets no bound on how many a client may ask for at once. */
  pipelined: 8,
  streams: 256,
  viewsPerStream: 8,
} as const;
