import { compareText, getOrCreate, groupBy } from '@/lib/collections';
import { Ledger } from '@/lib/fold/ledger';
import { whyDormant } from '@/lib/health/dormant';
import { versionsOf } from '@/lib/match/resources';
import {
  BACKEND_FACTS,
  type BackendFacts,
  CLUSTER_FACTS,
  type ClusterFacts,
  type ClusterState,
  SINGLE,
} from '@/lib/model/facts';
import { type Finding, Severity } from '@/lib/model/finding';
import { selects } from '@/lib/model/selector';
import { type Address, backendId, type Target } from '@/lib/model/target';
import { ownerKey, type Workload } from '@/lib/model/workload';
import { staticFindings } from '@/lib/rules';
import { manifestFindings } from '@/lib/rules/manifests';
import type { Setup } from '@/lib/rules/rule';
import { namespaceOf } from '@/server/objects/cluster';
import { type Inventory, type Place, type Placed, UNSTATED } from './inventory';

export interface LintFinding extends Finding, Place {
  /** The ids of the targets that it concerns. */
  targets: string[];
}

const STANDING_NAMESPACES = ['default', 'kube-system', 'kube-node-lease'];

/** A namespace with no manifest is taken to have no label but its name, as Helm and kubectl create it. */
function clusterOf({ namespaces, targets, apis, crds }: Inventory): ClusterState {
  const homes = targets.flatMap(({ fact: { address } }) => (address.type === 'service' ? [address.namespace] : []));
  const bare = [...STANDING_NAMESPACES, ...homes].map(
    (name) => [name, namespaceOf({ metadata: { name } }).fact] as const,
  );
  return {
    ...new Ledger<ClusterFacts>(CLUSTER_FACTS).at(0),
    namespace: new Map([...bare, ...namespaces]),
    api: apis,
    crd: crds,
  };
}

function behind({ contents }: Inventory, address: Address): { state: Setup['state']; workloads: Placed<Workload>[] } {
  const nothing = new Ledger<BackendFacts>(BACKEND_FACTS).at(0);
  if (address.type !== 'service') return { state: nothing, workloads: [] };
  const places = [address.namespace, UNSTATED].flatMap((namespace) => contents.get(namespace) ?? []);
  const service = places.flatMap(({ services }) => services.get(address.name) ?? [])[0]?.fact;
  if (!service) {
    const elsewhere = [...contents].flatMap(([namespace, { services }]) =>
      services.has(address.name) ? [namespace] : [],
    );
    const sight = { via: 'direct' as const, inside: false, routing: 'unknown' as const, denied: [], elsewhere };
    return { state: { ...nothing, sight: new Map([[SINGLE, sight]]) }, workloads: [] };
  }
  const workloads = places
    .flatMap((place) => [...place.workloads.values()])
    .filter(({ fact }) => service.selector && selects({ matchLabels: service.selector }, fact.labels))
    .map(({ fact, ...place }) => {
      const desired = Math.max(fact.desired, ...places.map(({ minimums }) => minimums.get(ownerKey(fact)) ?? 0));
      return { ...place, fact: { ...fact, desired } };
    });
  const state = {
    ...nothing,
    service: new Map([[SINGLE, service]]),
    workload: new Map(workloads.map(({ fact }) => [ownerKey(fact), fact])),
    budget: new Map(places.flatMap(({ budgets }) => [...budgets])),
  };
  return { state, workloads };
}

/** The static rules' findings, as if all of the manifests were applied to one empty cluster. Gravest first. */
export function lintFindings(inventory: Inventory, now: number): LintFinding[] {
  const cluster = clusterOf(inventory);
  const isNamespaced = (group: string, resource: string): boolean | undefined =>
    versionsOf(cluster.api, group, resource)[0]?.namespaced;
  const declared = inventory.targets.map(
    ({ fact, ...place }): Placed<Target> => ({ ...place, fact: { ...fact, dormant: whyDormant(fact, isNamespaced) } }),
  );
  // Applied in turn, a later declaration replaces an earlier one.
  const allTargets = [...new Map(declared.map(({ fact }) => [fact.id, fact])).values()];
  const backends = new Map(
    [...groupBy(declared, ({ fact }) => backendId(fact.address))].flatMap(([id, targets]) => {
      const address = targets[0]?.fact.address;
      return address ? [[id, { address, targets, ...behind(inventory, address) }] as const] : [];
    }),
  );
  const workloadsOf = (id: string): Workload[] => [...(backends.get(id)?.state.workload.values() ?? [])];

  const found = new Map<string, LintFinding>();
  for (const { address, state, targets, workloads } of backends.values()) {
    const setup: Setup = { address, state, cluster, allTargets, workloadsOf };
    const findingsFor = staticFindings(setup);
    for (const { fact: target, ...declaration } of targets) {
      for (const { fix, ...finding } of [...manifestFindings(setup, target, now), ...findingsFor(target)]) {
        const words = finding.summary.split(/\.?(?:\s|$)/);
        const workload = workloads.find(({ fact }) => words.includes(ownerKey(fact)));
        const { file, line } = workload ?? declaration;
        const subject = workload ? line : backendId(address);
        // The fix belongs in the file, not in a cluster.
        const placed = { ...finding, fix: { text: fix.text, patch: fix.patch }, file, line, targets: [] };
        getOrCreate(found, `${file} ${subject} ${finding.code} ${finding.summary}`, () => placed).targets.push(
          target.id,
        );
      }
    }
  }
  const rank = ({ severity }: Finding): number => Severity.options.indexOf(severity);
  return [...found.values()].sort((a, b) => rank(a) - rank(b) || compareText(a.file, b.file) || a.line - b.line);
}
