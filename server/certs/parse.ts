// OpenSSL and the ASN.1 library read the bytes. This adds what Go's crypto/x509/parser.go refuses and they accept.

import { isUtf8 } from 'node:buffer';
import { createHash, type KeyObject, X509Certificate } from 'node:crypto';
import { AsnParser } from '@peculiar/asn1-schema';
import { type AlgorithmIdentifier, Certificate as CertificateSchema } from '@peculiar/asn1-x509';
import { type AsnType, Constructed, fromBER } from 'asn1js';
import type { Certificate } from '@/lib/model/certificate';
import { printable } from '@/server/printable';
import { type Extensions, hex, Refusal, readExtensions } from './extensions';
import { LENIENT } from './go-rules';

export interface Parsed extends Extensions {
  facts: Certificate;
  x509: X509Certificate;
  /** Absent for an algorithm that Go cannot sign or verify with. */
  key?: KeyObject;
  version: number;
  hasNegativeSerial: boolean;
  signatureAlgorithm: AlgorithmIdentifier;
  /** Encoded, in hex. Go compares these byte for byte, where OpenSSL would fold case and string types. */
  rawSubject: string;
  rawIssuer: string;
  rawKey: string;
}

/** A bundle as large as an API object can be holds under 3,000 certificates, so one never evicts itself. */
const CACHE_SIZE = 4096;
const MAX_NAME_LENGTH = 256;

const KEY_ALGORITHMS = { rsa: '1.2.840.113549.1.1.1', ec: '1.2.840.10045.2.1', ed25519: '1.3.101.112' };
/** Encoded identifiers of P-224, P-256, P-384 and P-521. */
const CURVES = ['06052b81040021', '06082a8648ce3d030107', '06052b81040022', '06052b81040023'];

/** By ASN.1 tag: UTF8, Numeric, Printable, T61, IA5 and BMP strings. */
const STRING_RULES: Record<number, (bytes: Buffer) => boolean> = {
  12: isUtf8,
  18: (bytes) => /^[\d ]*$/.test(bytes.toString('latin1')),
  19: (bytes) => /^[A-Za-z\d '()+,\-./:=?*&]*$/.test(bytes.toString('latin1')),
  20: () => true,
  22: (bytes) => bytes.every((byte) => byte < 128),
  30: (bytes) => bytes.length % 2 === 0,
};

const childrenOf = (node: AsnType | undefined): AsnType[] => (node instanceof Constructed ? node.valueBlock.value : []);
const rawOf = (node: AsnType | undefined): string => hex(node?.valueBeforeDecodeView ?? new Uint8Array());
const contentOf = (node: AsnType): Buffer =>
  Buffer.from(node.valueBeforeDecodeView.subarray(node.idBlock.blockLength + node.lenBlock.blockLength));

function isCanonical(node: AsnType): boolean {
  const { isIndefiniteForm, length, blockLength } = node.lenBlock;
  const shortest = length < 128 ? 1 : 1 + Math.ceil(length.toString(16).length / 2);
  const isOddBoolean = node.valueBeforeDecodeView[0] === 1 && !['010100', '0101ff'].includes(rawOf(node));
  return !isOddBoolean && !isIndefiniteForm && blockLength === shortest && childrenOf(node).every(isCanonical);
}

function hasValidStrings(name: AsnType | undefined): boolean {
  return childrenOf(name)
    .flatMap(childrenOf)
    .map((attribute) => childrenOf(attribute)[1])
    .every((value) => value && STRING_RULES[value.valueBeforeDecodeView[0] ?? 0]?.(contentOf(value)));
}

/** The library rolls a 13th month over into the next year, and OpenSSL prints "Bad time value". */
function timeOf(printed: string): number {
  const time = Date.parse(printed);
  if (Number.isNaN(time)) throw new Refusal('its validity is malformed');
  return time;
}

function readKey(x509: X509Certificate, { tbsCertificate }: CertificateSchema): KeyObject | undefined {
  const { algorithm, subjectPublicKey } = tbsCertificate.subjectPublicKeyInfo;
  const parameters = algorithm.parameters;
  if (algorithm.algorithm === KEY_ALGORITHMS.rsa && parameters !== null) {
    throw new Refusal('its RSA key lacks the NULL parameters');
  }
  if (algorithm.algorithm === KEY_ALGORITHMS.ec) {
    if (!parameters || !CURVES.includes(hex(parameters))) throw new Refusal('its key is not on a named NIST curve');
    if (new Uint8Array(subjectPublicKey)[0] !== 4) throw new Refusal('its key is a compressed point');
  }
  return Object.values(KEY_ALGORITHMS).includes(algorithm.algorithm) ? x509.publicKey : undefined;
}

const oneLine = (name: string | undefined): string => printable((name ?? '').replaceAll('\n', ', '), MAX_NAME_LENGTH);

function parse(der: Buffer, fingerprint: string): Parsed {
  const x509 = new X509Certificate(der);
  const { result: tree } = fromBER(new Uint8Array(der));
  if (!x509.raw.equals(der) || !isCanonical(tree)) throw new Refusal('it is not in DER');
  const certificate = AsnParser.fromASN(tree, CertificateSchema);
  const { version, serialNumber, extensions: list = [] } = certificate.tbsCertificate;
  const [body, outerAlgorithm] = childrenOf(tree);
  // The version is optional, and the only field before the key with a context tag.
  const [, innerAlgorithm, issuer, , subject, key] = childrenOf(body).filter(({ idBlock }) => idBlock.tagClass === 1);

  if (![0, 1, 2].includes(version)) throw new Refusal('its version is unknown');
  if (rawOf(innerAlgorithm) !== rawOf(outerAlgorithm)) throw new Refusal('it names two signature algorithms');
  if (![issuer, subject].every(hasValidStrings)) throw new Refusal('its subject or issuer holds an invalid string');

  const extensions = readExtensions(version === 2 ? [...list] : []);
  return {
    ...extensions,
    x509,
    key: readKey(x509, certificate),
    version: version + 1,
    hasNegativeSerial: Buffer.from(serialNumber).readInt8() < 0,
    signatureAlgorithm: certificate.signatureAlgorithm,
    rawSubject: rawOf(subject),
    rawIssuer: rawOf(issuer),
    rawKey: rawOf(key),
    facts: {
      fingerprint,
      subject: oneLine(x509.subject),
      issuer: oneLine(x509.issuer),
      names: [...extensions.names.dns, ...extensions.names.ip].map((name) => printable(name, MAX_NAME_LENGTH)),
      notBefore: timeOf(x509.validFrom),
      notAfter: timeOf(x509.validTo),
      isCa: extensions.basicConstraints?.isCa ?? false,
    },
  };
}

function parseOrExplain(der: Buffer, fingerprint: string): Parsed | string {
  try {
    return parse(der, fingerprint);
  } catch (error) {
    return error instanceof Refusal ? error.message : 'it is malformed';
  }
}

const recent = new Map<string, Parsed | string>();

/** The certificate, or a clause that says why Go cannot parse it. */
export function parseCertificate(der: Buffer, rules = LENIENT): Parsed | string {
  const fingerprint = createHash('sha256').update(der).digest('hex');
  const parsed = recent.get(fingerprint) ?? parseOrExplain(der, fingerprint);
  recent.delete(fingerprint);
  recent.set(fingerprint, parsed);
  if (recent.size > CACHE_SIZE) recent.delete(recent.keys().next().value ?? '');
  const isRefused = typeof parsed !== 'string' && parsed.hasNegativeSerial && !rules.takesNegativeSerials;
  return isRefused ? 'its serial number is negative' : parsed;
}

export function describeCertificate(der: Buffer): Certificate | undefined {
  const parsed = parseCertificate(der);
  return typeof parsed === 'string' ? undefined : parsed.facts;
}

/** How a fault's detail names a certificate. */
export function labelOf({ facts }: Parsed): string {
  return `"${facts.subject || facts.names[0] || facts.fingerprint.slice(0, 16)}"`;
}
