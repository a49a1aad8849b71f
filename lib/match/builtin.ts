import { groupBy } from '../collections';
import type { ClusterFacts } from '../model/facts';
import type { Resource } from './request';

type Row = [group: string, resource: string, kind: string];

/** What nearly every application is made of. All are namespaced, and at v1. */
const EVERYDAY_ROWS: Row[] = [
  ['', 'pods', 'Pod'],
  ['', 'services', 'Service'],
  ['', 'configmaps', 'ConfigMap'],
  ['', 'secrets', 'Secret'],
  ['', 'serviceaccounts', 'ServiceAccount'],
  ['', 'persistentvolumeclaims', 'PersistentVolumeClaim'],
  ['apps', 'deployments', 'Deployment'],
  ['apps', 'replicasets', 'ReplicaSet'],
  ['apps', 'statefulsets', 'StatefulSet'],
  ['apps', 'daemonsets', 'DaemonSet'],
  ['batch', 'jobs', 'Job'],
  ['batch', 'cronjobs', 'CronJob'],
  ['networking.k8s.io', 'ingresses', 'Ingress'],
];

const LEASES: Row = ['coordination.k8s.io', 'leases', 'Lease'];

const CLUSTER_SCOPED_ROWS: Row[] = [
  ['', 'namespaces', 'Namespace'],
  ['', 'nodes', 'Node'],
  ['authentication.k8s.io', 'tokenreviews', 'TokenReview'],
  ['authorization.k8s.io', 'subjectaccessreviews', 'SubjectAccessReview'],
];

export const EVERYDAY_RESOURCES: Resource[] = EVERYDAY_ROWS.map(([group, resource]) => ({
  group,
  version: 'v1',
  resource,
}));

/** Stands in for discovery where there is no cluster to ask: the resources that our rules reason about. */
export function builtinApis(): Map<string, ClusterFacts['api']> {
  const byGroup = groupBy([...EVERYDAY_ROWS, LEASES, ...CLUSTER_SCOPED_ROWS], ([group]) => `${group}/v1`);
  const resourceOf = (row: Row): ClusterFacts['api']['resources'][number] => ({
    name: row[1],
    kind: row[2],
    namespaced: !CLUSTER_SCOPED_ROWS.includes(row),
    subresources: [],
  });
  return new Map([...byGroup].map(([key, rows]) => [key, { stale: false, resources: rows.map(resourceOf) }]));
}
