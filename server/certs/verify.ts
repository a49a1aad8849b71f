// The checks of crypto/tls/handshake_client.go and crypto/x509/verify.go, in their order.
import type { Trust } from '@/lib/model/certificate';
import { distinct, type Roots, readBundle, systemRootsMentioning } from './bundle';
import { goRulesOf } from './go-rules';
import { isValidFor, nameConstraintProblem } from './names';
import { labelOf, type Parsed, parseCertificate } from './parse';
import { type Fault, findPaths, ownFault, type Search, unusable } from './paths';
import { satisfiesPolicies } from './policies';
import { leafKeyProblem, oversizedKeyProblem } from './signature';

export interface ChainInput {
  /** As served, leaf first. */
  chain: Buffer[];
  /** In base64, as the API gives it. */
  caBundle: string | undefined;
  serverName: string;
  now: number;
  /** The API server's gitVersion. */
  version?: string;
}

export interface Verdict {
  trust: Trust;
  /** The next moment at which the verdict could change. */
  validUntil: number;
}

/** serverAuth and anyExtendedKeyUsage. */
const SERVER_PURPOSES = ['1.3.6.1.5.5.7.3.1', '2.5.29.37.0'];
const MAX_NAMES_SHOWN = 5;

const refused = (fault: Fault, validUntil = Infinity): Verdict => ({ trust: { fault, path: [] }, validUntil });

function nameFault(leaf: Parsed, serverName: string): Fault | undefined {
  if (isValidFor(leaf, serverName)) return undefined;
  const { names } = leaf.facts;
  const more = names.length > MAX_NAMES_SHOWN ? ` and ${names.length - MAX_NAMES_SHOWN} more` : '';
  const detail =
    names.length === 0
      ? `the certificate ${labelOf(leaf)} has no subject alternative name for ${serverName}, and Go ignores the common name`
      : `the certificate is valid for ${names.slice(0, MAX_NAMES_SHOWN).join(', ')}${more}, not for ${serverName}`;
  return { code: 'cert-name-mismatch', detail };
}

function orphanFault(certificate: Parsed, roots: Roots): Fault {
  const isSelfIssued = certificate.rawIssuer === certificate.rawSubject;
  const top = isSelfIssued
    ? `the chain ends at the self-signed ${labelOf(certificate)}`
    : `${labelOf(certificate)} was issued by "${certificate.facts.issuer}"`;
  if (roots.state === 'empty') return { code: 'ca-bundle-empty', detail: `${top}, which is not publicly trusted` };
  const namesake = roots.certificates.some(({ rawSubject }) => rawSubject === certificate.rawIssuer);
  const detail = namesake
    ? `${top}, and the bundle holds a different certificate of that name`
    : `${top}, which is not in the bundle`;
  return { code: 'cert-untrusted', detail };
}

function pathProblem(path: Parsed[]): string | undefined {
  const misused = path.find(
    ({ purposes }) => purposes.length > 0 && !purposes.some((id) => SERVER_PURPOSES.includes(id)),
  );
  if (misused) return `the extended key usage of ${labelOf(misused)} lacks serverAuth`;
  if (!satisfiesPolicies(path)) return 'the chain breaks the policy constraints of one of its CAs';
  return nameConstraintProblem(path);
}

const endOf = (path: Parsed[]): number => Math.min(...path.map(({ facts }) => facts.notAfter));

function bestPath(leaf: Parsed, serverName: string, search: Search): Parsed[] | Fault {
  const fault = ownFault(leaf, 'certificate', search) ?? nameFault(leaf, serverName);
  if (fault) return fault;
  const isPinned = search.rootsFor(leaf.rawSubject).some(({ facts }) => facts.fingerprint === leaf.facts.fingerprint);
  const paths = isPinned ? [[leaf]] : findPaths(leaf, [], search);
  if (!Array.isArray(paths)) return paths;

  let firstProblem: string | undefined;
  for (const path of paths.sort((a, b) => endOf(b) - endOf(a))) {
    const problem = pathProblem(path) ?? leafKeyProblem(leaf, search.rules);
    if (!problem) return path;
    firstProblem ??= problem;
  }
  return unusable(firstProblem ?? 'no path leads to a root');
}

/** What the API server makes of a served chain. Never throws. */
export function verifyChain({ chain, caBundle, serverName, now, version }: ChainInput): Verdict {
  const rules = goRulesOf(version);
  const roots = readBundle(caBundle, rules);
  if (roots.state === 'invalid') {
    const detail = roots.problem
      ? `Go cannot parse the certificate in the bundle: ${roots.problem}`
      : 'the bundle holds no PEM certificate';
    return refused({ code: 'ca-bundle-invalid', detail });
  }

  // One bad certificate ends the handshake, even if no path needs it.
  const served: Parsed[] = [];
  for (const [index, der] of chain.entries()) {
    const parsed = parseCertificate(der, rules);
    if (typeof parsed === 'string')
      return refused(unusable(`Go cannot parse certificate ${index + 1} of the chain: ${parsed}`));
    const problem = oversizedKeyProblem(parsed);
    if (problem) return refused(unusable(problem));
    served.push(parsed);
  }
  const [leaf, ...intermediates] = served;
  if (!leaf) return refused(unusable('the server sent no certificate'));

  const search: Search = {
    now,
    rules,
    intermediates: distinct(intermediates),
    rootsFor: roots.state === 'empty' ? systemRootsMentioning : () => roots.certificates,
    orphaned: (certificate) => orphanFault(certificate, roots),
    signatureChecks: 0,
    validUntil: Infinity,
  };
  const result = bestPath(leaf, serverName, search);
  if (!Array.isArray(result)) return refused(result, search.validUntil);
  return { trust: { path: result.map(({ facts }) => facts) }, validUntil: search.validUntil };
}
