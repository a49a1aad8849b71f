import { Fold } from '../fold/fold';
import { CLUSTER, type Facts, type Observation, SINGLE, trustKey } from '../model/facts';
import { type Check, type Probe, probeKey } from '../model/probe';
import { backendId, type Target } from '../model/target';
import type { Container, Pod, Workload } from '../model/workload';
import { DAY } from '../text';
import { render } from '../views';
import { foldSource, type Source } from '../views/source';

/** When every test's clock starts. */
export const T0 = Date.UTC(2030, 0, 1);

export const ADDRESS = { type: 'service', namespace: 'policy', name: 'webhook', port: 443 } as const;
export const BACKEND = backendId(ADDRESS);
export const TARGET = 'validating/policy/check.example.com';

export const certificate = (changes = {}) => ({
  fingerprint: 'leaf',
  subject: 'CN=webhook',
  issuer: 'CN=ca',
  names: ['webhook.policy.svc'],
  notBefore: T0 - 30 * DAY,
  notAfter: T0 + 60 * DAY,
  isCa: false,
  ...changes,
});

export const admission = (changes = {}) => ({
  index: 0,
  failurePolicy: 'Fail' as const,
  sideEffects: 'None',
  matchPolicy: 'Equivalent',
  rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], scope: '*' }],
  namespaceSelector: {},
  objectSelector: {},
  matchConditions: [],
  ...changes,
});

export const target = (changes: Partial<Target> = {}): Target => ({
  id: TARGET,
  kind: 'validating',
  configuration: 'policy',
  name: 'check.example.com',
  address: ADDRESS,
  path: '/validate',
  bundle: { id: 'bundle', state: 'present', certificates: [] },
  timeoutSeconds: 10,
  reviewVersions: ['v1'],
  provenance: {},
  admission: admission(),
  ...changes,
});

export const kubeletProbe = (changes = {}) => ({
  type: 'http' as const,
  port: 8081,
  path: '/readyz',
  initialDelaySeconds: 0,
  periodSeconds: 10,
  timeoutSeconds: 1,
  failureThreshold: 3,
  ...changes,
});

export const container = (changes: Partial<Container> = {}): Container => ({
  name: 'server',
  image: 'webhook:1',
  ports: [{ name: 'https', port: 9443 }],
  readiness: kubeletProbe(),
  hasPreStop: false,
  ...changes,
});

export const workload = (changes: Partial<Workload> = {}): Workload => ({
  kind: 'Deployment',
  name: 'webhook',
  template: 'one',
  createdAt: T0 - DAY,
  labels: { app: 'webhook' },
  containers: [container()],
  graceSeconds: 30,
  desired: 2,
  updated: true,
  strategy: { type: 'RollingUpdate', maxUnavailable: '25%', maxSurge: '25%' },
  provenance: {},
  ...changes,
});

export const pod = (name: string, changes: Partial<Pod> = {}): Pod => ({
  name,
  labels: { app: 'webhook' },
  owner: { kind: 'Deployment', name: 'webhook' },
  revision: 'one',
  node: `node-${name}`,
  ips: ['10.0.0.1'],
  containers: [container()],
  createdAt: T0 - DAY,
  reached: {
    scheduled: T0 - DAY,
    initialized: T0 - DAY,
    started: T0 - DAY,
    containersReady: T0 - DAY,
    ready: T0 - DAY,
  },
  terminating: false,
  restarts: 0,
  ...changes,
});

/** Writes a story as observations. Times count in milliseconds from T0, and pods' keys are their names. */
export class World {
  readonly observations: Observation[] = [];
  time = T0;

  /** A live observer, and one backend with two pods that serve. */
  static healthy(): World {
    return new World()
      .observer('live')
      .put('target', TARGET, target())
      .put('sight', SINGLE, { via: 'direct', inside: true, routing: 'unknown', denied: [], elsewhere: [] })
      .put('pace', SINGLE, { intervalMs: 50 })
      .put('service', SINGLE, {
        clusterIp: '10.96.0.9',
        selector: { app: 'webhook' },
        ports: [{ name: '', port: 443, targetPort: 'https' }],
      })
      .put('workload', 'Deployment/webhook', workload())
      .put('budget', 'webhook', { selector: {} })
      .put('chain', 'chain', [certificate()])
      .put('trust', trustKey('chain', 'bundle'), { path: [certificate()] })
      .addPod('a')
      .serves('a')
      .addPod('b')
      .serves('b');
  }

  at(ms: number): this {
    this.time = T0 + ms;
    return this;
  }

  put<Kind extends keyof Facts>(kind: Kind, key: string, value: Facts[Kind] | null, scope = BACKEND): this {
    this.observations.push({ at: this.time, scope, kind, key, value } as Observation);
    return this;
  }

  /** Lays changes over the fact that was written last. */
  change<Kind extends keyof Facts>(kind: Kind, key: string, changes: Partial<Facts[Kind]>): this {
    const last = this.observations.findLast((each) => each.kind === kind && each.key === key && each.value);
    return this.put(kind, key, { ...last.value, ...changes }, last.scope);
  }

  observer(state: Facts['observer']['state'], changes = {}): this {
    return this.put(
      'observer',
      SINGLE,
      { state, context: 'test', denied: [], outageAfterMs: 10_000, ...changes },
      CLUSTER,
    );
  }

  addPod(name: string, changes: Partial<Pod> = {}, inRotation = true): this {
    const endpoint = { host: '10.0.0.1', port: 9443, pod: { namespace: 'policy', name }, inRotation };
    return this.put('pod', name, pod(name, changes)).put('endpoint', name, endpoint);
  }

  removePod(name: string): this {
    this.put('pod', name, null).put('endpoint', name, null);
    return this.put('probe', probeKey('tls', name), null).put('probe', probeKey('path', name, '/validate'), null);
  }

  probe(check: Check, endpoint: string, probe: Probe, about = ''): this {
    return this.put('probe', probeKey(check, endpoint, about), { inRotation: true, ...probe });
  }

  serves(name: string): this {
    return this.probe('tls', name, { outcome: 'ok', chain: 'chain' }).probe(
      'path',
      name,
      { outcome: 'ok' },
      '/validate',
    );
  }

  refuses(name: string, changes: Partial<Probe> = {}): this {
    return this.probe('tls', name, { outcome: 'refused', detail: 'connection refused', ...changes });
  }

  fold(): Fold {
    return new Fold().apply(this.observations);
  }

  /** A source that follows the story as it is written. */
  source(): Source {
    const fold = new Fold();
    let applied = 0;
    return foldSource(fold, () => {
      fold.apply(this.observations.slice(applied));
      applied = this.observations.length;
      return this.time;
    });
  }

  /** A view as of the present time. */
  view(name, query = {}) {
    return render(
      foldSource(this.fold(), () => this.time),
      name,
      query,
    );
  }
}
