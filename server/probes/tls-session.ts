import { constants } from 'node:crypto';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect, createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import type { ProbeResult } from '@/lib/model/probe';
import { errorCode } from '@/server/system-error';
import { type Dial, DialError, describeDialFailure, NO_ANSWER } from './dial';

export interface TlsTarget {
  dial: Dial;
  serverName: string;
  timeoutMs: number;
}

/** How long a peer gets to answer our goodbye. */
export const CLOSE_GRACE_MS = 1000;

let sharedContext: SecureContext | undefined;

/** Offers what Go's client offers: crypto/tls/defaults.go. */
function goLikeContext(): SecureContext {
  sharedContext ??= createSecureContext({
    // Chains are judged afterwards by Go's rules, so OpenSSL needs no roots and must not refuse weak keys itself.
    ca: [],
    ciphers: 'ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES+SHA1:@SECLEVEL=0',
    minVersion: 'TLSv1.2',
    ecdhCurve: 'X25519:P-256:P-384:P-521',
    sigalgs: [
      'rsa_pss_rsae_sha256:rsa_pss_rsae_sha384:rsa_pss_rsae_sha512',
      'ecdsa_secp256r1_sha256:ecdsa_secp384r1_sha384:ecdsa_secp521r1_sha512',
      'ed25519:rsa_pkcs1_sha256:rsa_pkcs1_sha384:rsa_pkcs1_sha512',
    ].join(':'),
    secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  });
  return sharedContext;
}

/** OpenSSL has shared signature algorithms on a client only after a CertificateRequest. */
export function wasAskedForCertificate(socket: TLSSocket): boolean {
  return (socket.getSharedSigalgs()?.length ?? 0) > 0;
}

const NOT_TLS = /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|RECORD_LAYER_FAILURE|UNKNOWN_PROTOCOL)$/;

function describeTlsFailure(error: unknown, asked: boolean): ProbeResult {
  if (error instanceof DialError) return error.result;
  const code = errorCode(error);
  // A reset can overtake the alert that explains it.
  if (asked && (code.includes('_ALERT_') || (error instanceof Error && 'syscall' in error))) {
    return { outcome: 'wants-credentials', detail: 'it demands a client certificate' };
  }
  if (NOT_TLS.test(code)) return { outcome: 'not-tls', detail: 'it answered with something other than TLS' };
  // Under TLS 1.2 OpenSSL insists on the leaf's key usage, which Go ignores.
  if (code === 'ERR_SSL_BAD_ECC_CERT' || code === 'ERR_SSL_ECC_CERT_NOT_FOR_SIGNING') {
    return { outcome: 'blind', detail: "OpenSSL refuses the certificate's key usage, which Go ignores" };
  }
  if (/^ERR_O?SSL_/.test(code)) {
    const reason = code.replace(/^ERR_O?SSL_((SSLV3|SSL\/TLS|TLSV13?)_)?/, '');
    return { outcome: 'tls-failed', detail: `TLS failed (${reason.replaceAll('_', ' ').toLowerCase()})` };
  }
  if (code.startsWith('HPE_')) return { outcome: 'invalid-response', detail: 'the reply is not HTTP/1.1' };
  if (code === 'EPROTO') return { outcome: 'tls-failed', detail: 'TLS failed (protocol error)' };
  if (['', 'ECONNRESET', 'EPIPE'].includes(code) || code.startsWith('ERR_S')) {
    return { outcome: 'reset', detail: 'it closed the connection' };
  }
  return describeDialFailure(error);
}

export interface Session<T> {
  socket: TLSSocket;
  /** Settles the probe, then closes politely. The first of `finish` and `fail` counts. */
  finish(value: T): void;
  fail(error: unknown): void;
}

export interface Conversation<T> {
  /** The handshake is complete. */
  start(session: Session<T>): void;
  /** Turns a failure into the probe's value. It may be called with a socket that is about to be destroyed. */
  failed(result: ProbeResult, socket?: TLSSocket): T;
}

/** One unverified TLS connection under one deadline. Never rejects, and leaves nothing open. */
export function converse<T>(target: TlsTarget, conversation: Conversation<T>): Promise<T> {
  return new Promise((resolve) => {
    const dialling = new AbortController();
    let settled = false;
    let secured = false;
    let stream: Duplex | undefined;
    let socket: TLSSocket | undefined;

    const hangUp = (): void => {
      socket?.destroy();
      stream?.destroy();
    };
    const finish = (value: T): void => {
      if (settled) return;
      settled = true;
      clearTimeout(timer);
      resolve(value);
      if (!secured || !socket || socket.destroyed) return;
      // Go servers log a connection that is dropped without close_notify.
      timer = setTimeout(hangUp, CLOSE_GRACE_MS).unref();
      socket.end().resume();
    };
    const giveUp = (result: ProbeResult): void => {
      if (!settled) finish(conversation.failed(result, socket));
    };
    const fail = (error: unknown): void => {
      if (settled) return;
      giveUp(describeTlsFailure(stream?.errored instanceof DialError ? stream.errored : error, asked()));
    };
    const asked = (): boolean => socket !== undefined && wasAskedForCertificate(socket);

    let timer = setTimeout(() => {
      const detail = secured ? 'no reply in time' : 'no answer to the TLS handshake';
      giveUp(stream ? { outcome: 'timeout', detail } : NO_ANSWER);
      if (stream) hangUp();
      else dialling.abort();
    }, target.timeoutMs);

    const secure = (opened: Duplex): void => {
      stream = opened.on('error', fail);
      if (settled || opened.destroyed) {
        fail(opened.errored);
        hangUp();
        return;
      }
      const tls = startTls(opened, target.serverName, fail);
      socket = tls;
      tls.on('close', () => {
        fail(undefined);
        clearTimeout(timer);
        opened.destroy();
      });
      tls.on('secureConnect', () => {
        secured = true;
        conversation.start({ socket: tls, finish, fail });
      });
    };

    const open = async (): Promise<void> => secure(await target.dial(dialling.signal));
    open().catch((error: unknown) => {
      giveUp(describeDialFailure(error));
      hangUp();
    });
  });
}

function startTls(stream: Duplex, serverName: string, fail: (error: unknown) => void): TLSSocket {
  const name = serverName.replace(/^\[|\]$|\.$/g, '');
  const socket = connect({
    socket: stream,
    servername: isIP(name) ? '' : name,
    secureContext: goLikeContext(),
    rejectUnauthorized: false,
    ALPNProtocols: ['http/1.1'],
  });
  // Node forgets the chain and the certificate request before it emits 'error', so look while it still knows.
  const destroy = socket.destroy.bind(socket);
  socket.destroy = (error?: Error): TLSSocket => {
    if (error) fail(error);
    return destroy(error);
  };
  return socket.on('error', (error: Error) => {
    fail(error);
    socket.destroy();
  });
}
