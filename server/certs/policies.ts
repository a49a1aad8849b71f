import type { Parsed } from './parse';

const ANY_POLICY = '2.5.29.32.0';

/**
 * RFC 5280 section 6.1 as crypto/x509/verify.go applies it. A TLS client asks for no policy in particular, so it
 * only matters whether any survives, and the deepest level of the policy tree is all that we keep.
 */
export function satisfiesPolicies(path: Parsed[]): boolean {
  let expected = new Set([ANY_POLICY]);
  let untilExplicit = path.length;
  let untilNoMapping = path.length;
  let untilNoAny = path.length;

  for (const certificate of path.slice(0, -1).reverse()) {
    const { policies, policyMappings } = certificate;
    const isLeaf = certificate === path[0];
    const isSelfIssued = certificate.rawIssuer === certificate.rawSubject;
    const inherits = policies.includes(ANY_POLICY) && (untilNoAny > 0 || (isSelfIssued && !isLeaf));
    const named = policies.filter((id) => id !== ANY_POLICY && (expected.has(id) || expected.has(ANY_POLICY)));
    const valid = new Set([...named, ...(inherits ? expected : [])]);
    if (isLeaf) return valid.size > 0 || (untilExplicit > 1 && certificate.requireExplicitPolicy !== 0);

    const mappings = untilNoMapping > 0 && valid.size > 0 ? policyMappings : [];
    if (mappings.some(({ from, to }) => from === ANY_POLICY || to === ANY_POLICY)) return false;
    expected = new Set(valid);
    for (const { from } of policyMappings) expected.delete(from);
    for (const { from, to } of mappings) if (valid.has(from) || valid.has(ANY_POLICY)) expected.add(to);

    const step = isSelfIssued ? 0 : 1;
    untilExplicit = Math.min(untilExplicit - step, certificate.requireExplicitPolicy ?? Infinity);
    untilNoMapping = Math.min(untilNoMapping - step, certificate.inhibitPolicyMapping ?? Infinity);
    untilNoAny = Math.min(untilNoAny - step, certificate.inhibitAnyPolicy ?? Infinity);
  }
  return true;
}
