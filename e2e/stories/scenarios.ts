// Five failures from public issues, each broken and mended. Nothing here depends on a test runner.
import type { V1Probe } from '@kubernetes/client-node';
import {
  apply,
  eventually,
  identityOf,
  kubectl,
  PodBackend,
  type PodOptions,
  type Sandbox,
  sleep,
  type Target,
} from '@/e2e/lab';
import { issueCa, issueLeaf, material } from '@/server/certs/testing/pki';

export interface Stage {
  backend: PodBackend;
  /** Makes the story happen, and returns once the cluster has come to rest, or as near as it will. */
  play(): Promise<Target>;
}

export interface Scenario {
  title: string;
  /** Hookline must run with these to see it. */
  args?: string[];
  /** `held-up` never finishes. A scenario with no verdict changes no pod. */
  verdict?: 'clean' | 'disturbed' | 'held-up';
  /** The code of the cause, or of the advice that a clean one gets. */
  code?: string;
  /** It cordons the lab's one node, so it must run alone. */
  exclusive?: boolean;
  /** Builds what stands before the story, under the name `name`. Let Hookline see it serve, then call `play`. */
  setUp(sandbox: Sandbox, name: string): Promise<Stage>;
}

const DRAINS = { drainMs: 4000 };
const SLOW_START_MS = 6000;

const probe = (path: string, port: 'health' | 'https', timing: V1Probe = { periodSeconds: 1 }): V1Probe => ({
  httpGet: { path, port, scheme: port === 'https' ? 'HTTPS' : 'HTTP' },
  ...timing,
});

/** Two sound replicas, replaced by `next`. `settle` waits for the end of one that never finishes. */
function upgrade(next: PodOptions, settle?: (backend: PodBackend) => Promise<unknown>): Scenario['setUp'] {
  return async (sandbox, name) => {
    const backend = await sandbox.pods(name, { replicas: 2, behaviour: DRAINS });
    const target = await sandbox.target('validating', backend);
    await target.serving();
    const play = async (): Promise<Target> => {
      await backend.rollOut({ ...next, behaviour: { ...DRAINS, ...next.behaviour } });
      await (settle ? settle(backend) : backend.rolledOut());
      await eventually(() => settle !== undefined || backend.record('serving').length === 4);
      await target.serving();
      return target;
    };
    return { backend, play };
  };
}

const kubeletSays = (words: string) => (backend: PodBackend) =>
  eventually(
    async () =>
      (await kubectl('-n', backend.namespace, 'get', 'events'))
        .split('\n')
        .some((line) => line.includes(words) && line.includes(`pod/${backend.name}-`)),
    { everyMs: 1000 },
  );

/** A Service with nothing behind it yet. `install` starts from `backend.rollOut()`. */
function firstInstall(options: PodOptions, install: (sandbox: Sandbox, backend: PodBackend) => Promise<Target>) {
  return async (sandbox: Sandbox, name: string): Promise<Stage> => {
    const backend = new PodBackend(sandbox.namespace, name, options);
    await apply(backend.serviceManifest({ selector: { app: name } }));
    return { backend, play: () => install(sandbox, backend) };
  };
}

/** It starts on a placeholder certificate, makes its own, and then writes the CA into its configuration. */
function selfInjecting(readinessProbe: V1Probe): Scenario['setUp'] {
  const issuer = issueCa();
  const identity = identityOf(material([issueLeaf('placeholder', { issuer, names: [] })], [issuer]));
  return firstInstall(
    { behaviour: { ...DRAINS, identity, ready: 'never' }, container: { readinessProbe } },
    async (sandbox, backend) => {
      const target = await sandbox.target('validating', backend, { caBundle: '' });
      await backend.rollOut();
      await eventually(() => backend.record('listening').length > 0);
      await sleep(SLOW_START_MS);
      await backend.set({ identity: identityOf(backend.material) });
      await sleep(1000);
      await target.setBundle(backend.material.caBundlePem, backend.name);
      await sleep(500);
      await backend.set({ ready: 'synced' });
      await backend.rolledOut();
      await target.serving();
      return target;
    },
  );
}

/** An operator whose health path passes once its CRD is Established, which its user installs after it. */
function operator(container: PodOptions['container']): Scenario['setUp'] {
  return firstInstall({ behaviour: { ...DRAINS, ready: 'never' }, container }, async (sandbox, backend) => {
    await backend.rollOut();
    await eventually(() => backend.record('listening').length > 0);
    if (!container?.startupProbe) await backend.rolledOut();
    await sleep(SLOW_START_MS);
    const target = await sandbox.target('conversion', backend);
    await kubectl('wait', '--for=condition=Established', `crd/${target.manifest.metadata.name}`);
    await backend.set({ ready: 'synced' });
    await backend.rolledOut();
    await target.serving();
    return target;
  });
}

const startupProbe = (periodSeconds: number, failureThreshold: number): V1Probe =>
  probe('/readyz', 'health', { periodSeconds, timeoutSeconds: 3, failureThreshold });

function aggregatedApi(options: PodOptions, happen: (backend: PodBackend) => Promise<void>): Scenario['setUp'] {
  return async (sandbox, name) => {
    const backend = await sandbox.pods(name, options);
    const target = await sandbox.target('apiservice', backend);
    await target.serving();
    const play = async (): Promise<Target> => {
      await happen(backend);
      await target.serving();
      return target;
    };
    return { backend, play };
  };
}

/** The node is cordoned and a second pod waits for it, while the first fails twice. */
async function twoBlips(backend: PodBackend): Promise<void> {
  const pod = await backend.pod();
  const node = pod.object.spec?.nodeName ?? '';
  await kubectl('cordon', node);
  try {
    await backend.scale(2);
    await sleep(2000);
    await pod.set({ fault: 503, forMs: 150 });
    await sleep(5350);
    await pod.set({ stalled: true, forMs: 1500 });
    await sleep(3000);
  } finally {
    await kubectl('uncordon', node);
  }
  await backend.rolledOut();
}

async function evictOne(backend: PodBackend): Promise<void> {
  await (await backend.pod()).delete();
  await backend.rolledOut();
}

export const SCENARIOS = {
  // 1. Hierarchical Namespace Controller: until its cache is synced, the handler denies with code 503.
  unsynced: {
    title: 'Listening, but not synced',
    args: ['--review'],
    verdict: 'disturbed',
    code: 'handler-not-ready',
    setUp: upgrade({ behaviour: { ready: 'listening', syncAfterMs: 2 * SLOW_START_MS } }),
  },
  'unsynced-mended': {
    title: 'Readiness waits for the sync',
    args: ['--review'],
    verdict: 'clean',
    setUp: upgrade({ behaviour: { ready: 'synced', syncAfterMs: SLOW_START_MS } }),
  },

  // 2. MetalLB, and its two attempts at a fix.
  'wrong-port': {
    title: 'Ready on the wrong port',
    verdict: 'disturbed',
    code: 'ready-not-serving',
    setUp: upgrade({
      behaviour: { listenAfterMs: 2 * SLOW_START_MS },
      container: { readinessProbe: probe('/metrics', 'health') },
    }),
  },
  'wrong-port-404': {
    title: 'The readiness probe gets 404',
    verdict: 'held-up',
    code: 'serving-not-ready',
    setUp: upgrade({ container: { readinessProbe: probe('/', 'https') } }, kubeletSays('statuscode: 404')),
  },
  'wrong-port-versioned': {
    title: 'The readiness probe is tied to a versioned path',
    verdict: 'clean',
    code: 'probe-on-versioned-path',
    setUp: upgrade({
      behaviour: { listenAfterMs: 2000 },
      container: { readinessProbe: probe('/validate-metallb-io-v1beta1-ipaddresspool', 'https') },
    }),
  },
  'wrong-port-mended': {
    title: 'Readiness checks the webhook server',
    verdict: 'clean',
    setUp: upgrade({
      behaviour: { listenAfterMs: SLOW_START_MS },
      container: { readinessProbe: probe('/readyz', 'https') },
    }),
  },

  // 3. cluster-registry-controller.
  'late-bundle': {
    title: 'Ready before the CA bundle',
    verdict: 'disturbed',
    code: 'ca-bundle-empty',
    setUp: selfInjecting(probe('/metrics', 'health')),
  },
  'late-bundle-mended': {
    title: 'Readiness waits for the injection',
    verdict: 'clean',
    setUp: selfInjecting(probe('/readyz', 'health')),
  },

  // 4. Stackable's operators.
  'late-crds': {
    title: 'Ready before its CRDs exist',
    verdict: 'disturbed',
    code: 'ready-before-crds',
    setUp: operator({ readinessProbe: probe('/healthz', 'health') }),
  },
  'late-crds-drifting': {
    title: 'A startup probe with a 2 s period and a 3 s timeout',
    verdict: 'clean',
    code: 'probe-timeout-exceeds-period',
    setUp: operator({ readinessProbe: probe('/healthz', 'health'), startupProbe: startupProbe(2, 30) }),
  },
  'late-crds-killed': {
    title: 'A pod is killed because its startup budget ran out',
    verdict: 'held-up',
    code: 'startup-budget',
    setUp: upgrade(
      { behaviour: { listenAfterMs: 60_000 }, container: { startupProbe: startupProbe(2, 4) } },
      kubeletSays('failed startup probe'),
    ),
  },
  'late-crds-mended': {
    title: 'A startup probe of 3 s, 3 s and 20 failures',
    verdict: 'clean',
    setUp: operator({ readinessProbe: probe('/healthz', 'health'), startupProbe: startupProbe(3, 20) }),
  },

  // 5. OpenShift's APIService checks.
  blips: {
    title: 'A blip is not an outage',
    verdict: 'disturbed',
    code: 'discovery-failing',
    exclusive: true,
    setUp: aggregatedApi({}, twoBlips),
  },
  'blips-outage': {
    title: 'A failure outlasts the three attempts',
    setUp: aggregatedApi({}, async (backend) => {
      await backend.set({ fault: 503 });
      await sleep(15_000);
      await backend.set({ fault: 'none' });
    }),
  },
  'blips-evicted': {
    title: 'The only replica is evicted',
    verdict: 'disturbed',
    code: 'single-replica',
    setUp: aggregatedApi({}, evictOne),
  },
  'blips-mended': {
    title: 'Two replicas that drain',
    verdict: 'clean',
    setUp: aggregatedApi({ replicas: 2, behaviour: DRAINS }, evictOne),
  },
} satisfies Record<string, Scenario>;

export type ScenarioName = keyof typeof SCENARIOS;
