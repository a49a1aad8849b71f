import type { BackendHistory } from '../fold/backend-history';
import type { Fold } from '../fold/fold';
import type { Table } from '../fold/series';
import { NAME_LABEL } from '../match/selectors';
import type { Observation } from '../model/facts';
import { requirementsOf } from '../model/selector';

/** Rules read a cluster with no namespace or no API group at all as one that has not been listed. */
const ALWAYS = { namespace: 'default', groups: ['', 'events.k8s.io'] };

function everIn<Value>(tables: Table<Value>[]): Value[] {
  return tables.flatMap((table) =>
    [...table.values()].flatMap(({ entries }) => entries.flatMap(({ value }) => (value ? [value] : []))),
  );
}

/** Passes on as much of a cluster fact as some backends' pages need, so that their recording tells little else. */
export function neededBy(
  fold: Fold,
  backends: BackendHistory[],
  { from, to }: { from: number; to: number },
): (observation: Observation) => Observation[] {
  const targets = everIn(backends.map(({ facts }) => facts.tables.target));
  const admissions = targets.flatMap(({ admission }) => admission ?? []);
  const webhooks = new Set(targets.map(({ name }) => name));
  const groups = new Set([
    ...ALWAYS.groups,
    ...admissions.flatMap(({ rules }) => rules.flatMap(({ apiGroups }) => apiGroups)),
    ...targets.flatMap(({ conversion, api }) => (conversion ?? api)?.group ?? []),
  ]);
  const concerns = (group: string): boolean => groups.has('*') || groups.has(group);
  const labels = new Set([
    NAME_LABEL,
    ...admissions.flatMap(({ namespaceSelector }) => requirementsOf(namespaceSelector).map(({ key }) => key)),
  ]);

  const { namespace, node, crd } = fold.cluster.tables;
  const keysWhere = <Value>(table: Table<Value>, test: (value: Value, at: number) => boolean): string[] =>
    [...table].flatMap(([key, { entries }]) =>
      entries.some(({ at, value }) => value && at <= to && test(value, at)) ? [key] : [],
    );
  const namespaces = new Set([
    ALWAYS.namespace,
    ...targets.flatMap(({ address }) => (address.type === 'service' ? address.namespace : [])),
    // What an admission webhook blocks is counted in namespaces.
    ...keysWhere(namespace, ({ stuck }) => admissions.length > 0 || stuck !== undefined),
  ]);
  // A pod that was starting may have waited for any CRD.
  const newCrds = new Set(keysWhere(crd, (_, at) => at >= from && fold.observer.at(at - 1)?.state === 'live'));
  const hosts = new Set(everIn(backends.map(({ facts }) => facts.tables.pod)).flatMap((pod) => pod.node ?? []));
  // One node more shows that the pods could have been spread. Behind bare addresses, any node may matter.
  const spare = [...node.at(to).keys()].find((name) => !hosts.has(name));
  const podless = backends.some(({ facts }) => facts.tables.pod.size === 0);

  return (observation) => {
    const { key } = observation;
    const keptIf = (needed: boolean): Observation[] => (needed ? [observation] : []);
    switch (observation.kind) {
      case 'namespace': {
        const { value } = observation;
        if (!value || !namespaces.has(key)) return keptIf(namespaces.has(key));
        const read = Object.entries(value.labels).filter(([name]) => labels.has(name));
        return [{ ...observation, value: { ...value, labels: Object.fromEntries(read) } }];
      }
      case 'node':
        return keptIf(podless || hosts.has(key) || key === spare);
      case 'crd':
        return keptIf(newCrds.has(key) || concerns(key.slice(key.indexOf('.') + 1)));
      case 'api':
        return keptIf(concerns(key.slice(0, key.indexOf('/'))));
      case 'casualty': {
        // Another webhook's casualty under the same key still ends ours.
        const ours = fold.cluster.tables.casualty
          .get(key)
          ?.entries.some(({ value }) => value && webhooks.has(value.webhook));
        if (!ours) return [];
        return [webhooks.has(observation.value?.webhook ?? '') ? observation : { ...observation, value: null }];
      }
      default:
        return [observation];
    }
  };
}
