import type { V1Service } from '@kubernetes/client-node';
import { resolveEndpoints } from '@/lib/health/endpoints';
import { type BackendState, type Service, SINGLE, type Sight } from '@/lib/model/facts';
import { formatLabels, type Labels, selects } from '@/lib/model/selector';
import type { ServiceAddress } from '@/lib/model/target';
import { ownerKey, type Pod } from '@/lib/model/workload';
import { budgetOf, policyOf, type Selecting, serviceOf, sliceOf } from '@/server/objects/network';
import { podOf, probeEventOf } from '@/server/objects/pods';
import { daemonSetOf, deploymentOf, revisionNumberOf, statefulSetOf } from '@/server/objects/workloads';
import type { SharedWatch, Wanted, WatchPool } from './watch-pool';

export const OBJECT_KINDS = ['service', 'endpoint', 'pod', 'workload', 'event', 'policy', 'budget'] as const;

/** What the cluster's objects say about one backend. */
export interface Objects extends Pick<BackendState, (typeof OBJECT_KINDS)[number]> {
  sight: Pick<Sight, 'denied' | 'lagging' | 'elsewhere'>;
}

type Follow = <Raw, Item>(wanted: Wanted<Raw, Item>) => SharedWatch<Item>;
type Behind = Pick<Objects, 'pod' | 'workload' | 'event' | 'policy' | 'budget'>;

export const NOTHING_BEHIND: Behind = {
  pod: new Map(),
  workload: new Map(),
  event: new Map(),
  policy: new Map(),
  budget: new Map(),
};

/** Follows one Service and all that is behind it, with only the watches that its present form calls for. */
export class ServiceFollower {
  private watches: SharedWatch<unknown>[] = [];
  /** The ones without which we cannot say where calls go. */
  private essential: SharedWatch<unknown>[] = [];
  private readOnce = false;

  constructor(
    private readonly address: ServiceAddress,
    private readonly routing: Sight['routing'],
    private readonly pool: WatchPool,
    private readonly onChange: () => void,
  ) {}

  /** Undefined while a watch that it needs has not synced. */
  read(): Objects | undefined {
    const { namespace, name } = this.address;
    const watches: SharedWatch<unknown>[] = [];
    const follow: Follow = (wanted) => {
      const watch = this.pool.follow({ namespace, ...wanted }, this.onChange);
      watches.push(watch);
      return watch;
    };
    const services = follow({ api: 'api/v1', resource: 'services', trim: serviceOf });
    const slices = follow({ api: 'apis/discovery.k8s.io/v1', resource: 'endpointslices', trim: sliceOf });
    this.essential = [services, slices];
    const service = services.named(name)[0]?.service;
    const behind = service?.selector ? this.readPods(follow, service.selector) : NOTHING_BEHIND;
    const denied = watches.flatMap((watch) => watch.denied);
    const missing = !service && services.watch.state.phase === 'live';
    const elsewhere = missing ? namesakes(follow, name) : [];

    if (this.watches.some((watch) => !watches.includes(watch))) this.pool.release(this.onChange, watches);
    this.watches = watches;
    if ((this.readOnce ? this.essential : watches).some(({ syncing }) => syncing)) return undefined;
    this.readOnce = true;
    return {
      ...behind,
      service: new Map<string, Service>(service && [[SINGLE, service]]),
      endpoint: service
        ? resolveEndpoints(
            this.address,
            service,
            slices.named(name).map(({ slice }) => slice),
            behind.pod,
            this.routing,
          )
        : new Map(),
      sight: {
        denied: [...new Map(denied.map((right) => [right.resource, right])).values()],
        lagging: this.essential.some(({ trouble }) => trouble)
          ? 'the watch on its Service or its pods is not current'
          : undefined,
        elsewhere,
      },
    };
  }

  /** Makes sure that no stalled watch is hiding a change. */
  recheck(): void {
    for (const watch of this.essential) watch.recheck();
  }

  stop(): void {
    this.pool.release(this.onChange);
  }

  private readPods(follow: Follow, selector: Labels): Behind {
    const labelSelector = formatLabels(selector);
    const apps = 'apis/apps/v1';
    const podWatch = follow({ api: 'api/v1', resource: 'pods', labelSelector, trim: podOf });
    const revisions = follow({ api: apps, resource: 'replicasets', labelSelector, trim: revisionNumberOf });
    const workloadWatches = [
      follow({ api: apps, resource: 'deployments', trim: deploymentOf }),
      follow({ api: apps, resource: 'statefulsets', trim: statefulSetOf }),
      follow({ api: apps, resource: 'daemonsets', trim: daemonSetOf }),
    ];
    const events = ['Unhealthy', 'Killing'].flatMap(
      (reason) =>
        follow({ api: 'api/v1', resource: 'events', fieldSelector: `reason=${reason}`, trim: probeEventOf }).items,
    );
    const policies = follow({ api: 'apis/networking.k8s.io/v1', resource: 'networkpolicies', trim: policyOf });
    const budgets = follow({ api: 'apis/policy/v1', resource: 'poddisruptionbudgets', trim: budgetOf });
    this.essential.push(podWatch, ...workloadWatches);

    const pods = new Map<string, Pod>(
      podWatch.items.map(({ key, pod, replicaSet = '' }) => [
        key,
        { ...pod, revisionNumber: revisions.named(replicaSet)[0]?.number },
      ]),
    );
    const owners = new Set([...pods.values()].map(({ owner }) => ownerKey(owner)));
    const workloads = workloadWatches
      .flatMap(({ items }) => items)
      .filter((workload) => owners.has(ownerKey(workload)) || selects({ matchLabels: selector }, workload.labels));
    const labelSets = [...pods.values(), ...workloads].map(({ labels }) => labels);
    const selecting = ({ items }: SharedWatch<Selecting>): Behind['policy'] =>
      new Map(
        items
          .filter((item) => labelSets.some((labels) => selects(item.selector, labels)))
          .map((item) => [item.name, { selector: item.selector }]),
      );
    return {
      pod: pods,
      workload: new Map(workloads.map((workload) => [ownerKey(workload), workload])),
      // Keys sort by time within a pod, so that the last one is the latest.
      event: new Map(
        events
          .filter(({ pod }) => pods.has(pod))
          .map(({ pod, event }) => [`${pod} ${event.reportedAt} ${event.message}`, event]),
      ),
      policy: selecting(policies),
      budget: selecting(budgets),
    };
  }
}

function namesakes(follow: Follow, name: string): string[] {
  const fieldSelector = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
  const trim = ({ metadata }: V1Service): string | undefined => metadata?.namespace;
  return follow({ api: 'api/v1', resource: 'services', namespace: undefined, fieldSelector, trim }).items.toSorted();
}
