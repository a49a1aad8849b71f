import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse, stringify } from 'yaml';
import { eventually, kubectl, runHookline, serveHookline, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { applying, resultOf, watchArgs } from '@/e2e/rollouts/watching';
import { sourceOf } from '@/lib/recording/recording';
import { render } from '@/lib/views';
import type { Rollout } from '@/lib/wire/rollout';
import { decode } from '@/server/recording/file';

const planted = (where: string): string => `planted-${where}`;
const annotations = { 'example.com/note': planted('annotation') };

/** A pod with something to hide in every place that has room for it, which also has a readiness probe fail at first. */
const SECRETIVE = {
  envFrom: [{ secretRef: { name: 'credentials' } }],
  readinessProbe: {
    httpGet: {
      path: `/readyz?token=${planted('query')}`,
      port: 'health',
      httpHeaders: [{ name: 'Authorization', value: planted('header') }],
    },
    periodSeconds: 1,
  },
  livenessProbe: { exec: { command: [planted('command')] }, periodSeconds: 2, failureThreshold: 1000 },
};

function plantIn(manifest) {
  const { metadata, spec } = manifest.spec.template;
  Object.assign(metadata.annotations, annotations);
  spec.containers[0].env.push({ name: 'PASSWORD', value: planted('environment') });
  spec.containers[0].args.push(`--password=${planted('argument')}`);
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

test('the page and watch --record give files with the live verdict, and nothing secret', async ({ sandbox }) => {
  const { namespace } = sandbox;
  const folder = mkdtempSync(statePath('recordings-'));
  await kubectl(
    '-n',
    namespace,
    'create',
    'secret',
    'generic',
    'credentials',
    `--from-literal=KEY=${planted('secret')}`,
  );
  await kubectl('-n', namespace, 'create', 'serviceaccount', 'recorder');
  await sandbox.apply({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: namespace },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', name: 'recorder', namespace }],
  });
  const token = (await kubectl('-n', namespace, 'create', 'token', 'recorder')).trim();
  const kubeconfig = parse(readFileSync(statePath('admin.conf'), 'utf8'));
  kubeconfig.users[0].user = { token };
  const env = { KUBECONFIG: join(folder, 'kubeconfig'), DEPLOY_KEY: planted('own-environment') };
  writeFileSync(env.KUBECONFIG, stringify(kubeconfig));

  const backend = await sandbox.pods('webhook');
  const { keyPem, caBundlePem } = backend.material;
  const target = await sandbox.target('validating', backend, { caBundle: caBundlePem + keyPem, annotations });
  await kubectl('annotate', 'namespace', namespace, `note=${planted('annotation')}`);
  await target.serving();
  const hookline = await serveHookline([], { env });
  sandbox.defer(() => hookline.stop());
  const id = `service/${namespace}/webhook/443`;
  await eventually(async () => (await hookline.json(`/api/v1/backend?id=${id}`)).headline.status === 'serving');

  const next = plantIn(
    backend.nextManifest({ behaviour: { ready: 'always', listenAfterMs: 8000 }, container: SECRETIVE }),
  );
  const file = join(folder, 'watched.jsonl.gz');
  const watched = resultOf(await runHookline(watchArgs(backend, applying(next), ['--record', file]), { env }));
  expect(watched, watched.told).toMatchObject({ verdict: 'disturbed', code: 1 });
  const live: Rollout = await eventually(async () => {
    const { rollouts } = await hookline.json(`/api/v1/rollouts?backend=${id}`);
    return rollouts.find(({ kind, end }) => kind === 'upgrade' && end) ?? false;
  });
  const get = async (query: string) =>
    Buffer.from(await (await fetch(`${hookline.url}/api/v1/recording?${query}`)).arrayBuffer());
  const files = { rollout: await get(`rollout=${live.id}`), range: await get(''), watched: readFileSync(file) };

  const inCluster = await kubectl('-n', namespace, 'get', 'pods,events', '-o', 'json');
  for (const where of ['annotation', 'query', 'header', 'command', 'environment', 'argument'])
    expect(inCluster).toContain(planted(where));
  const encoded = (text: string) =>
    [0, 1, 2].map((skip) => Buffer.from(text.slice(skip)).toString('base64').slice(0, 8));
  const keyLine = keyPem.split('\n')[2];
  const secrets = ['planted', ...encoded('planted-secret'), token.split('.')[2], keyLine, 'PRIVATE KEY'];
  secrets.push(...[0, 1, 2].map((skip) => Buffer.from(keyLine.slice(skip, skip + 30)).toString('base64')));
  const { markdown } = await hookline.json(`/api/v1/summary?rollout=${live.id}`);
  for (const text of [markdown, ...Object.values(files).map((bytes) => gunzipSync(bytes).toString())]) {
    expect(text).toContain((await backend.pod()).name);
    expect(secrets.filter((secret) => text.includes(secret))).toEqual([]);
  }

  const replay = (bytes: Buffer): Rollout => {
    const source = sourceOf(decode(bytes));
    return render(source, 'rollout', {
      id: source.about().recording.chapters.findLast(({ rollout }) => rollout.startsWith(id)).rollout,
    }).rollout;
  };
  expect(replay(files.rollout)).toEqual(live);
  expect(replay(files.range)).toEqual(live);
  const { verdict, downMs, degradedMs, sentence } = watched;
  expect(replay(files.watched)).toMatchObject({ verdict, downMs, degradedMs, sentence });
  expect(readdirSync(folder).sort()).toEqual(['kubeconfig', 'watched.jsonl.gz']);
});

test.for([
  ['missing/rollout.jsonl.gz', 'no such file or directory'],
  ['.', 'it is not a regular file'],
])('watch --record %s is refused before the command runs', async ([path, words]) => {
  const folder = mkdtempSync(statePath('recordings-'));
  const ran = join(folder, 'ran');
  const { code, stderr } = await runHookline([
    'watch',
    'deployment/any',
    '--record',
    join(folder, path),
    '--',
    'touch',
    ran,
  ]);
  expect([code, stderr, existsSync(ran)]).toEqual([2, expect.stringContaining(words), false]);
});
