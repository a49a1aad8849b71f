// The extensions that Go reads, and its reasons to refuse them: crypto/x509/parser.go.
import { isIP } from 'node:net';
import { AsnConvert } from '@peculiar/asn1-schema';
import * as asn from '@peculiar/asn1-x509';

/** A reason of Go's to refuse a certificate that the libraries can read. */
export class Refusal extends Error {}

export const NAME_TYPES = ['dns', 'ip', 'email', 'uri'] as const;
export type Names = Record<(typeof NAME_TYPES)[number], string[]>;

export interface Extensions {
  names: Names;
  /** The encoded subject alternative names, in hex. */
  rawNames?: string;
  basicConstraints?: { isCa: boolean; maxPathLength: number };
  /** False when a key usage is stated and certSign is not part of it. */
  maySignCertificates: boolean;
  purposes: string[];
  nameConstraints?: { permitted: Names; excluded: Names };
  policies: string[];
  policyMappings: { from: string; to: string }[];
  requireExplicitPolicy?: number;
  inhibitPolicyMapping?: number;
  inhibitAnyPolicy?: number;
  subjectKeyId?: string;
  authorityKeyId?: string;
  unhandledCritical: string[];
}

export const hex = (bytes: ArrayBufferLike | Uint8Array): string =>
  Buffer.from(bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes)).toString('hex');
const count = (integer: ArrayBuffer | undefined): number | undefined => integer && Number.parseInt(hex(integer), 16);
const sizeOf = (names: Names): number => Object.values(names).flat().length;

export function isValidDomain(domain: string): boolean {
  return domain === '' || domain.split('.').every((label) => /^[!-~]+$/.test(label));
}

function sortNames(list: asn.GeneralName[]): Names {
  const names = {
    dns: list.flatMap((name) => name.dNSName ?? []),
    ip: list.flatMap((name) => name.iPAddress ?? []),
    email: list.flatMap((name) => name.rfc822Name ?? []),
    uri: list.flatMap((name) => name.uniformResourceIdentifier ?? []),
  };
  if (/\P{ASCII}/u.test(Object.values(names).join())) throw new Refusal('a name in it is not ASCII');
  return names;
}

function readAlternativeNames(value: ArrayBuffer): Names {
  const names = sortNames([...AsnConvert.parse(value, asn.SubjectAlternativeName)]);
  if (!names.ip.every(isIP)) throw new Refusal('an IP address in it has the wrong length');
  if (!names.uri.every((uri) => isValidDomain(hostOfUri(uri)))) throw new Refusal('a URI in it has an invalid host');
  return names;
}

export function hostOfUri(uri: string): string {
  return /^[^/?#]*\/\/(?:[^/?#]*@)?([^/?#]*)/.exec(uri)?.[1]?.replace(/:\d*$/, '') ?? '';
}

function readSubtrees(subtrees: asn.GeneralSubtrees | undefined): Names {
  const names = sortNames([...(subtrees ?? [])].map(({ base }) => base));
  const domains = [...names.dns, ...names.uri, ...names.email.map((email) => email.slice(email.indexOf('@') + 1))];
  const valid =
    domains.every((domain) => isValidDomain(domain.replace(/^\.(?=.)/, ''))) &&
    names.ip.every((range) => range.includes('/'));
  if (!valid) throw new Refusal('a name constraint in it is malformed');
  return names;
}

/** Stores what the extension says, and returns whether Go understands all of it. */
function readExtension(into: Extensions, { extnID, extnValue, critical }: asn.Extension): boolean {
  const value = extnValue.buffer;
  const neverCritical = [
    asn.id_ce_subjectKeyIdentifier,
    asn.id_ce_authorityKeyIdentifier,
    asn.id_pe_authorityInfoAccess,
  ];
  if (critical && neverCritical.some((id) => id === extnID))
    throw new Refusal(`extension ${extnID} may not be critical`);

  switch (extnID) {
    case asn.id_ce_subjectAltName:
      into.names = readAlternativeNames(value);
      into.rawNames = hex(value);
      return sizeOf(into.names) > 0;
    case asn.id_ce_basicConstraints: {
      const { cA, pathLenConstraint } = AsnConvert.parse(value, asn.BasicConstraints);
      into.basicConstraints = { isCa: cA, maxPathLength: Number(pathLenConstraint ?? Infinity) };
      if (into.basicConstraints.maxPathLength < 0) throw new Refusal('its path length is negative');
      return true;
    }
    case asn.id_ce_keyUsage: {
      const [first = 0, second = 0] = new Uint8Array(AsnConvert.parse(value, asn.KeyUsage).value);
      // Bits count from the top: certSign is the sixth of nine.
      into.maySignCertificates = (first === 0 && second < 0x80) || (first & 0x04) !== 0;
      return true;
    }
    case asn.id_ce_extKeyUsage:
      into.purposes = [...AsnConvert.parse(value, asn.ExtendedKeyUsage)];
      return true;
    case asn.id_ce_nameConstraints: {
      const { permittedSubtrees, excludedSubtrees } = AsnConvert.parse(value, asn.NameConstraints);
      const stated = (permittedSubtrees?.length ?? 0) + (excludedSubtrees?.length ?? 0);
      if (stated === 0) throw new Refusal('its name constraints are empty');
      into.nameConstraints = { permitted: readSubtrees(permittedSubtrees), excluded: readSubtrees(excludedSubtrees) };
      return sizeOf(into.nameConstraints.permitted) + sizeOf(into.nameConstraints.excluded) === stated;
    }
    case asn.id_ce_certificatePolicies:
      into.policies = [...AsnConvert.parse(value, asn.CertificatePolicies)].map((policy) => policy.policyIdentifier);
      if (new Set(into.policies).size < into.policies.length) throw new Refusal('it lists a policy twice');
      return true;
    case asn.id_ce_policyMappings:
      into.policyMappings = [...AsnConvert.parse(value, asn.PolicyMappings)].map((mapping) => ({
        from: mapping.issuerDomainPolicy,
        to: mapping.subjectDomainPolicy,
      }));
      return true;
    case asn.id_ce_policyConstraints: {
      const constraints = AsnConvert.parse(value, asn.PolicyConstraints);
      into.requireExplicitPolicy = count(constraints.requireExplicitPolicy);
      into.inhibitPolicyMapping = count(constraints.inhibitPolicyMapping);
      return true;
    }
    case asn.id_ce_inhibitAnyPolicy:
      into.inhibitAnyPolicy = count(AsnConvert.parse(value, asn.InhibitAnyPolicy).value);
      return true;
    case asn.id_ce_subjectKeyIdentifier:
      into.subjectKeyId = hex(AsnConvert.parse(value, asn.SubjectKeyIdentifier).buffer);
      return true;
    case asn.id_ce_authorityKeyIdentifier: {
      const { keyIdentifier } = AsnConvert.parse(value, asn.AuthorityKeyIdentifier);
      into.authorityKeyId = keyIdentifier && hex(keyIdentifier.buffer);
      return true;
    }
    case asn.id_ce_cRLDistributionPoints:
      AsnConvert.parse(value, asn.CRLDistributionPoints);
      return true;
    case asn.id_pe_authorityInfoAccess:
      AsnConvert.parse(value, asn.AuthorityInfoAccessSyntax);
      return true;
    default:
      return false;
  }
}

/** Throws where Go would refuse the certificate. */
export function readExtensions(list: asn.Extension[]): Extensions {
  if (new Set(list.map(({ extnID }) => extnID)).size < list.length) throw new Refusal('it has an extension twice');
  const extensions: Extensions = {
    names: sortNames([]),
    maySignCertificates: true,
    purposes: [],
    policies: [],
    policyMappings: [],
    unhandledCritical: [],
  };
  for (const extension of list) {
    if (!readExtension(extensions, extension) && extension.critical)
      extensions.unhandledCritical.push(extension.extnID);
  }
  return extensions;
}
