import { networkInterfaces } from 'node:os';
import type { V1CustomResourceDefinition, V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import { whyDormant } from '@/lib/health/dormant';
import { CLUSTER, type ClusterFacts, type Right } from '@/lib/model/facts';
import type { Journal } from '@/server/journal';
import type { Connection } from '@/server/kube/connection';
import { type Named, namespaceOf, nodeOf } from '@/server/objects/cluster';
import { admissionTargets, apiServiceTargets, conversionTargets, type Declared } from '@/server/objects/targets';
import { ApiDiscovery } from './api-discovery';
import type { SharedWatch, WatchPool } from './watch-pool';

/** One CRD can hold a megabyte of schema, which is dropped as each page arrives. */
const CRD_PAGE_SIZE = 10;

function crdOf(raw: V1CustomResourceDefinition): Named<ClusterFacts['crd']> & { declared: Declared[] } {
  const established =
    raw.status?.conditions?.some(({ type, status }) => type === 'Established' && status === 'True') ?? false;
  return { name: raw.metadata?.name ?? '', fact: { established }, declared: conversionTargets(raw) };
}

/** Follows what belongs to no namespace: the objects that declare targets, namespaces, nodes and discovery. */
export class ClusterFollower {
  private readonly declarers: SharedWatch<{ declared: Declared[] }>[];
  private readonly crds: SharedWatch<ReturnType<typeof crdOf>>;
  private readonly namespaces: SharedWatch<ReturnType<typeof namespaceOf>>;
  private readonly nodes: SharedWatch<ReturnType<typeof nodeOf>>;
  readonly discovery: ApiDiscovery;
  private readonly published = new Map<string, unknown>();

  constructor(
    connection: Connection,
    private readonly pool: WatchPool,
    private readonly journal: Journal,
    private readonly onChange: () => void,
  ) {
    const webhooks = (['validating', 'mutating'] as const).map((kind) =>
      pool.follow(
        {
          api: 'apis/admissionregistration.k8s.io/v1',
          resource: `${kind}webhookconfigurations`,
          trim: (raw: V1MutatingWebhookConfiguration) => ({ declared: admissionTargets(kind, raw) }),
        },
        onChange,
      ),
    );
    const apiServices = pool.follow(
      {
        api: 'apis/apiregistration.k8s.io/v1',
        resource: 'apiservices',
        trim: (raw: object) => ({ declared: apiServiceTargets(raw) }),
      },
      onChange,
    );
    this.crds = pool.follow(
      {
        api: 'apis/apiextensions.k8s.io/v1',
        resource: 'customresourcedefinitions',
        pageSize: CRD_PAGE_SIZE,
        trim: crdOf,
      },
      onChange,
    );
    this.declarers = [...webhooks, apiServices, this.crds];
    this.namespaces = pool.follow(
      { api: 'api/v1', resource: 'namespaces', pageSize: 500, trim: namespaceOf },
      onChange,
    );
    this.nodes = pool.follow({ api: 'api/v1', resource: 'nodes', trim: nodeOf }, onChange);
    this.discovery = new ApiDiscovery(connection, onChange);
  }

  private get watches(): SharedWatch<unknown>[] {
    return [...this.declarers, this.namespaces, this.nodes];
  }

  get syncing(): boolean {
    return this.watches.some(({ syncing }) => syncing) || !this.discovery.apis;
  }

  get denied(): Right[] {
    return this.watches.flatMap(({ denied }) => denied);
  }

  /** Why the set of targets may be out of date. */
  get trouble(): string | undefined {
    return this.declarers.find(({ trouble }) => trouble)?.trouble;
  }

  /** Whether this machine is one of the cluster's nodes, and so on its network. */
  get onNode(): boolean {
    const own = new Set(
      Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map(({ address }) => address)),
    );
    return this.nodes.items.some(({ addresses }) => addresses.some((address) => own.has(address)));
  }

  /** Writes the cluster's facts. Returns every target if they may have changed, and whether any node did. */
  publish(at: number): { declared: Declared[] | undefined; nodesChanged: boolean } {
    const write = <Kind extends 'namespace' | 'node' | 'crd'>(
      kind: Kind,
      { items }: SharedWatch<Named<ClusterFacts[Kind]>>,
    ): boolean =>
      this.isNew(kind, items) &&
      this.journal.replace<'namespace' | 'node' | 'crd'>(
        at,
        CLUSTER,
        kind,
        new Map(items.map(({ name, fact }) => [name, fact])),
      );
    write('namespace', this.namespaces);
    write('crd', this.crds);
    const nodesChanged = write('node', this.nodes);
    const apis = this.discovery.apis ?? new Map();
    const apisChanged = this.isNew('api', apis) && this.journal.replace(at, CLUSTER, 'api', apis);
    const redeclared = this.declarers.filter(({ items }, index) => this.isNew(`declarer ${index}`, items)).length > 0;
    if (redeclared) this.discovery.refreshSoon();
    return { declared: redeclared || apisChanged ? this.declared() : undefined, nodesChanged };
  }

  stop(): void {
    this.pool.release(this.onChange);
    this.discovery.stop();
  }

  private isNew(name: string, input: unknown): boolean {
    const isNew = this.published.get(name) !== input;
    this.published.set(name, input);
    return isNew;
  }

  private declared(): Declared[] {
    const namespaced = new Map<string, boolean>();
    for (const [groupVersion, { resources }] of this.discovery.apis ?? []) {
      for (const resource of resources)
        namespaced.set(`${groupVersion.split('/')[0]}/${resource.name}`, resource.namespaced);
    }
    return this.declarers
      .flatMap(({ items }) => items.flatMap(({ declared }) => declared))
      .map(({ target, caBundle }) => ({
        caBundle,
        target: { ...target, dormant: whyDormant(target, (group, resource) => namespaced.get(`${group}/${resource}`)) },
      }));
  }
}
