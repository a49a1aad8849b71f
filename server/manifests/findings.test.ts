import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { issueCa } from '@/server/certs/testing/pki';
import { lintFindings } from './findings';
import { Inventory } from './inventory';
import { parseManifests } from './parse';

const PROJECT = readFileSync(new URL('../../e2e/lint/project.yaml', import.meta.url), 'utf8');

function lint(text, now = Date.now()) {
  const inventory = new Inventory();
  for (const manifest of parseManifests(text, 'f')) inventory.add(manifest);
  return lintFindings(inventory, now).map(({ line, severity, code }) => `${line} ${severity} ${code}`);
}

const edited = (...edits) => edits.reduce((text, [from, to]) => text.replace(from, to), PROJECT);
const placeholder = ['caBundle: ""', 'caBundle: Cg=='];
const single = ['replicas: 2', '# No count.'];
const add = (text) => [/$/, `---\n${text}`];

test.each([
  ['a sound project with an empty bundle', [], []],
  ['a placeholder bundle', [placeholder], ['56 critical ca-bundle-invalid']],
  ['one that is injected', [placeholder, ['annotations:', 'annotations: {cert-manager.io/inject-ca-from: a/b}']], []],
  ['no such port', [['port: 443', 'port: 9443']], ['56 critical service-port-missing']],
  ['no such port name', [['targetPort: https', 'targetPort: web']], ['13 warning no-ready-endpoints']],
  ['no Service', [['name: policy', 'name: other']], ['56 advice service-missing']],
  ['the Service elsewhere', [['namespace: policy', 'namespace: other']], ['56 warning service-missing']],
  ['no namespaces stated', [single, [/^ {2}namespace: policy/gm, '']], ['13 advice single-replica']],
  [
    'an autoscaler',
    [
      single,
      add(
        '{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a, namespace: policy}, spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: policy}}}',
      ),
    ],
    [],
  ],
  [
    'the default failure policy',
    [['[kube-system, policy]', '[x]']],
    ['56 warning self-deadlock', '56 warning intercepts-system'],
  ],
  [
    'a labelled namespace',
    [
      ['key: kubernetes.io/metadata.name', 'key: own'],
      add('{apiVersion: v1, kind: Namespace, metadata: {name: policy, labels: {own: policy}}}'),
    ],
    ['56 warning intercepts-system'],
  ],
  ['a Secret that is not even valid', [add('{apiVersion: v1, kind: Secret, data: 3}')], []],
])('%s', (_, edits, expected) => expect(lint(edited(...edits))).toEqual(expected));

test('a bundle is critical once all of it has expired', () => {
  const text = edited(['caBundle: ""', `caBundle: ${btoa(issueCa().certPem)}`]);
  expect([lint(text), lint(text, Date.UTC(2200))]).toEqual([[], ['56 critical cert-expired']]);
});

test.each([
  [
    'sideEffects: None',
    'sideEffect: None',
    'f:56: ValidatingWebhookConfiguration webhooks[0].sideEffects: it is missing.',
  ],
  ['operator: NotIn', 'operator: Notin', 'f:65: '],
  ['name: policy', 'name: Policy', 'f:4: Service metadata.name'],
  ['kind: Service', 'kind: service', 'f:2: this kind must be spelt Service.'],
  ['port: 443', 'port: "443"', 'f:10: Service spec.ports[0].port'],
  ['admissionregistration.k8s.io/v1', 'admissionregistration.k8s.io/v1beta1', 'f:50: Kubernetes serves'],
])('what the API server would refuse is an error with its line: %s', (from, to, message) => {
  expect(() => lint(edited([from, to]))).toThrow(message);
});
