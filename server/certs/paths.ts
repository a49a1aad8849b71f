// The search for paths from a leaf to a root, in the order of crypto/x509/verify.go, so that the same error wins.
import type { Trust } from '@/lib/model/certificate';
import type { GoRules } from './go-rules';
import { labelOf, type Parsed } from './parse';
import { isSignedBy, signatureProblem } from './signature';

export type Fault = NonNullable<Trust['fault']>;
export const unusable = (detail: string): Fault => ({ code: 'cert-unusable', detail });

const MAX_SIGNATURE_CHECKS = 100;
const TOO_TANGLED = unusable(
  `finding a path through the chain takes more than ${MAX_SIGNATURE_CHECKS} signature checks`,
);

export interface Search {
  now: number;
  rules: GoRules;
  intermediates: Parsed[];
  /** At least every root with this encoded subject. */
  rootsFor(rawSubject: string): Parsed[];
  /** The fault for a certificate whose issuer is nowhere. */
  orphaned(certificate: Parsed): Fault;
  signatureChecks: number;
  /** The next moment at which a certificate that was looked at starts or ends. */
  validUntil: number;
}

const dateOf = (time: number): string => new Date(time).toISOString().replace('.000', '');

/** What rules a certificate out whatever its place in the path. */
export function ownFault(certificate: Parsed, role: string, search: Search): Fault | undefined {
  const { notBefore, notAfter } = certificate.facts;
  const named = `the ${role} ${labelOf(certificate)}`;
  const [unhandled] = certificate.unhandledCritical;
  if (unhandled) return unusable(`${named} has the critical extension ${unhandled}, which Go cannot handle`);
  const changes = [notBefore, notAfter + 1].filter((moment) => moment > search.now);
  search.validUntil = Math.min(search.validUntil, ...changes);
  if (search.now < notBefore)
    return { code: 'cert-not-yet-valid', detail: `${named} is not valid until ${dateOf(notBefore)}` };
  if (search.now > notAfter) return { code: 'cert-expired', detail: `${named} expired at ${dateOf(notAfter)}` };
  return undefined;
}

function placeFault(parent: Parsed, isRoot: boolean, below: Parsed[]): Fault | undefined {
  if (!isRoot && !parent.facts.isCa) return unusable(`the issuer ${labelOf(parent)} is not marked as a CA`);
  const allowed = parent.basicConstraints?.maxPathLength ?? Infinity;
  if (below.length - 1 <= allowed) return undefined;
  return unusable(`the CA ${labelOf(parent)} allows ${allowed} intermediates below it, and has ${below.length - 1}`);
}

/** Key identifiers only order the candidates: crypto/x509/cert_pool.go. */
function candidatesFor(child: Parsed, pool: Parsed[]): Parsed[] {
  const rank = ({ subjectKeyId }: Parsed): number => {
    if (subjectKeyId === child.authorityKeyId) return 0;
    return subjectKeyId && child.authorityKeyId ? 2 : 1;
  };
  return pool.filter(({ rawSubject }) => rawSubject === child.rawIssuer).sort((a, b) => rank(a) - rank(b));
}

const isSameEntity = (a: Parsed, b: Parsed): boolean =>
  a.rawSubject === b.rawSubject && a.rawKey === b.rawKey && a.rawNames === b.rawNames;

/** Every way to continue `below` and `child` up to a root, or the reason that there is none. */
export function findPaths(child: Parsed, below: Parsed[], search: Search): Parsed[][] | Fault {
  const path = [...below, child];
  const roots = candidatesFor(child, search.rootsFor(child.rawIssuer));
  const found: Parsed[][] = [];
  let fault: Fault | undefined;
  // Go calls these "unknown authority", and gives the real cause in brackets.
  let refusedSignature: string | undefined;

  for (const [index, parent] of [...roots, ...candidatesFor(child, search.intermediates)].entries()) {
    if (++search.signatureChecks > MAX_SIGNATURE_CHECKS) {
      fault = TOO_TANGLED;
      break;
    }
    if (path.some((used) => isSameEntity(used, parent)) || !isSignedBy(child, parent)) continue;
    const problem = signatureProblem(child, parent, search.rules);
    refusedSignature ??= problem;
    if (problem) continue;

    const isRoot = index < roots.length;
    const result =
      ownFault(parent, isRoot ? 'trusted CA' : 'intermediate CA', search) ??
      placeFault(parent, isRoot, path) ??
      (isRoot ? [[...path, parent]] : findPaths(parent, path, search));
    if (Array.isArray(result)) found.push(...result);
    else fault = result;
  }
  if (found.length > 0) return found;
  return fault ?? (refusedSignature ? unusable(refusedSignature) : search.orphaned(child));
}
