import { lookup } from 'node:dns';
import { connect, type LookupFunction } from 'node:net';
import type { Duplex } from 'node:stream';
import type { ProbeResult } from '@/lib/model/probe';
import { errorCode } from '@/server/system-error';
import { belongsToApiServerHost } from './address-guard';

/** Opens a byte stream. The signal fires only if the probe gives up first; afterwards the probe owns the stream. */
export type Dial = (signal: AbortSignal) => Promise<Duplex>;

/** A failure whose meaning the dialler knows. */
export class DialError extends Error {
  readonly result: ProbeResult;

  constructor(result: ProbeResult) {
    super(result.detail ?? result.outcome);
    this.result = result;
  }
}

export const NO_ANSWER: ProbeResult = { outcome: 'unreachable', detail: 'no answer to the connection attempt' };
const GUARDED: ProbeResult = { outcome: 'blind', detail: "the address belongs to the API server's own host" };

const CONNECT_FAILURES: Record<string, ProbeResult> = {
  ECONNREFUSED: { outcome: 'refused', detail: 'connection refused' },
  ECONNRESET: { outcome: 'reset', detail: 'connection reset' },
  ETIMEDOUT: NO_ANSWER,
  EHOSTUNREACH: { outcome: 'unreachable', detail: 'no route to host' },
  EHOSTDOWN: { outcome: 'unreachable', detail: 'host is down' },
  ENETUNREACH: { outcome: 'unreachable', detail: 'network is unreachable' },
  ENOTFOUND: { outcome: 'unresolved', detail: 'no such host' },
};

/** What does not point at the peer is our own trouble: descriptors, ports, a local firewall or our resolver. */
export function describeDialFailure(error: unknown): ProbeResult {
  if (error instanceof DialError) return error.result;
  const code = errorCode(error);
  return (
    CONNECT_FAILURES[code] ?? { outcome: 'blind', detail: `Hookline could not connect (${code || 'no cause given'})` }
  );
}

/** Judges the very addresses that will be dialled, so a name cannot change between the check and the dial. */
export function guardLookup(resolve: LookupFunction): LookupFunction {
  return (host, options, done) =>
    resolve(host, options, (error, found, family) => {
      if (error) return done(error, found, family);
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
      done(addresses.some(belongsToApiServerHost) ? new DialError(GUARDED) : null, found, family);
    });
}

export function dialTcp(host: string, port: number): Dial {
  if (belongsToApiServerHost(host)) return () => Promise.reject(new DialError(GUARDED));
  const options = { host: host.replace(/^\[|\]$/g, ''), port, noDelay: true, lookup: guardLookup(lookup) };
  return (signal) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const socket = connect(options, () => resolve(socket));
      socket.on('error', (error) => reject(new DialError(describeDialFailure(error))));
      signal.addEventListener('abort', () => socket.destroy(new DialError(NO_ANSWER)));
    });
}
