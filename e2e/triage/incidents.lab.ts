// Incidents from start to end, under the dashboard's default settings. Each offered command is run as pasted.
import { beforeAll, describe } from 'vitest';
import {
  apply,
  eventually,
  firewall,
  get,
  kubectl,
  patch,
  remove,
  runHookline,
  serveHookline,
  sleep,
  type Target,
} from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { issueCa } from '@/server/certs/testing/pki';
import { Dashboard } from './dashboard';
import { discoveryError } from './discovery-error';
import { paste, succeed } from './shell';

const TRAFFIC_MS = 500;
const FRESH = { closeConnections: true };
const failOpen = { spec: { failurePolicy: 'Ignore' } };
let dashboard: Dashboard;

beforeAll(async () => {
  dashboard = new Dashboard(await serveHookline());
  return () => dashboard.served.stop();
});

const specOf = async ({ manifest }: Target) => {
  const { webhooks, spec } = await get(manifest);
  return webhooks ?? spec;
};
const passing = (target: Target) => eventually(async () => (await target.call()).ok, { everyMs: 300 });

/** Applies the offered bypass and its undo, neither of which may apply twice, and expects the object as it was. */
async function bypass(target: Target, meanwhile: () => Promise<unknown> = () => passing(target)) {
  const before = await specOf(target);
  const way = await dashboard.wayOut(target);
  await succeed(way.command);
  expect((await paste(way.command)).ok).toBe(false);
  await meanwhile();
  await succeed(way.undo);
  expect((await paste(way.undo)).ok).toBe(false);
  expect(await specOf(target)).toEqual(before);
  return way;
}

async function expectCause(error: string | undefined, target: Target, code: string) {
  const { matches } = await dashboard.explain(error);
  expect(matches).toMatchObject([{ target: target.id, kind: 'failure', ongoing: true }]);
  expect(matches[0]?.findings[0]?.code).toBe(code);
  return matches[0];
}

async function mendAsPasted(target: Target, code: string) {
  await dashboard.shows(target, 'down', code);
  const { error } = await target.failing();
  await succeed((await expectCause(error, target, code)).findings[0].fix.command);
  await target.serving();
}

describe.concurrent('webhooks', { timeout: 300_000 }, () => {
  test('a self-deadlock: predicted, real, escaped and restored', async ({ sandbox }) => {
    const backend = await sandbox.pods();
    const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods', 'configmaps'] }];
    const target = await sandbox.target('validating', backend, { spec: { rules, objectSelector: {} } });
    await dashboard.shows(target, 'serving', 'self-deadlock', 'warning');

    await backend.scale(0);
    await backend.rolledOut();
    await target.failing();
    await backend.scale(1);
    await dashboard.shows(target, 'down', 'self-deadlock');
    const way = await bypass(target, async () => {
      await backend.rollOut();
      await backend.rolledOut();
    });
    expect(way.text).toContain('blocks its own pods');
    await target.serving();
    await dashboard.shows(target, 'serving', 'self-deadlock', 'warning');
  });

  test('a hanging handler, which only real traffic shows', async ({ sandbox }) => {
    const backend = await sandbox.local();
    const target = await sandbox.target('validating', backend);
    await target.serving();
    await dashboard.shows(target, 'serving');
    await backend.set({ fault: 'hang' });
    sandbox.defer(target.stream(2000).stop);
    const { error, end } = await target.failing();
    await dashboard.shows(target, 'down', 'calls-failing');
    await expectCause(error, target, 'handler-timeout');

    const way = await bypass(target);
    expect(way.command).toContain('timeoutSeconds');
    await backend.set({ fault: 'none' });
    await dashboard.shows(target, 'serving');

    const input = `${new Date(end).toISOString()} ${error}`;
    const { code, stdout } = await runHookline(['explain', '--json', '--dashboard', dashboard.served.url, '-'], {
      input,
    });
    expect(JSON.parse(stdout).matches).toMatchObject([{ at: expect.any(String), status: 'serving', ongoing: false }]);
    expect(code).toBe(0);
  });

  test('denials with code 503 though it fails open, and then by policy', async ({ sandbox }) => {
    const backend = await sandbox.local();
    const target = await sandbox.target('mutating', backend, failOpen);
    await target.serving();
    await dashboard.shows(target, 'serving');
    const since = new Date().toISOString();
    await backend.set({ fault: 'deny-503' });
    sandbox.defer(target.stream(TRAFFIC_MS).stop);
    const { headline } = await dashboard.shows(target, 'down', 'handler-not-ready');
    expect(headline.text).toContain('blocked');
    await eventually(async () =>
      expect(await (await fetch(`${dashboard.served.url}/metrics`)).text()).toContain(
        `target="${target.id}",backend="service/${sandbox.namespace}/webhook/443",failure_policy="Fail"} 1`,
      ),
    );
    await expectCause((await target.failing()).error, target, 'handler-not-ready');
    await bypass(target);
    await eventually(async () => {
      const { unenforced } = await dashboard.triage(target);
      expect(unenforced.filter(({ end }) => (end ?? since) >= since)).toMatchObject([{ evidence: 'bypass' }]);
    });

    await backend.set({ fault: 'deny' });
    const create = `kubectl create --dry-run=server -f - <<'END'\n${JSON.stringify(target.sample)}\nEND`;
    const denial = await eventually(
      async () => (await paste(create)).stderr.match(/Error from server.*policy forbids.*/)?.[0] ?? false,
    );
    await dashboard.shows(target, 'serving');
    const { code, stdout } = await runHookline(['explain', denial]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('That is not a failure') });
  });

  test.for([
    ['is down', { transport: 'closed', dropConnections: true }, 'connection-refused', 'probes'],
    ['gives bad replies', { fault: 'wrong-uid' }, 'failing-open', 'counters'],
  ] as const)('a fail-open webhook that %s, and what got past it', async ([, fault, code, evidence], { sandbox }) => {
    const backend = await sandbox.local('webhook', { behaviour: FRESH });
    const target = await sandbox.target('validating', backend, failOpen);
    const create = (name: string) =>
      apply({ ...(target.sample ?? target.manifest), metadata: { ...target.sample?.metadata, name } });
    await target.serving();
    await create('before');
    // A stretch that counters show begins at a read, and at rest those are 30 s apart.
    await sleep(evidence === 'counters' ? 35_000 : 8000);
    await dashboard.shows(target, 'serving');

    const since = new Date().toISOString();
    await backend.set(fault);
    await create('unchecked');
    sandbox.defer(target.stream(TRAFFIC_MS).stop);
    const { headline } = await dashboard.shows(target, 'down', code);
    expect(headline.text).toContain('unchecked');
    await backend.set({ transport: 'tls', fault: 'none' });
    await dashboard.shows(target, 'serving');
    await sleep(3000);
    await create('after');

    const stretch = await eventually(async () => {
      const { unenforced } = await dashboard.triage(target);
      return unenforced.find(({ failOpens, end }) => failOpens > 0 && end !== null && end > since) ?? false;
    });
    if (evidence === 'counters') expect(stretch.evidence).toBe(evidence);
    expect(await succeed(stretch.command ?? 'false')).toMatch(
      new RegExp(`^\\S+ ConfigMap ${sandbox.namespace}/unchecked\n$`),
    );
  });

  test('the patch refuses a list that has shifted, and the feed tells who changed what', async ({ sandbox }) => {
    const annotations = { 'meta.helm.sh/release-name': 'policy' };
    const backend = await sandbox.local();
    const target = await sandbox.target('validating', backend, { annotations });
    await dashboard.shows(target, 'serving');
    const other = issueCa().certPem;
    for (const manager of ['argocd', 'injector', 'argocd', 'injector', 'argocd']) {
      await target.setBundle(manager === 'argocd' ? other : backend.material.caBundlePem, manager);
      await dashboard.shows(target, manager === 'argocd' ? 'down' : 'serving');
    }
    const { findings } = await dashboard.shows(target, 'down', 'bundle-contested', 'warning');
    expect(findings.find(({ code }) => code === 'bundle-contested')?.summary).toContain('by argocd and injector');
    await patch(
      backend.serviceManifest(),
      [{ op: 'add', path: '/spec/ports/-', value: { name: 'b', port: 80 } }],
      'someone',
    );
    await eventually(async () =>
      expect((await dashboard.triage(target)).changes.slice(0, 2)).toMatchObject([
        { kind: 'service', manager: 'someone', differences: [{ field: 'ports' }] },
        { kind: 'bundle', manager: 'argocd', differences: [{ field: 'certificate' }] },
      ]),
    );

    const way = await bypass(target);
    expect(way.revertedBy).toContain('Helm release policy');
    const [webhook] = target.manifest.webhooks as object[];
    await patch(target.manifest, [{ op: 'add', path: '/webhooks/0', value: { ...webhook, name: 'first.lab.test' } }]);
    const shifted = await specOf(target);
    expect((await paste(way.command)).ok).toBe(false);
    expect(await specOf(target)).toEqual(shifted);
  });

  test('a port that the Service lacks is mended by the fix, as pasted', async ({ sandbox }) => {
    const target = await sandbox.target('validating', await sandbox.local(), { port: 8443 });
    await target.failing(/no service port/);
    await mendAsPasted(target, 'service-port-missing');
  });

  test('a Service in the wrong namespace is mended by the fix, as pasted', async ({ sandbox }) => {
    const target = await sandbox.target('validating', await sandbox.local('misplaced'), {
      serviceNamespace: 'default',
    });
    await eventually(async () => {
      const { findings } = await dashboard.shows(target, 'down', 'service-missing');
      expect(findings[0]?.summary).toContain(sandbox.namespace);
    });
    await mendAsPasted(target, 'service-missing');
  });

  test('a changed path and a deleted Service are put back by their fixes, as pasted', async ({ sandbox }) => {
    const backend = await sandbox.pods('webhook', { behaviour: FRESH });
    const target = await sandbox.target('validating', backend);
    await target.serving();
    await dashboard.shows(target, 'serving');
    await patch(target.manifest, [{ op: 'replace', path: '/webhooks/0/clientConfig/service/path', value: '/other' }]);
    await mendAsPasted(target, 'path-not-found');
    await remove(backend.serviceManifest());
    await mendAsPasted(target, 'service-missing');
  });

  test('a conversion webhook whose replies are wrong', async ({ sandbox }) => {
    const backend = await sandbox.local();
    const target = await sandbox.target('conversion', backend);
    await target.serving();
    await dashboard.shows(target, 'serving');
    await backend.set({ fault: 'wrong-uid' });
    sandbox.defer(target.stream(TRAFFIC_MS).stop);
    await dashboard.shows(target, 'down', 'calls-failing');
    await expectCause((await target.failing()).error, target, 'invalid-response');
    expect((await bypass(target)).command).not.toContain('delete');
    await target.failing(/conversion webhook/);
  });

  test('a firewall that blocks only the API server', async ({ sandbox }) => {
    // The firewall would stop the kubelet's probe too.
    const backend = await sandbox.pods('webhook', { container: { readinessProbe: undefined }, behaviour: FRESH });
    const target = await sandbox.target('validating', backend, { spec: { timeoutSeconds: 3 } });
    await target.serving();
    await dashboard.shows(target, 'serving');
    const open = await firewall((await backend.pod()).address, 'all but hookline');
    sandbox.defer(target.stream(2000).stop);
    const { error } = await target.failing();
    await dashboard.shows(target, 'down', 'control-plane-unreachable');
    const match = await expectCause(error, target, 'control-plane-unreachable');
    expect(match?.findings[0]?.fix.text).toContain('Open TCP port 9443');
    await open();
    await dashboard.shows(target, 'serving');
  });
});

// A broken APIService holds up every kubectl and every namespace, so these run alone.
describe('aggregated APIs', { timeout: 300_000 }, () => {
  test('Available with a wrong bundle, and a namespace stuck on it', async ({ sandbox }) => {
    const target = await sandbox.target('apiservice', await sandbox.local(), { caBundle: issueCa().certPem });
    await kubectl('wait', '--for=condition=Available', `apiservice/${target.manifest.metadata.name}`);
    await dashboard.shows(target, 'down', 'cert-untrusted');
    const { namespace, error } = await discoveryError(sandbox);
    await expectCause(error, target, 'cert-untrusted');

    await eventually(async () => {
      const { findings } = await dashboard.shows(target, 'down', 'namespace-stuck', 'warning');
      expect(findings.find(({ code }) => code === 'namespace-stuck')?.summary).toContain(namespace);
    });
    await bypass(target, async () => {
      await passing(target);
      await kubectl('wait', '--for=delete', '--timeout=150s', `namespace/${namespace}`);
    });
    await target.failing();
  });

  test('one whose server is gone is unregistered, and put back', async ({ sandbox }) => {
    const target = await sandbox.target('apiservice', await sandbox.local('webhook', { endpoints: [] }));
    await dashboard.shows(target, 'down', 'no-ready-endpoints');
    await bypass(target, () =>
      eventually(async () => !(await succeed('kubectl api-versions')).includes(target.backend.group)),
    );
  });
});
