import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { resourceOfKind } from '@/lib/match/resources';
import { admission, target } from '@/lib/testing/world';
import { readSample } from './manifest';
import { planWrite } from './plan';
import { readRefusal } from './reply';

const folder = mkdtempSync(join(tmpdir(), 'sample-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text: string) {
  writeFileSync(join(folder, 'sample.yaml'), text);
  return readSample(join(folder, 'sample.yaml'));
}

const MAP = 'apiVersion: v1\nkind: ConfigMap\n';

test.each([
  ['', /holds no Kubernetes object/],
  ['apiVersion: v1\nkind: Secret\nmetadata: {name: a}', /handles no Secrets/],
  ['apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}}]', /handles no Secrets/],
  [`${MAP}metadata: {name: a}\n---\n${MAP}metadata: {name: b}`, /:5: a sample is one object/],
  [MAP, /metadata is missing/],
  [`${MAP}metadata: {}`, /needs metadata.name/],
  [`${MAP}metadata:\n  name: 12`, /:4: metadata.name must be text/],
  [`${MAP}metadata: {name: a/eviction}`, /metadata.name must not/],
  [`${MAP}metadata: {name: a, namespace: ..}`, /metadata.namespace must not/],
])('refuses %j', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('an exported object loses what the server added', async () => {
  const { object } = await read(
    `\ufeff---\r\n${MAP}metadata: {name: a, uid: u, resourceVersion: "7", labels: {b: c}}\r\n---\r\n`,
  );
  expect(object.metadata).toEqual({ name: 'a', labels: { b: 'c' } });
});

const resources = (name: string, kind: string) => ({
  stale: false,
  resources: [{ name, kind, namespaced: true, subresources: [] }],
});
const cluster = {
  api: new Map([
    ['/v1', resources('configmaps', 'ConfigMap')],
    ['a.test/v1', resources('widgets', 'Widget')],
    ['a.test/v2', resources('widgets', 'Widget')],
  ]),
  namespace: new Map([['home', { labels: {}, terminating: false }]]),
  crd: new Map(),
  observer: new Map(),
};
const onUpdate = target({ admission: admission({ rules: [{ ...admission().rules[0], operations: ['UPDATE'] }] }) });
const converter = target({
  admission: undefined,
  conversion: { group: 'a.test', plural: 'widgets', kind: 'Widget', storageVersion: 'v1' },
});
const aggregated = target({ admission: undefined, api: { group: 'a.test', version: 'v2' } });

test.each([
  ['v1', 'ConfigMap', [target()], 'POST /api/v1/namespaces/home/configmaps?dryRun=All'],
  ['v1', 'ConfigMap', [onUpdate], 'PATCH /api/v1/namespaces/home/configmaps/a%3FdryRun%3D%23?dryRun=All'],
  ['a.test/v2', 'Widget', [converter], 'POST /apis/a.test/v2/namespaces/home/widgets?dryRun=All'],
  ['a.test/v1', 'Widget', [converter, target()], 'none of them is called for Widget in a.test/v1'],
  ['a.test/v2', 'Widget', [aggregated, converter], expect.stringContaining('might not honour a dry run')],
])('%s %s', (apiVersion, kind, all, expected) => {
  const sample = { apiVersion, kind, name: 'a?dryRun=#', object: { apiVersion, kind } };
  const served = resourceOfKind(cluster.api, apiVersion, kind);
  const plan = planWrite(sample, { served, cluster, all, watched: all, defaultNamespace: 'home' });
  expect(typeof plan === 'string' ? plan : `${plan.method} ${plan.path}`).toEqual(expected);
});

test.each([
  [403, 'admission webhook "check.example.com" denied the request: failed calling webhook "check.example.com"', 'ok'],
  [503, 'admission webhook "check.example.com" denied the request: not synced', 'not-ready'],
  [
    500,
    'Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: EOF',
    'not-ready',
  ],
  [500, 'conversion webhook for a.test/v2, Kind=Widget failed: connection refused', 'not-ready'],
  [500, 'conversion webhook for a.test/v2, Kind=WidgetSet failed: connection refused', undefined],
  [500, 'Internal error occurred: failed calling webhook "other.example.com": EOF', undefined],
  [403, 'configmaps is forbidden', undefined],
])('HTTP %i: %s', (status, message, outcome) => {
  expect(
    readRefusal({ status, reason: '', message }, [target(), { ...converter, name: 'widgets.a.test' }]).probe?.outcome,
  ).toBe(outcome);
});
