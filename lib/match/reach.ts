import type { Admission, Rule } from '../model/target';
import { list } from '../text';
import { isNamespaceObject, Operation, type Surroundings } from './request';
import { type Served, servedNamed } from './resources';
import { covers, coversScope, isExempt } from './rules';

/** One resource pattern of one rule, in words. */
export interface Interception {
  /** "creating and updating". */
  doing: string;
  /** "Pods", "pods/exec", "anything in apps". */
  what: string;
  withSubresources: boolean;
  /** A Namespace is `own`: it is cluster-scoped, yet obeys the namespaceSelector. */
  scope: 'namespaced' | 'cluster' | 'own' | 'both';
  /** False where discovery lists nothing that the pattern takes. */
  served: boolean;
  /** How much it matters when it stops: everything, then creating pods, then the rest. */
  weight: number;
}

const VERBS: Record<Operation, string> = {
  CREATE: 'creating',
  UPDATE: 'updating',
  DELETE: 'deleting',
  CONNECT: 'connecting to',
};
const CONNECTIONS = ['exec', 'attach', 'portforward', 'proxy'];

/** "NetworkPolicies", from the kind NetworkPolicy and the resource networkpolicies. */
export function pluralOf({ kind, name }: Pick<Served, 'kind' | 'name'>): string {
  const shared = [...kind.toLowerCase()].findIndex((letter, index) => letter !== name[index]);
  const stem = shared < 0 ? kind : kind.slice(0, shared);
  return stem + name.slice(stem.length);
}

export function verbOf(operation: Operation): string {
  return VERBS[operation];
}

/** A rule may name operations that its resource does not have. */
function operationsOn(rule: Rule, subresource: string): Operation[] {
  let possible: Operation[] = ['CREATE', 'UPDATE', 'DELETE'];
  if (CONNECTIONS.includes(subresource)) possible = ['CONNECT'];
  else if (['status', 'scale'].includes(subresource)) possible = ['UPDATE'];
  else if (['eviction', 'binding', 'token'].includes(subresource)) possible = ['CREATE'];
  else if (subresource === '*') possible = Operation.options;
  return possible.filter((operation) => covers(rule.operations, operation));
}

function interceptionOf(rule: Rule, pattern: string, exact: boolean, cluster: Surroundings): Interception[] {
  const [name = '', subresource = ''] = pattern.split('/');
  const operations = operationsOn(rule, subresource);
  const inGroups = servedNamed(cluster.api, name).filter(({ group }) => covers(rule.apiGroups, group));
  const possible = inGroups.filter(
    ({ group, name, namespaced }) => coversScope(rule, namespaced) && !isExempt({ group, resource: name }, cluster),
  );
  if (operations.length === 0 || (inGroups.length > 0 && possible.length === 0)) return [];
  const versioned = possible.filter(({ version }) => covers(rule.apiVersions, version));
  const [first = possible[0]] = versioned;

  const writes = operations.filter((operation) => operation !== 'CONNECT');
  const groups = rule.apiGroups.map((group) => group || 'the core group');
  const anything = { Cluster: 'anything cluster-scoped' }[rule.scope] ?? 'anything';
  let what = first ? pluralOf(first) : name;
  if (name === '*') what = rule.apiGroups.includes('*') ? anything : `${anything} of ${list(groups, 2, 'or')}`;
  if (subresource && subresource !== '*') what = pattern;
  else if (writes.length === 0) what = name === '*' ? 'Pods, Nodes and Services' : what;
  else if (exact && versioned.length > 0 && versioned.length < possible.length)
    what += ` through ${list(rule.apiVersions, 2, 'or')}`;

  const takesPods = !subresource.replace('*', '') && versioned.some(({ group, name }) => !group && name === 'pods');
  return [
    {
      doing: writes.length === 3 ? 'writing' : list((writes.length > 0 ? writes : operations).map(verbOf)),
      what,
      withSubresources: subresource === '*',
      scope: scopeOf(rule, possible),
      served:
        cluster.api.size === 0 ||
        versioned.length > 0 ||
        (!exact && possible.some(({ group, name }) => cluster.crd.has(`${name}.${group}`))),
      weight: takesPods ? 1 + Number(operations.includes('CREATE')) * (name === '*' ? 2 : 1) : 0,
    },
  ];
}

function scopeOf(rule: Rule, served: Served[]): Interception['scope'] {
  if (served.length === 0) return ({ Namespaced: 'namespaced', Cluster: 'cluster' } as const)[rule.scope] ?? 'both';
  if (served.every(({ namespaced }) => namespaced)) return 'namespaced';
  if (served.every(({ group, name }) => isNamespaceObject({ group, resource: name }))) return 'own';
  return served.some(({ namespaced }) => namespaced) ? 'both' : 'cluster';
}

/** What a webhook's rules take, the weightiest first. */
export function interceptionsOf({ rules, matchPolicy }: Admission, cluster: Surroundings): Interception[] {
  const all = rules.flatMap((rule) =>
    rule.resources.flatMap((pattern) => interceptionOf(rule, pattern, matchPolicy === 'Exact', cluster)),
  );
  return all.sort((a, b) => Number(b.served) - Number(a.served) || b.weight - a.weight);
}
