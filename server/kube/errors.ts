import { errorCode } from '@/server/system-error';
import { UserError } from '@/server/user-error';
import type { Connection } from './connection';

/** Nothing names a cluster: no kubeconfig, and no in-cluster account. */
export class NoClusterError extends UserError {}

/** Credentials could not be had. The message is a whole sentence and quotes none of them. */
export class CredentialError extends UserError {}

/** The API server answered with a failure. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly status: number,
    readonly reason: string,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** `refused` and `reset` are the pod's doing. `forbidden` and `unavailable` say nothing about the pod. */
export type ForwardFailure = 'refused' | 'reset' | 'forbidden' | 'unavailable';

export class ForwardError extends Error {
  override readonly name = 'ForwardError';

  constructor(
    readonly kind: ForwardFailure,
    message: string,
  ) {
    super(message);
  }
}

/** The same kind of error as `AbortSignal.timeout` gives. */
export function timeoutError(): Error {
  return new DOMException('The operation timed out.', 'TimeoutError');
}

export function isTimeout(error: unknown): boolean {
  return error instanceof Error && error.name === 'TimeoutError';
}

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  EPIPE: 'the connection was reset',
  ETIMEDOUT: 'the connection timed out',
  ENOTFOUND: 'the host name does not resolve',
  EAI_AGAIN: 'the host name could not be looked up',
  EHOSTUNREACH: 'there is no route to the host',
  ENETUNREACH: 'there is no route to the network',
  EPROTO: 'the TLS handshake failed',
};

/** One sentence that says why a request to the API server failed. */
export function describeFailure(error: unknown, connection: Pick<Connection, 'server' | 'context' | 'proxy'>): string {
  if (error instanceof UserError || error instanceof ForwardError) return error.message;
  const server = `API server at ${connection.server}${connection.proxy ? ` (through the proxy ${connection.proxy})` : ''}`;
  const detail = clause(error instanceof Error ? error.message : String(error));
  const code = errorCode(error);
  const rejected = `The ${server} rejected the credentials of context "${connection.context}", which may have expired: sign in again or renew them.`;
  if (error instanceof ApiError) {
    if (error.status === 401) return rejected;
    if (error.status === 403) return `The ${server} refused the request: ${detail}.`;
    if (error.status === 429) return `The ${server} is throttling requests.`;
    return `The ${server} answered ${error.status}: ${detail}.`;
  }
  if (isTimeout(error)) return `The ${server} did not answer in time.`;
  if (/ALERT_.*(CERTIFICATE|UNKNOWN_CA)/.test(code)) return rejected;
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `The certificate of the ${server} is for another name: check server and tls-server-name in the kubeconfig.`;
  }
  if (code === 'CERT_HAS_EXPIRED' || code === 'CERT_NOT_YET_VALID') {
    return `The certificate of the ${server} is outside its validity period (${detail}).`;
  }
  if (/CERT|SIGNATURE|INVALID_CA/.test(code)) {
    return `The certificate of the ${server} is not trusted (${detail}): check certificate-authority in the kubeconfig.`;
  }
  return `Cannot reach the ${server}: ${NETWORK_CAUSES[code] ?? detail}.`;
}

/** Someone else's message, fit to stand inside one sentence. */
export function clause(text: string): string {
  return text.slice(0, 500).replace(/\s+/g, ' ').trim().replace(/\.$/, '');
}
