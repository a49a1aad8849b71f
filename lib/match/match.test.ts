import { expect, test } from 'vitest';
import { callsFor, matchRequest } from './match';
import { CREATE_POD } from './request';
import { clusterWith, rule, webhook } from './testing/world';

const cluster = clusterWith();
const pod = { ...CREATE_POD, namespace: 'shop' };
const namespace = { ...CREATE_POD, resource: 'namespaces', name: 'shop' };
const widget = { ...pod, group: 'example.com', resource: 'widgets' };
const review = { ...CREATE_POD, group: 'authorization.k8s.io', resource: 'subjectaccessreviews' };
const everything = { rules: [rule('*', '*/*')] };
const team = { matchLabels: { team: 'a' } };
const labelled = (labels) => ({ metadata: { labels } });

test.each([
  ['* and a subresource', { rules: [rule('*', '*')] }, { ...pod, subresource: 'eviction' }, 'no'],
  ['pods/* and a plain pod', { rules: [rule('*', 'pods/*')] }, pod, 'yes'],
  [
    'an exempt kind',
    everything,
    { ...review, group: 'admissionregistration.k8s.io', resource: 'validatingwebhookconfigurations' },
    'no',
  ],
  ['a Namespace is cluster-scoped', { rules: [rule('*', '*', { scope: 'Namespaced' })] }, namespace, 'no'],
  ['another version', { rules: [rule('*', '*', { apiVersions: ['v2'] })] }, widget, 'yes'],
  ['another version, Exact', { matchPolicy: 'Exact', rules: [rule('*', '*', { apiVersions: ['v2'] })] }, widget, 'no'],
  ['a version that a CRD may have, unserved', { rules: [rule('*', '*', { apiVersions: ['v3'] })] }, widget, 'may'],
  ['a version that pods lack', { rules: [rule('*', '*', { apiVersions: ['v2'] })] }, pod, 'no'],
  [
    'events in the other group',
    { rules: [rule('*', 'events', { apiGroups: ['events.k8s.io'] })] },
    { ...pod, resource: 'events' },
    'yes',
  ],
  ['another namespace', { namespaceSelector: team }, { ...pod, namespace: 'default' }, 'no'],
  ['an unknown namespace', { namespaceSelector: team }, { ...pod, namespace: 'new' }, 'may'],
  ['a cluster-scoped object', { ...everything, namespaceSelector: team }, review, 'yes'],
  [
    'a Namespace by its new labels',
    { ...everything, namespaceSelector: team },
    { ...namespace, operation: 'UPDATE', object: {} },
    'no',
  ],
  [
    'a Namespace by its stored labels',
    { ...everything, namespaceSelector: team },
    { ...namespace, operation: 'DELETE' },
    'yes',
  ],
  ['unknown labels', { objectSelector: team }, pod, 'may'],
  [
    'the old labels',
    { ...everything, objectSelector: team },
    { ...pod, operation: 'UPDATE', object: {}, oldObject: labelled({ team: 'a' }) },
    'yes',
  ],
  [
    'a CONNECT has no labels',
    { ...everything, objectSelector: team },
    { ...pod, operation: 'CONNECT', subresource: 'exec' },
    'no',
  ],
])('%s', (_, admission, request, expected) => {
  expect(matchRequest(webhook(admission), request, cluster).verdict).toBe(expected);
});

test.each([
  ['v1.36.2', 'yes'],
  ['v1.37.0-eks', 'no'],
])('access reviews on %s', (version, expected) => {
  const observer = new Map([['', { version }]]);
  expect(matchRequest(webhook(everything), review, { ...cluster, observer }).verdict).toBe(expected);
});

const object = { ...labelled({ app: 'x' }), spec: { hostNetwork: true, containers: [{ name: 'a' }] } };

test.each([
  ['request.namespace != "shop"', {}, 'no'],
  ['!(request.resource.group == "coordination.k8s.io" && request.resource.resource == "leases")', {}, 'yes'],
  ['request.kind.kind in ["Pod"] && oldObject == null', {}, 'yes'],
  ['!("system:nodes" in request.userInfo.groups)', {}, 'may'],
  [
    '!request.userInfo.groups.exists(g, g.startsWith("system:"))',
    { user: { username: 'u', groups: ['system:nodes'] } },
    'no',
  ],
  ['has(request.userInfo.extra)', { user: { username: 'u' } }, 'may'],
  ['authorizer.group("").resource("pods").check("get").allowed() && request.operation == "DELETE"', {}, 'no'],
  ['authorizer.group("").resource("pods").check("get").allowed()', {}, 'may'],
  ['request.subResource == ""', {}, 'may'],
  ['!has(request.subResource)', {}, 'yes'],
  ['object.metadata.labels["app"] == "x"', { labels: { app: 'x' } }, 'yes'],
  ['object.metadata.?labels.?other.orValue("") == "x"', { object }, 'no'],
  ['has(object.metadata.annotations)', { labels: {} }, 'may'],
  ['has(object.metadata.annotations)', { object }, 'no'],
  ['object.spec.hostNetwork', { object }, 'yes'],
  ['has(object.spec.restartPolicy)', { object }, 'may'],
  ['object.spec.containers.all(c, !has(c.imagePullPolicy))', { object }, 'may'],
  ['request.namespace.matches("^sh.*$")', {}, 'yes'],
  ['request.namespace.matches("^(a+)+$")', {}, 'may'],
  ['request.namespace.matches("(?i)SHOP")', {}, 'may'],
  ['(1 + 2) * 3 == 9 && "a\\"\\\\".size() == 3', {}, 'yes'],
  ['not CEL (', {}, 'may'],
])('the condition %s', (expression, more, expected) => {
  const target = webhook({ matchConditions: [{ name: 'c', expression }] });
  expect(matchRequest(target, { ...pod, ...more }, cluster).verdict).toBe(expected);
});

test('calls mutating webhooks first, by configuration and then by position', () => {
  const targets = [
    webhook({}, { name: 'v' }),
    webhook({ index: 1 }, { kind: 'mutating', name: 'a', configuration: 'z' }),
    webhook({}, { kind: 'mutating', name: 'b', configuration: 'z' }),
    webhook({ index: 5 }, { kind: 'mutating', name: 'c' }),
  ];
  expect(callsFor(targets, pod, cluster).map(({ target }) => target.name)).toEqual(['c', 'b', 'a', 'v']);
});
