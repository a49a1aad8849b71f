import type { ClusterState } from '../../model/facts';
import type { Target } from '../../model/target';

const part = (name, kind = '', group = '', version = '') => ({ name, group, version, kind });
const resource = (name, kind, namespaced = true, subresources = []) => ({ name, kind, namespaced, subresources });

const APIS = {
  '/v1': [
    resource('pods', 'Pod', true, [
      part('status'),
      part('exec', 'PodExecOptions'),
      part('eviction', 'Eviction', 'policy', 'v1'),
    ]),
    resource('configmaps', 'ConfigMap'),
    resource('events', 'Event'),
    resource('nodes', 'Node', false, [part('status')]),
    resource('namespaces', 'Namespace', false, [part('finalize')]),
  ],
  'apps/v1': [resource('deployments', 'Deployment', true, [part('scale', 'Scale', 'autoscaling', 'v1')])],
  'events.k8s.io/v1': [resource('events', 'Event')],
  'coordination.k8s.io/v1': [resource('leases', 'Lease')],
  'authorization.k8s.io/v1': [resource('subjectaccessreviews', 'SubjectAccessReview', false)],
  'admissionregistration.k8s.io/v1': [
    resource('validatingwebhookconfigurations', 'ValidatingWebhookConfiguration', false),
  ],
  'example.com/v1': [resource('widgets', 'Widget')],
  'example.com/v2': [resource('widgets', 'Widget')],
};

export function clusterWith(
  namespaces = { default: {}, 'kube-system': {}, shop: { team: 'a' } },
  more = {},
): ClusterState {
  return {
    observer: new Map(),
    node: new Map(),
    casualty: new Map(),
    crd: new Map([['widgets.example.com', { established: true }]]),
    api: new Map(Object.entries(APIS).map(([key, resources]) => [key, { stale: false, resources }])),
    namespace: new Map(
      Object.entries(namespaces).map(([name, labels]) => [
        name,
        { labels: { ...labels, 'kubernetes.io/metadata.name': name }, terminating: false },
      ]),
    ),
    ...more,
  };
}

export function rule(operations, resources, more = {}) {
  return {
    operations: operations.split(' '),
    apiGroups: ['*'],
    apiVersions: ['*'],
    resources: resources.split(' '),
    scope: '*',
    ...more,
  };
}

/** Fails closed on creating pods, unless `admission` says otherwise. */
export function webhook(admission = {}, more = {}): Target {
  const { kind = 'validating', name = 'hook' } = more;
  return {
    id: `${kind}/${name}/${name}`,
    kind,
    configuration: name,
    name,
    address: { type: 'service', namespace: 'shop', name, port: 443 },
    path: '/',
    bundle: { id: 'empty', state: 'empty', certificates: [] },
    timeoutSeconds: 10,
    reviewVersions: ['v1'],
    provenance: {},
    admission: {
      index: 0,
      failurePolicy: 'Fail',
      sideEffects: 'None',
      matchPolicy: 'Equivalent',
      rules: [rule('CREATE', 'pods', { apiGroups: [''] })],
      namespaceSelector: {},
      objectSelector: {},
      matchConditions: [],
      ...admission,
    },
    ...more,
  };
}
