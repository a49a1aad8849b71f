// lib/match against the real API server: for random webhooks and requests, which get called, and in what order.
import fc from 'fast-check';
import { open } from '@/e2e/kube/testing/access';
import { apply, eventually, get, type Manifest, request } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { compareCallOrder, matchRequest } from '@/lib/match/match';
import type { AdmissionRequest } from '@/lib/match/request';
import { ApiDiscovery } from '@/server/collector/api-discovery';
import { namespaceOf } from '@/server/objects/cluster';
import { admissionTargets } from '@/server/objects/targets';
import { CRD, KINDS, LABEL_SETS, NAMESPACES, webhook, wish } from './pairs';

const SEED = Number(process.env.MATCH_SEED ?? 1);
const WEBHOOKS_PER_CONFIGURATION = 12;
const REQUESTS = 250;
/** Applied in this order, which is not the order of their names. */
const CONFIGURATIONS = [
  ['mutating', 'pairs-z'],
  ['mutating', 'pairs-m'],
  ['validating', 'pairs-v'],
  ['validating', 'pairs-w'],
] as const;
const GROUPS = ['system:masters', 'system:authenticated'];

const collectionOf = ({ apiVersion, resource }, namespace) =>
  `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${resource}`;

const objectOf = ({ apiVersion, kind, body }, namespace, name, labels) => ({
  apiVersion,
  kind,
  metadata: { name, namespace, labels },
  ...body?.(namespace),
});

/** One wish as an HTTP request, and as lib/match is told of it. */
async function plan({ kind, action, place, stored, labels }, username) {
  const names = Object.keys(NAMESPACES);
  const namespace = kind.clusterScoped ? undefined : names[place];
  const [version, group = ''] = kind.apiVersion.split('/').reverse();
  const collection = collectionOf(kind, namespace);
  const known = {
    group,
    version,
    resource: kind.resource,
    namespace,
    dryRun: true,
    user: { username, groups: GROUPS },
  };
  if (action === 'CREATE') {
    const object = objectOf(kind, namespace, 'pairs-new', labels);
    // A review must have no metadata.
    if (kind.virtual) object.metadata = {};
    return {
      method: 'POST',
      path: collection,
      body: object,
      told: { ...known, operation: action, name: object.metadata.name, object },
    };
  }
  const name = kind.resource === 'namespaces' ? names[stored] : `pairs-${stored}`;
  const path = `${collection}/${name}`;
  const oldObject = await get<Manifest>(path);
  if (action === 'DELETE') return { method: action, path, told: { ...known, operation: action, name, oldObject } };
  const subresource = action === 'UPDATE' ? undefined : action;
  const told = { ...known, name, subresource };
  if (action === 'exec')
    return { method: 'POST', path: `${path}/exec`, told: { ...told, operation: 'CONNECT', dryRun: false } };
  if (action === 'eviction') {
    const object = objectOf({ apiVersion: 'policy/v1', kind: 'Eviction' }, namespace, name, labels);
    return { method: 'POST', path: `${path}/eviction`, body: object, told: { ...told, operation: 'CREATE', object } };
  }
  if (subresource) {
    const objects = action === 'scale' ? {} : { object: oldObject, oldObject };
    return { method: 'PATCH', path: `${path}/${action}`, body: [], told: { ...told, operation: 'UPDATE', ...objects } };
  }
  const object = { ...oldObject, metadata: { ...oldObject.metadata, labels } };
  const body = [{ op: 'add', path: '/metadata/labels', value: labels }];
  return { method: 'PATCH', path, body, told: { ...told, operation: action, object, oldObject } };
}

test('lib/match agrees with the API server on random webhooks and requests', { timeout: 400_000 }, async ({
  sandbox,
}) => {
  await sandbox.apply(CRD);
  for (const [name, labels] of Object.entries(NAMESPACES)) {
    await sandbox.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
  }
  for (const kind of KINDS.filter(({ alias, virtual, resource }) => !alias && !virtual && resource !== 'namespaces')) {
    for (const namespace of kind.clusterScoped ? [undefined] : Object.keys(NAMESPACES)) {
      for (const [index, labels] of LABEL_SETS.entries()) {
        const object = objectOf(kind, namespace, `pairs-${index}`, labels);
        await eventually(() => (namespace ? apply(object) : sandbox.apply(object)));
      }
    }
  }

  const backend = await sandbox.url();
  const hook = (name, spec) => ({
    ...spec,
    name: `${name}.lab.test`,
    clientConfig: { url: `${backend.url}/validate/${name}.lab.test`, caBundle: btoa(backend.material.caBundlePem) },
    // A condition that cannot be evaluated then skips its own webhook, and no other.
    failurePolicy: 'Ignore',
    timeoutSeconds: 30,
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  });
  const targets = [];
  for (const [offset, [kind, name]] of CONFIGURATIONS.entries()) {
    const specs = fc.sample(webhook, { seed: SEED * 10 + offset, numRuns: WEBHOOKS_PER_CONFIGURATION, unbiased: true });
    const manifest = await sandbox.apply({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: kind === 'mutating' ? 'MutatingWebhookConfiguration' : 'ValidatingWebhookConfiguration',
      metadata: { name },
      webhooks: specs.map((spec, index) => hook(`${name}-${index}`, spec)),
    });
    targets.push(...admissionTargets(kind, await get(manifest)).map(({ target }) => target));
  }
  targets.sort(compareCallOrder);
  // Watches keep their order, so once these later ones are called, the API server has all of the others.
  const beacon = await sandbox.url('beacon');
  for (const kind of ['mutating', 'validating'] as const) await (await sandbox.target(kind, beacon)).serving();

  const discovery = new ApiDiscovery(await open(sandbox), () => {});
  sandbox.defer(() => discovery.stop());
  const cluster = {
    api: await eventually(() => discovery.apis ?? false),
    namespace: new Map((await get('/api/v1/namespaces')).items.map(namespaceOf).map(({ name, fact }) => [name, fact])),
    crd: new Map([[CRD.metadata.name, { established: true }]]),
    observer: new Map([['', { version: (await get('/version')).gitVersion }]]),
  };

  const sent: AdmissionRequest[] = [];
  for (const [index, each] of fc.sample(wish, { seed: SEED, numRuns: REQUESTS, unbiased: true }).entries()) {
    const { method, path, body, told } = await plan(each, `pair-${index}`);
    const headers = {
      'Impersonate-User': told.user.username,
      'Impersonate-Group': GROUPS[0],
      ...(method === 'PATCH' && { 'Content-Type': 'application/json-patch+json' }),
    };
    const reply = await request(method, told.dryRun ? `${path}?dryRun=All` : `${path}?command=true&stdout=true`, {
      body,
      headers,
    });
    // An exec passes admission, and then finds that the pod is on no node.
    expect(reply.status, `${method} ${path}: ${reply.body}`).toBeOneOf(told.dryRun ? [200, 201] : [400]);
    sent.push(told);
  }

  const received = backend.record('call').map(({ call }) => ({
    user: JSON.parse(call.body).request.userInfo.username,
    name: new URL(call.url, backend.url).pathname.split('/').at(-1),
  }));
  const tally = { pairs: 0, called: 0, yes: 0, no: 0, may: 0 };
  const disagreements = [];
  for (const told of sent) {
    const called = new Set(received.filter(({ user }) => user === told.user.username).map(({ name }) => name));
    const vague = { ...told, object: undefined, oldObject: undefined, user: undefined, dryRun: undefined };
    for (const target of targets) {
      const { verdict } = matchRequest(target, told, cluster);
      const wrong = called.has(target.name) ? 'no' : 'yes';
      // Knowing less may make a verdict "may", and never a wrong one.
      if (verdict === wrong || matchRequest(target, vague, cluster).verdict === wrong)
        disagreements.push(JSON.stringify({ wrong, verdict, request: vague, webhook: target.admission }));
      tally.pairs += 1;
      tally.called += Number(called.has(target.name));
      tally[verdict] += 1;
    }
    const inTurn = targets.filter(({ kind, name }) => kind === 'mutating' && called.has(name)).map(({ name }) => name);
    expect([...called].slice(0, inTurn.length)).toEqual(inTurn);
  }
  console.log(`Seed ${SEED}:`, tally);
  expect(disagreements.slice(0, 5), `${disagreements.length} disagreements`).toEqual([]);
  expect(Math.min(tally.yes, tally.no)).toBeGreaterThan(500);
  expect(tally.may / tally.pairs).toBeLessThan(0.1);
});
