// Random webhooks and requests, from a world small enough that they often meet.
import fc from 'fast-check';

export const GROUP = 'pairs.lab.test';
export const NAMESPACES = { 'pairs-bare': {}, 'pairs-a': { team: 'a' }, 'pairs-b': { team: 'b', tier: '' } };
export const LABEL_SETS = [{}, { team: 'a' }, { team: 'b', tier: '' }];

const containers = [{ name: 'a', image: 'none' }];
const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'none' };
const about = (namespace) => ({ kind: 'Pod', name: 'none', namespace });
const app = { app: 'none' };

/** Each is stored once for each label set, unless it is `virtual` or another version of one that is. */
export const KINDS = [
  {
    apiVersion: 'v1',
    kind: 'Pod',
    resource: 'pods',
    body: () => ({ spec: { containers, schedulerName: 'none' } }),
    parts: ['status', 'eviction', 'exec'],
  },
  { apiVersion: 'v1', kind: 'ConfigMap', resource: 'configmaps', body: () => ({ data: { mode: 'strict' } }) },
  { apiVersion: 'v1', kind: 'Namespace', resource: 'namespaces', clusterScoped: true, parts: ['status'] },
  { apiVersion: 'v1', kind: 'Event', resource: 'events', body: (namespace) => ({ involvedObject: about(namespace) }) },
  {
    apiVersion: 'events.k8s.io/v1',
    kind: 'Event',
    resource: 'events',
    alias: true,
    body: (namespace) => ({
      regarding: about(namespace),
      eventTime: '2030-01-01T00:00:00.000000Z',
      type: 'Normal',
      action: 'a',
      reason: 'r',
      reportingController: 'lab.test/a',
      reportingInstance: 'a',
    }),
  },
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    resource: 'deployments',
    parts: ['scale', 'status'],
    body: () => ({
      spec: {
        replicas: 0,
        selector: { matchLabels: app },
        template: { metadata: { labels: app }, spec: { containers } },
      },
    }),
  },
  ...['v1', 'v2'].flatMap((version) => [
    {
      apiVersion: `autoscaling/${version}`,
      kind: 'HorizontalPodAutoscaler',
      resource: 'horizontalpodautoscalers',
      alias: version === 'v2',
      body: () => ({ spec: { scaleTargetRef, maxReplicas: 2 } }),
    },
    {
      apiVersion: `${GROUP}/${version}`,
      kind: 'Widget',
      resource: 'widgets',
      alias: version === 'v2',
      parts: ['status'],
    },
  ]),
  { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', resource: 'clusterroles', clusterScoped: true },
  {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    resource: 'mutatingwebhookconfigurations',
    clusterScoped: true,
  },
  {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    resource: 'subjectaccessreviews',
    clusterScoped: true,
    virtual: true,
    body: () => ({ spec: { user: 'none', nonResourceAttributes: { path: '/', verb: 'get' } } }),
  },
];

export const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `widgets.${GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Namespaced',
    names: { plural: 'widgets', kind: 'Widget' },
    versions: ['v1', 'v2', 'v3'].map((name) => ({
      name,
      served: name !== 'v3',
      storage: name === 'v1',
      subresources: { status: {} },
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    })),
  },
};

const CONDITIONS = [
  'request.operation != "DELETE"',
  'request.resource.version == "v1"',
  'request.kind.version == "v1"',
  'request.requestKind.kind in ["Pod", "Scale", "Eviction", "Widget"]',
  '!(request.resource.group == "" && request.resource.resource == "pods")',
  'request.namespace != "pairs-a"',
  'has(request.namespace) && request.namespace.matches("^pairs-[ab]$")',
  'request.subResource == "status"',
  '!has(request.subResource)',
  'request.name.endsWith("1")',
  'request.userInfo.username.startsWith("pair-") && !request.userInfo.groups.exists(g, g == "system:nodes")',
  'request.dryRun',
  'oldObject == null',
  'has(object.metadata.labels) && "team" in object.metadata.labels',
  'object.metadata.?labels.?team.orValue("") != "a"',
  'oldObject.metadata.labels["team"] == "b"',
  '!has(object.metadata.annotations)',
  'object.data.mode == "strict"',
  'has(object.spec.restartPolicy)',
  'authorizer.group("").resource("pods").check("get").allowed() && request.operation == "CREATE"',
];

const often = (usual, other, weight = 2) => fc.oneof({ weight, arbitrary: fc.constant(usual) }, other);
const someOf = (items, maxLength) => fc.shuffledSubarray(items, { minLength: 1, maxLength });

const requirement = fc.oneof(
  fc.record({ key: fc.constantFrom('team', 'tier'), operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  fc.record({
    key: fc.constantFrom('team', 'team', 'tier', 'kubernetes.io/metadata.name'),
    operator: fc.constantFrom('In', 'NotIn'),
    values: someOf(['a', 'b', '', 'pairs-a', 'pairs-new'], 3),
  }),
);
const selector = often(
  {},
  fc.oneof(
    fc.constant({ matchLabels: { team: 'a' } }),
    fc.record({ matchExpressions: fc.array(requirement, { minLength: 1, maxLength: 2 }) }),
  ),
  1,
);

const rule = fc.record({
  operations: often(['*'], someOf(['CREATE', 'UPDATE', 'DELETE', 'CONNECT'], 3), 1),
  apiGroups: often(['*'], someOf(['', 'apps', 'autoscaling', 'events.k8s.io', GROUP], 4), 1),
  apiVersions: often(['*'], someOf(['v1', 'v2', 'v3'], 2), 1),
  resources: fc.oneof(
    fc.constantFrom(
      ['*'],
      ['*/*'],
      ['*', 'pods/exec'],
      ['*/status', '*/scale'],
      ['pods/*', 'widgets/*', 'namespaces/*'],
    ),
    someOf(
      [...new Set(KINDS.map(({ resource }) => resource)), 'pods/eviction', 'deployments/scale', 'widgets/status'],
      8,
    ),
  ),
  scope: often('*', fc.constantFrom('Cluster', 'Namespaced')),
});

export const webhook = fc.record({
  rules: fc.array(rule, { minLength: 1, maxLength: 3 }),
  matchPolicy: fc.constantFrom('Exact', 'Equivalent'),
  namespaceSelector: selector,
  objectSelector: selector,
  matchConditions: often(
    [],
    someOf(
      CONDITIONS.map((expression, index) => ({ name: `c${index}`, expression })),
      2,
    ),
    1,
  ),
});

export const wish = fc.constantFrom(...KINDS).chain((kind) =>
  fc.record({
    kind: fc.constant(kind),
    action: fc.constantFrom('CREATE', ...(kind.virtual ? [] : ['UPDATE', 'DELETE', ...(kind.parts ?? [])])),
    place: fc.nat(2),
    stored: fc.nat(2),
    labels: fc.constantFrom(...LABEL_SETS),
  }),
);
