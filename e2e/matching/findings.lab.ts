// Each prediction is made, and then put to the real API server.
import { execSync } from 'node:child_process';
import { beforeAll } from 'vitest';
import { apply, Backend, eventually, get, remove, request, type Served, serveHookline, type Target } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import type { TargetsView } from '@/lib/wire/health';
import type { ReachView, RequestView } from '@/lib/wire/reach';

let hookline: Served;
beforeAll(async () => {
  hookline = await serveHookline(['--via', 'direct']);
  return () => hookline.stop();
});

const on = (operation, resource) => [
  { apiGroups: [''], apiVersions: ['v1'], operations: [operation], resources: [resource] },
];
const onPods = (app) => ({ rules: on('CREATE', 'pods'), objectSelector: { matchLabels: { app } } });

async function reportOn({ id }: Target) {
  return (await hookline.json<TargetsView>('/api/v1/targets')).targets.find((each) => each.id === id);
}

function findingOn(target: Target, code: string, severity: string) {
  return eventually(
    async () =>
      (await reportOn(target))?.findings.find((each) => each.code === code && each.severity === severity) ?? false,
    { everyMs: 500 },
  );
}

test.concurrent('a self-deadlock is predicted, happens, stops a workload, and yields to the fix', async ({
  sandbox,
}) => {
  const backend = await sandbox.pods();
  const target = await sandbox.target('validating', backend, { spec: onPods('webhook') });
  await findingOn(target, 'self-deadlock', 'warning');

  await backend.scale(0);
  await eventually(async () => (await backend.pods()).length === 0);
  await apply(backend.nextManifest({ replicas: 1 }));
  const { fix } = await findingOn(target, 'self-deadlock', 'critical');
  await eventually(async () => {
    const { casualties } = await hookline.json<ReachView>(`/api/v1/reach?target=${target.id}`);
    expect(casualties?.first[0]).toMatchObject({ namespace: sandbox.namespace, kind: 'ReplicaSet', denied: false });
  });
  const { headline } = await hookline.json<RequestView>(
    `/api/v1/request?namespace=${sandbox.namespace}&labels=app=webhook`,
  );
  expect(headline.text).toContain(`Creating Pods in ${sandbox.namespace} is blocked`);

  execSync(fix.command);
  await backend.rolledOut();
  expect((await reportOn(target))?.findings.map(({ code }) => code)).not.toContain('self-deadlock');
});

test.concurrent("two webhooks that guard each other's pods are a cycle, and neither comes back", async ({
  sandbox,
}) => {
  const [left, right] = await Promise.all([sandbox.pods('left'), sandbox.pods('right')]);
  const target = await sandbox.target('validating', left, { spec: onPods('right') });
  await sandbox.target('mutating', right, { spec: onPods('left') });
  expect((await findingOn(target, 'dependency-cycle', 'warning')).summary).toContain('left and right');

  await Promise.all([left.scale(0), right.scale(0)]);
  await eventually(async () => (await left.pods()).length + (await right.pods()).length === 0);
  const workloads = await Promise.all([left, right].map((each) => apply(each.nextManifest({ replicas: 1 }))));
  for (const workload of workloads) {
    await eventually(async () =>
      expect(JSON.stringify((await get(workload)).status)).toContain('failed calling webhook'),
    );
  }
});

test.concurrent('webhooks that fail open still fail a request if their timeouts pass its deadline', async ({
  sandbox,
}) => {
  const backend = await sandbox.local('hanging', { behaviour: { fault: 'hang' } });
  const spec = { failurePolicy: 'Ignore', timeoutSeconds: 18, objectSelector: {} };
  const first = await sandbox.target('mutating', backend, { name: 'first', spec });
  await sandbox.target('mutating', backend, { name: 'second', spec });
  expect((await findingOn(first, 'timeout-budget', 'warning')).summary).toContain('can wait 36 s');

  // Hookline may hear of the second webhook before the API server's admission chain does.
  await eventually(async () => {
    const reply = await request('POST', `${first.plan.path}?dryRun=All`, { body: first.sample });
    expect(reply.status, reply.body).toBe(504);
  });
});

test.concurrent('a namespace is stuck on a webhook that is gone', async ({ sandbox }) => {
  const spec = { rules: on('DELETE', 'configmaps') };
  const target = await sandbox.target('validating', new Backend(sandbox.namespace, 'gone'), { spec });
  await apply(target.sample);
  await eventually(async () => (await request('DELETE', `${target.plan.path}/sample?dryRun=All`)).status === 500);
  await remove({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: sandbox.namespace } });

  expect((await findingOn(target, 'namespace-stuck', 'warning')).summary).toContain(sandbox.namespace);
  expect((await hookline.json<ReachView>(`/api/v1/reach?target=${target.id}`)).stuck.first).toEqual([
    sandbox.namespace,
  ]);
});

test.concurrent('a namespace is stuck on a conversion webhook that is down', async ({ sandbox }) => {
  const backend = await sandbox.url('converter', { behaviour: { closeConnections: true } });
  const target = await sandbox.target('conversion', backend);
  await target.serving();
  await apply(target.sample);
  await backend.set({ fault: 500 });
  await remove({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: sandbox.namespace } });
  await findingOn(target, 'namespace-stuck', 'warning');
  const { calls } = await hookline.json<RequestView>(`/api/v1/request?resource=${target.manifest.metadata.name}`);
  expect(calls).toMatchObject([{ id: target.id, verdict: 'may' }]);
  await backend.set({ fault: 'none' });
});

test.concurrent('set-ups that look risky and are not raise no alarm', async ({ sandbox }) => {
  const backend = await sandbox.pods();
  const resource = await sandbox.target('conversion', backend);
  const own = { resource, spec: { timeoutSeconds: 30, objectSelector: {}, namespaceSelector: {} } };
  const pods = (name, spec) => sandbox.target('mutating', backend, { name, spec: { ...onPods('other'), ...spec } });
  const targets = [
    await sandbox.target('mutating', backend, own),
    await sandbox.target('validating', backend, own),
    await pods('opt-in', { namespaceSelector: {}, objectSelector: { matchLabels: { inject: 'yes' } } }),
    await pods('parked', {
      namespaceSelector: {},
      objectSelector: { matchLabels: { 'istio.io/deactivated': 'never-match' } },
    }),
    await pods('open', { ...onPods('webhook'), failurePolicy: 'Ignore' }),
  ];
  for (const target of targets) {
    await eventually(async () => ['serving', 'inactive'].includes((await reportOn(target))?.status));
    const { findings } = await reportOn(target);
    expect(findings.filter(({ severity, step }) => severity !== 'advice' || step === 'configuration')).toEqual([]);
  }
});
