import { parseAllDocuments } from 'yaml';
import { apiServer, eventually, get, importImage, kubectl, remove, request, Sandbox } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { SCENARIOS } from '@/e2e/stories/scenarios';
import { CHART, helm, IMAGE_ARCHIVE, openByNotes, provideVolume, tokenByNotes } from './release';

test.use({ ignoreHTTPSErrors: true });

const EVERY_OPTION = {
  rights: { controlPlanePath: true },
  reviews: { targets: ['validating/*'] },
  sample: {
    manifest: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'sample', namespace: 'default' } },
    rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create'] }],
  },
  persistence: { enabled: false },
  ingress: { enabled: true, host: 'hookline.lab.test' },
  networkPolicy: { enabled: true, from: [{ podSelector: {} }] },
  viewers: [{ kind: 'Group', name: 'sre' }],
  settings: { interval: '1s' },
  tolerations: [{ operator: 'Exists' }],
};

const rendered = async (values) =>
  parseAllDocuments(await helm(['template', 'hookline', CHART], values)).map((document) => document.toJS());

test.beforeAll(() => importImage(IMAGE_ARCHIVE));

test('by default the chart may only read, and a wrong value is named', async () => {
  const rules = (await rendered({})).flatMap((object) => object?.rules ?? []);
  const writes = rules.filter(({ verbs }) => verbs.some((verb) => !['get', 'list', 'watch'].includes(verb)));
  expect(writes.flatMap(({ resources }) => resources)).toEqual(['tokenreviews', 'subjectaccessreviews']);
  expect(rules.flatMap(({ resources = [] }) => resources).filter((name) => /secrets|\/|\*/.test(name))).toEqual([]);
  await expect(rendered({ persistance: {} })).rejects.toThrow('persistance');

  const monitoring = await rendered({
    serviceMonitor: { enabled: true, labels: { release: 'prometheus' } },
    alerts: { enabled: true },
  });
  expect(monitoring.find((object) => object?.kind === 'ServiceMonitor').metadata.labels.release).toBe('prometheus');
  expect(monitoring.find((object) => object?.kind === 'PrometheusRule').spec.groups[0].rules[0].alert).toBe(
    'HooklineOutage',
  );
});

test('with every option on, it installs and runs', async ({ sandbox }) => {
  const notes = await helm(['install', 'hookline', CHART, '-n', sandbox.namespace, '--wait'], EVERY_OPTION);
  sandbox.defer(() => kubectl('-n', sandbox.namespace, 'delete', 'deployment', 'hookline'));
  const home = await Sandbox.open();
  sandbox.defer(() => home.close());
  const target = await home.target('validating', await home.pods());
  const url = await openByNotes(sandbox, notes);
  await expect
    .poll(async () => JSON.stringify((await (await fetch(`${url}/api/v1/backend?target=${target.id}`)).json()).chain))
    .toMatch(/Answers a dry-run review.*Reaches the pods/);
});

test('installed with its defaults', async ({ sandbox, page, browser }) => {
  test.setTimeout(480_000);
  const { namespace } = sandbox;
  await kubectl('label', 'namespace', namespace, 'pod-security.kubernetes.io/enforce=restricted');
  await provideVolume(sandbox);
  const notes = await helm(['install', 'hookline', CHART, '-n', namespace, '--wait']);
  sandbox.defer(() => kubectl('-n', namespace, 'delete', 'deployment', 'hookline'));
  const service = await get<{ spec: { clusterIP: string } }>(`/api/v1/namespaces/${namespace}/services/hookline`);
  const url = `https://${service.spec.clusterIP}`;
  const answers = () => eventually(async () => (await page.request.get(`${url}/readyz`, { timeout: 2000 })).ok());
  const headline = page.getByRole('heading', { level: 1 });
  const home = await Sandbox.open();
  sandbox.defer(() => home.close());

  await test.step('sign in through the Service, and watch a rollout get its verdict', async () => {
    const stage = await SCENARIOS['wrong-port'].setUp(home, 'controller');
    await answers();
    expect((await page.goto(url))?.status()).toBe(401);
    await page.getByLabel('Token', { exact: true }).fill(await tokenByNotes(notes));
    await page.getByRole('button', { name: 'Sign in' }).click();
    await expect(headline).toContainText('serving');
    expect((await (await page.request.get(`${url}/api/v1/meta`)).json()).meta.denied).toEqual([]);
    await stage.play();
    const { id } = await eventually(async () => {
      const { rollouts } = await (await page.request.get(`${url}/api/v1/rollouts`)).json();
      return rollouts.find(({ kind, end }) => kind === 'upgrade' && end) ?? false;
    });
    await page.goto(`${url}/rollout?id=${encodeURIComponent(id)}`);
    await expect(headline).toContainText(/^Disturbed.*before they listened/);
  });

  const verdict = (await headline.textContent()) ?? '';
  const rollout = page.url();
  for (const [what, replace] of Object.entries({
    'its pod is deleted': () => kubectl('-n', namespace, 'delete', 'pod', '-l', 'app.kubernetes.io/name=hookline'),
    'helm upgrade': () =>
      helm(['upgrade', 'hookline', CHART, '-n', namespace, '--wait'], { settings: { retention: '40d' } }),
  })) {
    await test.step(`history is still there after ${what}`, async () => {
      await page.goto('about:blank');
      await replace();
      await answers();
      await page.goto(rollout);
      await expect(headline).toHaveText(verdict);
    });
  }

  await test.step('a dead webhook on every resource', async () => {
    const rules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*'] }];
    const dead = await home.target('validating', await home.local('dead', { service: false }), {
      spec: { rules, namespaceSelector: {}, objectSelector: {} },
    });
    sandbox.defer(() => remove(dead.manifest));
    await eventually(
      async () =>
        (await request('POST', '/apis/authentication.k8s.io/v1/tokenreviews', { body: { spec: { token: 'x' } } }))
          .status === 500,
    );
    await page.goto(url);
    await expect(headline).toContainText(/blocked.*dead does not exist/);

    const newcomer = await browser.newPage();
    await newcomer.goto(await openByNotes(sandbox, notes));
    await expect(newcomer.getByRole('heading', { level: 1 })).toContainText('dead does not exist');
    await newcomer.close();
    await remove(dead.manifest);
  });

  await test.step('an API server restart', async () => {
    await expect(headline).toContainText('is serving');
    await apiServer.stop();
    try {
      await expect(headline).toContainText('As last seen');
      await answers();
    } finally {
      await apiServer.start();
    }
    await expect(headline).toHaveText(/^The one active target is serving/);
    expect(await kubectl('-n', namespace, 'get', 'pods', '-o', 'jsonpath={..restartCount}')).toBe('0');
  });
});
