// Host names and name constraints: crypto/x509/verify.go and constraints.go.

import { BlockList, isIP } from 'node:net';
import { printable } from '@/server/printable';
import { hostOfUri, isValidDomain, NAME_TYPES, type Names } from './extensions';
import { labelOf, type Parsed } from './parse';

const LABEL = /^\w[\w-]*$/;
const lower = (name: string): string => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
const familyOf = (ip: string): 'ipv4' | 'ipv6' => (isIP(ip) === 6 ? 'ipv6' : 'ipv4');
const parentOf = (domain: string): string => domain.replace(/^[^.]*/, '');

function inRange(ip: string, range: string): boolean {
  const [network = '', prefix] = range.split('/');
  const list = new BlockList();
  if (prefix === undefined) list.addAddress(network, familyOf(network));
  else list.addSubnet(network, Number(prefix), familyOf(network));
  return list.check(ip, familyOf(ip));
}

function matchesHost(pattern: string, host: string): boolean {
  const labels = host.replace(/\.$/, '').split('.');
  const wanted = pattern.split('.');
  const isWildcard = wanted[0] === '*' && wanted.length > 1;
  const fixed = wanted.slice(isWildcard ? 1 : 0);
  // Whatever is not a well-formed name can only match exactly.
  if (![...labels, ...fixed].every((label) => LABEL.test(label))) return pattern === host && /[^.]/.test(host);
  return fixed.join('.') === labels.slice(isWildcard ? 1 : 0).join('.');
}

/** The common name never counts, and an address matches only an IP name. */
export function isValidFor({ names }: Parsed, serverName: string): boolean {
  const address = serverName.replace(/^\[(.*)\]$/, '$1');
  if (isIP(address)) return names.ip.some((ip) => inRange(address, ip));
  return names.dns.some((pattern) => matchesHost(lower(pattern), lower(serverName)));
}

function inDomain(name: string, constraint: string): boolean {
  const [domain, suffix] = [lower(name), lower(constraint)];
  return suffix === '' || domain === suffix || domain.endsWith(suffix.startsWith('.') ? suffix : `.${suffix}`);
}

const domainOfEmail = (email: string): string => email.slice(email.lastIndexOf('@') + 1);
const foldEmail = (email: string): string => email.replace(/@[^@]*$/, lower);

const RULES: Record<keyof Names, { valid(name: string): boolean; within(name: string, constraint: string): boolean }> =
  {
    dns: { valid: isValidDomain, within: inDomain },
    ip: { valid: () => true, within: (ip, range) => ip.includes(':') === range.includes(':') && inRange(ip, range) },
    email: {
      valid: (email) => email.indexOf('@') > 0 && isValidDomain(domainOfEmail(email)),
      within: (email, constraint) =>
        constraint.includes('@')
          ? foldEmail(email) === foldEmail(constraint)
          : inDomain(domainOfEmail(email), constraint),
    },
    uri: {
      valid: (uri) => /^[^[]/.test(hostOfUri(uri)) && !isIP(hostOfUri(uri)),
      within: (uri, constraint) => inDomain(hostOfUri(uri), constraint),
    },
  };

function isAllowed(type: keyof Names, name: string, permitted: string[], excluded: string[]): boolean {
  const { valid, within } = RULES[type];
  // A wildcard is excluded as soon as one name that it covers is.
  const covers = (constraint: string): boolean =>
    type === 'dns' && name.startsWith('*.') && lower(parentOf(name)) === lower(parentOf(constraint));
  return (
    valid(name) &&
    (permitted.length === 0 || permitted.some((constraint) => within(name, constraint))) &&
    !excluded.some((constraint) => within(name, constraint) || covers(constraint))
  );
}

/** Go's bound through 1.25, which keeps a chain from costing names times constraints. */
const MAX_COMPARISONS = 250_000;

/** A CA's constraints bind every name of every certificate below it, not only the name that was asked for. */
export function nameConstraintProblem(path: Parsed[]): string | undefined {
  let comparisons = 0;
  for (const [depth, ca] of path.entries()) {
    if (!ca.nameConstraints) continue;
    const { permitted, excluded } = ca.nameConstraints;
    for (const type of NAME_TYPES) {
      const names = path.slice(0, depth).flatMap((below) => below.names[type]);
      comparisons += names.length * (permitted[type].length + excluded[type].length);
      if (comparisons > MAX_COMPARISONS) return `the CA ${labelOf(ca)} has too many name constraints to check`;
      const refused = names.find((name) => !isAllowed(type, name, permitted[type], excluded[type]));
      if (refused !== undefined) return `the name constraints of ${labelOf(ca)} forbid ${printable(refused, 256)}`;
    }
  }
  return undefined;
}
