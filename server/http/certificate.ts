import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Server } from 'node:https';
import { createSecureContext } from 'node:tls';
import { SECOND } from '@/lib/text';
import { log } from '@/server/log';
import type { Settings } from '@/server/settings';
import { describeFileError, errorCode } from '@/server/system-error';
import { UserError } from '@/server/user-error';

/** Polled, since the kubelet rotates a mounted Secret by swapping a link, which a file watch misses. */
const POLL_MS = 2 * SECOND;

export interface KeyPair {
  cert: string;
  key: string;
}

async function read(path: string, what: string): Promise<string> {
  const pem = await readFile(path, 'utf8').catch((error: unknown) => {
    throw new UserError(`Cannot read the TLS ${what} ${path}: ${describeFileError(error)}.`);
  });
  if (!pem.includes('-----BEGIN')) throw new UserError(`The TLS ${what} ${path} is not in PEM form.`);
  return pem;
}

/** Undefined if TLS is not asked for. A pair that is the same as `current` is not checked again. */
export async function readKeyPair({ tlsCert, tlsKey }: Settings, current?: KeyPair): Promise<KeyPair | undefined> {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) throw new UserError('Give both --tls-cert and --tls-key.');
  const pair = { cert: await read(tlsCert, 'certificate'), key: await read(tlsKey, 'key') };
  if (pair.cert === current?.cert && pair.key === current.key) return current;
  try {
    createSecureContext(pair);
    if (new X509Certificate(pair.cert).checkPrivateKey(createPrivateKey(pair.key))) return pair;
  } catch (error) {
    if (!errorCode(error).endsWith('KEY_VALUES_MISMATCH'))
      throw new UserError(
        `${tlsCert} and ${tlsKey} are not a certificate and an unencrypted key (${errorCode(error)}).`,
      );
  }
  throw new UserError(`The TLS key ${tlsKey} does not belong to the certificate ${tlsCert}.`);
}

/** Serves each new pair from the next connection on. A half-written one leaves the old in use. */
export function followRotation(server: Server, settings: Settings, first: KeyPair): void {
  let current = first;
  let trouble = '';
  const timer = setInterval(async () => {
    try {
      const pair = (await readKeyPair(settings, current)) ?? current;
      trouble = '';
      if (pair === current) return;
      server.setSecureContext(pair);
      current = pair;
      log.info('The new TLS certificate is in use.');
    } catch (error) {
      const message = error instanceof Error ? error.message : '';
      if (message !== trouble) log.warn(`The old TLS certificate stays in use. ${message}`);
      trouble = message;
    }
  }, POLL_MS);
  server.once('close', () => clearInterval(timer));
}
