// Writes certificates byte by byte, since libraries refuse to issue the broken ones that tests need.
import { createPublicKey, generateKeyPairSync, type KeyObject, randomBytes, sign } from 'node:crypto';
import { isIP } from 'node:net';

export const DAY = 86_400_000;

export function tlv(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const n = body.length;
  const length = n < 128 ? [n] : n < 256 ? [0x81, n] : [0x82, n >> 8, n & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}
export const sequence = (...parts: Uint8Array[]) => tlv(0x30, ...parts);
const integer = (n: number) => tlv(2, Buffer.from([n]));
const TRUE = tlv(1, Buffer.from([255]));

export function oid(dotted: string): Buffer {
  const [first = 0, second = 0, ...rest] = dotted.split('.').map(Number);
  const arcs = [first * 40 + second, ...rest].flatMap((arc) => {
    const bytes = [arc & 127];
    for (let left = arc >> 7; left > 0; left >>= 7) bytes.unshift(128 | (left & 127));
    return bytes;
  });
  return tlv(6, Buffer.from(arcs));
}

export const extension = (id: string, value: Buffer, critical = false) =>
  sequence(oid(id), ...(critical ? [TRUE] : []), tlv(4, value));

function time(ms: number): Buffer {
  const digits = new Date(ms).toISOString().replace(/[-:T]|\.\d+/g, '');
  return digits < '2050' ? tlv(0x17, Buffer.from(digits.slice(2))) : tlv(0x18, Buffer.from(digits));
}

function addressBytes(ip: string): Buffer {
  if (isIP(ip) === 4) return Buffer.from(ip.split('.').map(Number));
  const [head = [], tail = []] = ip.split('::').map((side) => (side ? side.split(':') : []));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
  return Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex');
}

/** A DNS name, an address, `address/mask`, `email:...` or `uri:...`. */
function generalName(name: string): Buffer {
  if (name.startsWith('email:')) return tlv(0x81, Buffer.from(name.slice(6)));
  if (name.startsWith('uri:')) return tlv(0x86, Buffer.from(name.slice(4)));
  const parts = name.split('/');
  return parts.every((part) => isIP(part)) ? tlv(0x87, ...parts.map(addressBytes)) : tlv(0x82, Buffer.from(name));
}

const KEY_USAGES = { digitalSignature: 0x80, keyEncipherment: 0x20, certSign: 0x04 };
const PURPOSES = { serverAuth: '1.3.6.1.5.5.7.3.1', clientAuth: '1.3.6.1.5.5.7.3.2', any: '2.5.29.37.0' };
const SIGNATURES: Record<string, Record<string, string>> = {
  ec: { sha1: '1.2.840.10045.4.1', sha224: '1.2.840.10045.4.3.1', sha256: '1.2.840.10045.4.3.2' },
  rsa: { sha1: '1.2.840.113549.1.1.5', sha224: '1.2.840.113549.1.1.14', sha256: '1.2.840.113549.1.1.11' },
  ed25519: { sha256: '1.3.101.112' },
};

export interface Issued {
  commonName: string;
  subject: Buffer;
  key: KeyObject;
  der: Buffer;
  certPem: string;
  keyPem: string;
}

export interface IssueOptions {
  /** Self-signed without one. */
  issuer?: Issued;
  commonName?: string;
  /** The ASN.1 string type of the common name: UTF8String by default. */
  nameTag?: number;
  names?: string[];
  notBefore?: number;
  notAfter?: number;
  key?: KeyObject;
  hash?: 'sha1' | 'sha224' | 'sha256';
  serial?: Buffer;
  version?: 1 | 3;
  /** `undefined` leaves the basic constraints out. */
  ca?: boolean;
  pathLength?: number;
  keyUsage?: (keyof typeof KEY_USAGES)[];
  purposes?: (keyof typeof PURPOSES)[];
  permitted?: string[];
  excluded?: string[];
  extensions?: Buffer[];
}

export const ecKey = (namedCurve = 'P-256') => generateKeyPairSync('ec', { namedCurve }).privateKey;
export const rsaKey = (modulusLength: number) => generateKeyPairSync('rsa', { modulusLength }).privateKey;

export const toPem = (der: Buffer) =>
  `-----BEGIN CERTIFICATE-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----\n`;

function extensionsOf(options: IssueOptions): Buffer[] {
  const { ca, pathLength, keyUsage, purposes, names, permitted, excluded } = options;
  const found = [...(options.extensions ?? [])];
  const subtrees = (tag: number, list?: string[]) =>
    list ? [tlv(tag, ...list.map((name) => sequence(generalName(name))))] : [];
  if (ca !== undefined) {
    const fields = [...(ca ? [TRUE] : []), ...(pathLength === undefined ? [] : [integer(pathLength)])];
    found.push(extension('2.5.29.19', sequence(...fields), true));
  }
  if (keyUsage?.length) {
    const bits = keyUsage.reduce((sum, usage) => sum | KEY_USAGES[usage], 0);
    found.push(extension('2.5.29.15', tlv(3, Buffer.from([Math.log2(bits & -bits), bits])), true));
  }
  if (purposes?.length) found.push(extension('2.5.29.37', sequence(...purposes.map((p) => oid(PURPOSES[p])))));
  if (names?.length) found.push(extension('2.5.29.17', sequence(...names.map(generalName))));
  if (permitted || excluded)
    found.push(extension('2.5.29.30', sequence(...subtrees(0xa0, permitted), ...subtrees(0xa1, excluded)), true));
  return found;
}

function issue(options: IssueOptions & { commonName: string; notAfter: number }): Issued {
  const { commonName, key = ecKey(), hash = 'sha256', version = 3 } = options;
  const subject = sequence(tlv(0x31, sequence(oid('2.5.4.3'), tlv(options.nameTag ?? 0x0c, Buffer.from(commonName)))));
  const signer = options.issuer ?? { key, subject };
  const keyType = String(signer.key.asymmetricKeyType);
  const algorithm = sequence(oid(String(SIGNATURES[keyType]?.[hash])), ...(keyType === 'rsa' ? [tlv(5)] : []));
  const extensions = version === 3 ? extensionsOf(options) : [];
  const body = sequence(
    ...(version === 3 ? [tlv(0xa0, integer(2))] : []),
    tlv(2, options.serial ?? Buffer.concat([Buffer.from([1]), randomBytes(8)])),
    algorithm,
    signer.subject,
    sequence(time(options.notBefore ?? Math.min(Date.now(), options.notAfter) - DAY), time(options.notAfter)),
    subject,
    createPublicKey(key).export({ type: 'spki', format: 'der' }),
    ...(extensions.length ? [tlv(0xa3, sequence(...extensions))] : []),
  );
  const signature = sign(keyType === 'ed25519' ? null : hash, body, signer.key);
  const der = sequence(body, algorithm, tlv(3, Buffer.from([0]), signature));
  const keyPem = key.export({ type: 'pkcs8', format: 'pem' }).toString();
  return { commonName, subject, key, der, certPem: toPem(der), keyPem };
}

/** A root, or an intermediate if given an issuer. */
export const issueCa = (options: IssueOptions = {}) =>
  issue({
    commonName: options.issuer ? `CA under ${options.issuer.commonName}` : 'Test root',
    notAfter: Date.now() + 3650 * DAY,
    ca: true,
    keyUsage: ['digitalSignature', 'certSign'],
    ...options,
  });

export const issueLeaf = (serverName: string, options: IssueOptions = {}) =>
  issue({
    commonName: serverName,
    notAfter: Date.now() + 365 * DAY,
    names: [serverName],
    ca: false,
    keyUsage: ['digitalSignature'],
    purposes: ['serverAuth'],
    ...options,
  });
