import { expect, test } from 'vitest';
import { podOf, probeEventOf } from './pods';
import { deploymentOf } from './workloads';

const PLANTED = 'planted-secret';
const metadata = { name: 'a', uid: 'u', annotations: { 'kubectl.kubernetes.io/last-applied-configuration': PLANTED } };
const spec = {
  containers: [
    {
      name: 'server',
      env: [{ name: 'TOKEN', value: PLANTED }],
      args: [PLANTED],
      command: [PLANTED],
      readinessProbe: {
        httpGet: { port: 1, path: `/ready?token=${PLANTED}`, httpHeaders: [{ name: 'a', value: PLANTED }] },
      },
      livenessProbe: { exec: { command: [PLANTED] } },
      lifecycle: { preStop: { exec: { command: [PLANTED] } } },
    },
  ],
};
const status = { containerStatuses: [{ restartCount: 1, state: { terminated: { exitCode: 1, message: PLANTED } } }] };
const event = (message) => probeEventOf({ metadata, involvedObject: metadata, reason: 'Unhealthy', message });

test.each([
  ['a pod', podOf({ metadata, spec, status })],
  ['a workload', deploymentOf({ metadata, spec: { template: { metadata, spec } } })],
  ["an exec probe's output", event(`Readiness probe failed: ${PLANTED}`)],
  ["an HTTP probe's URL", event(`Liveness probe failed: Get "http://10.0.0.1/?t=${PLANTED}": connection refused`)],
])('nothing secret is kept of %s', (_name, kept) => {
  expect(kept).toBeDefined();
  expect(JSON.stringify(kept)).not.toContain(PLANTED);
});

test.each([
  ['ReplicaSet', 'web-5d9c', { 'pod-template-hash': '5d9c' }, 'Deployment/web 5d9c'],
  ['ReplicaSet', 'web-5d9c', { 'rollouts-pod-template-hash': '5d9c' }, 'Rollout/web 5d9c'],
  ['ReplicaSet', 'web', {}, 'ReplicaSet/web '],
  ['StatefulSet', 'web', { 'controller-revision-hash': 'web-5d9c' }, 'StatefulSet/web 5d9c'],
  ['DaemonSet', 'web', { 'controller-revision-hash': '5d9c' }, 'DaemonSet/web 5d9c'],
  ['Node', 'n', {}, 'Pod/a '],
])('a pod of %s %s with %j', (kind, name, labels, expected) => {
  const { pod } = podOf({ metadata: { ...metadata, labels, ownerReferences: [{ kind, name, controller: true }] } });
  expect(`${pod.owner.kind}/${pod.owner.name} ${pod.revision}`).toBe(expected);
});
