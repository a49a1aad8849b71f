import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY, SECOND } from '@/lib/text';
import { log } from '@/server/log';
import { describeFileError } from '@/server/system-error';

/** A browser keeps 4,096 bytes of a cookie, so a long token takes several. */
const PART_LENGTH = 3800;
const NAMES = ['hookline-session', ...[2, 3, 4, 5].map((part) => `hookline-session-${part}`)];
const [KEY_BYTES, IV_BYTES, TAG_BYTES] = [32, 12, 16];
/** The longest that browsers allow. The token's own expiry ends it sooner. */
const LASTING_S = (400 * DAY) / SECOND;

/** The key is kept beside the history, so that a wall screen stays signed in through a restart. */
export function cookieKey(dataDir: string): Buffer {
  const fresh = randomBytes(KEY_BYTES);
  const path = join(dataDir, 'cookie.key');
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    const kept = readFileSync(path);
    if (kept.length === KEY_BYTES) return kept;
  } catch {
    // There is none yet. Any other cause shows when it is written.
  }
  try {
    writeFileSync(path, fresh, { mode: 0o600 });
  } catch (error) {
    log.warn(`A restart will sign everyone out, since ${path} cannot be written: ${describeFileError(error)}.`);
  }
  return fresh;
}

/** Browsers send a host's cookies to all its ports, so the token is sealed: the cookie opens Hookline and nothing else. */
export function seal(token: string, key: Buffer): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  const sealed = Buffer.concat([cipher.update(token), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), sealed]).toString('base64url');
}

/** `id` tells one sign-in from another. */
export function unseal(sealed: string, key: Buffer): { id: string; token: string } | undefined {
  const bytes = Buffer.from(sealed, 'base64url');
  const iv = bytes.subarray(0, IV_BYTES);
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, iv, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const token = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
    return { id: iv.toString('hex'), token: token.toString() };
  } catch {
    return undefined;
  }
}

export function readCookies(header = ''): string {
  const pairs = header.split(';').map((pair) => pair.trim());
  return NAMES.map((name) => pairs.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1) ?? '').join('');
}

/** Set-Cookie values that leave just this behind. Lax, so that a link in an alert opens without a second sign-in. */
export function writeCookies(sealed: string, { secure, lasting }: { secure: boolean; lasting: boolean }): string[] {
  return NAMES.map((name, index) => {
    const part = sealed.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH);
    const age = part ? lasting && `Max-Age=${LASTING_S}` : 'Max-Age=0';
    return [`${name}=${part}`, 'Path=/', 'HttpOnly', 'SameSite=Lax', secure && 'Secure', age]
      .filter(Boolean)
      .join('; ');
  });
}
