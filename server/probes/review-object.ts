export interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

export const PROBE_NAME = 'hookline-probe';

const labels = { 'app.kubernetes.io/name': PROBE_NAME };
const containers = [{ name: 'probe', image: 'registry.k8s.io/pause:3.10' }];
const template = (restartPolicy: string): object => ({ metadata: { labels }, spec: { containers, restartPolicy } });
const workload = { selector: { matchLabels: labels }, template: template('Always') };
const job = { template: template('Never') };
const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: PROBE_NAME };
const storage = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } };

/** What handlers may dereference unchecked, because the API server requires it or fills it in. By `group/Kind`. */
const REQUIRED_FIELDS: Record<string, object> = {
  '/Pod': { spec: { containers, restartPolicy: 'Always', serviceAccountName: 'default', securityContext: {} } },
  '/Service': { spec: { type: 'ClusterIP', ports: [{ port: 80, targetPort: 80, protocol: 'TCP' }] } },
  '/ConfigMap': {},
  '/Secret': { type: 'Opaque' },
  '/ServiceAccount': {},
  '/Binding': { target: { kind: 'Node', name: PROBE_NAME } },
  '/PersistentVolumeClaim': { spec: storage },
  '/ReplicationController': { spec: { replicas: 1, selector: labels, template: template('Always') } },
  'apps/Deployment': { spec: { replicas: 1, ...workload } },
  'apps/ReplicaSet': { spec: { replicas: 1, ...workload } },
  'apps/StatefulSet': { spec: { replicas: 1, serviceName: PROBE_NAME, ...workload } },
  'apps/DaemonSet': { spec: workload },
  'batch/Job': { spec: { parallelism: 1, completions: 1, ...job } },
  'batch/CronJob': { spec: { schedule: '0 0 1 1 *', jobTemplate: { spec: job } } },
  'policy/Eviction': {},
  'networking.k8s.io/Ingress': { spec: { defaultBackend: { service: { name: PROBE_NAME, port: { number: 80 } } } } },
  'rbac.authorization.k8s.io/Role': { rules: [] },
  'rbac.authorization.k8s.io/ClusterRole': { rules: [] },
  'rbac.authorization.k8s.io/RoleBinding': { roleRef },
  'rbac.authorization.k8s.io/ClusterRoleBinding': { roleRef },
};

/** The smallest object of a kind that its handlers can take. We keep no schemas, so others get an empty spec. */
export function reviewObject({ group, version, kind }: GroupVersionKind, namespace: string | undefined): object {
  const type = { apiVersion: group ? `${group}/${version}` : version, kind };
  // What a CONNECT carries has no metadata.
  if (group === '' && kind.endsWith('Options')) return type;
  const fields = REQUIRED_FIELDS[`${group}/${kind}`] ?? { spec: {} };
  return { ...type, metadata: { name: PROBE_NAME, namespace, labels }, ...fields };
}
