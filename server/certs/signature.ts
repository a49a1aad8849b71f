// Which keys and signatures Go accepts: crypto/x509/x509.go, crypto/rsa and crypto/tls/handshake_client.go.
import { id_sha256, id_sha384, id_sha512, RsaSaPssParams } from '@peculiar/asn1-rsa';
import { AsnConvert } from '@peculiar/asn1-schema';
import { AlgorithmIdentifier } from '@peculiar/asn1-x509';
import type { GoRules } from './go-rules';
import { labelOf, type Parsed } from './parse';

const MAX_SERVED_RSA_BITS = 8192;

/** RSA and ECDSA with SHA-256, SHA-384 and SHA-512, and Ed25519. */
const ACCEPTED = /^1\.2\.840\.113549\.1\.1\.1[123]$|^1\.2\.840\.10045\.4\.3\.[234]$|^1\.3\.101\.112$/;
const RSA_PSS = '1.2.840.113549.1.1.10';
const INSECURE: Record<string, string> = {
  '1.2.840.113549.1.1.4': 'MD5',
  '1.2.840.113549.1.1.5': 'SHA-1',
  '1.3.14.3.2.29': 'SHA-1',
  '1.2.840.10045.4.1': 'SHA-1',
};

const rsaBits = ({ key }: Parsed): number | undefined => key?.asymmetricKeyDetails?.modulusLength;

/** Go takes PSS only with a SHA-2 hash that is also the mask's, and a salt of that hash's length. */
function isAcceptedPss(parameters: ArrayBuffer): boolean {
  const { hashAlgorithm, maskGenAlgorithm, saltLength } = AsnConvert.parse(parameters, RsaSaPssParams);
  const maskHash = maskGenAlgorithm.parameters && AsnConvert.parse(maskGenAlgorithm.parameters, AlgorithmIdentifier);
  const salts: Record<string, number> = { [id_sha256]: 32, [id_sha384]: 48, [id_sha512]: 64 };
  return maskHash?.algorithm === hashAlgorithm.algorithm && salts[hashAlgorithm.algorithm] === saltLength;
}

function weakKeyProblem(certificate: Parsed, { minRsaBits }: GoRules): string | undefined {
  const bits = rsaBits(certificate) ?? Infinity;
  if (bits >= minRsaBits) return undefined;
  return `${labelOf(certificate)} has a ${bits}-bit RSA key, and Go demands at least ${minRsaBits} bits`;
}

export function oversizedKeyProblem(certificate: Parsed): string | undefined {
  const bits = rsaBits(certificate) ?? 0;
  if (bits <= MAX_SERVED_RSA_BITS) return undefined;
  return `${labelOf(certificate)} has a ${bits}-bit RSA key, and Go allows at most ${MAX_SERVED_RSA_BITS} bits`;
}

export function leafKeyProblem(leaf: Parsed, rules: GoRules): string | undefined {
  if (leaf.key && leaf.key.asymmetricKeyDetails?.namedCurve !== 'secp224r1') return weakKeyProblem(leaf, rules);
  return `${labelOf(leaf)} has a type of key that Go cannot use for TLS`;
}

/** Whether the parent's key made the signature, whatever Go thinks of it. */
export function isSignedBy(child: Parsed, parent: Parsed): boolean {
  return parent.key !== undefined && child.x509.verify(parent.key);
}

/** Why Go disregards a signature that the parent did make. */
export function signatureProblem(child: Parsed, parent: Parsed, rules: GoRules): string | undefined {
  // Certificates before version 3 have no way to say that they are CAs.
  if (parent.version === 3 && !parent.facts.isCa) return `the issuer ${labelOf(parent)} is not marked as a CA`;
  if (!parent.maySignCertificates) return `the key usage of the issuer ${labelOf(parent)} lacks certSign`;
  const { algorithm, parameters } = child.signatureAlgorithm;
  if (ACCEPTED.test(algorithm) || (algorithm === RSA_PSS && parameters && isAcceptedPss(parameters))) {
    return weakKeyProblem(parent, rules);
  }
  return `${labelOf(child)} is signed with ${INSECURE[algorithm] ?? `algorithm ${algorithm}`}, which Go refuses`;
}
