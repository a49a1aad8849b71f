import { join } from 'node:path';
import type { V1Container, V1Pod, V1PodList, V1PodSpec } from '@kubernetes/client-node';
import { buildSync } from 'esbuild';
import { apply, get, type Manifest, remove } from './api';
import { Backend, type BackendOptions, type ServiceOptions } from './backend';
import { kubectl, NODE_IMAGE, serviceRules, statePath } from './cluster';
import { eventually } from './eventually';
import type { Behaviour, Change } from './webhook/behaviour';

export interface PodOptions extends BackendOptions, ServiceOptions {
  kind?: 'Deployment' | 'StatefulSet' | 'DaemonSet';
  replicas?: number;
  /** For the pods, beside `app`. */
  labels?: Record<string, string>;
  /** The container's `https` port, 9443 by default. The `health` port is 1,000 below. */
  port?: number;
  /** Laid over the container, the pod's spec and the workload's spec. `undefined` removes a field. */
  container?: Partial<V1Container>;
  pod?: Partial<V1PodSpec>;
  workload?: Record<string, unknown>;
  /** `false` returns before the pods are Ready, for those that never will be. */
  wait?: boolean;
}

let programFolder: string | undefined;

/** Pods mount the server from the node, which is quicker than an image or a ConfigMap. */
function buildProgram(): string {
  const outdir = statePath('programs', String(process.pid));
  const entryPoints = [join(import.meta.dirname, 'webhook/pod.ts')];
  buildSync({ entryPoints, outdir, outExtension: { '.js': '.mjs' }, bundle: true, platform: 'node', format: 'esm' });
  return outdir;
}

export class Pod {
  constructor(readonly object: V1Pod) {}

  get name(): string {
    return this.object.metadata?.name ?? '';
  }

  get address(): string {
    return this.object.status?.podIP ?? '';
  }

  get ready(): boolean {
    return this.object.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
  }

  async set(change: Change): Promise<void> {
    await eventually(async () => (await this.control('set', change)).ok);
  }

  /** Starts one more server in this pod, until the container ends. */
  async open(port: number, backend: string, behaviour: Behaviour): Promise<void> {
    await eventually(async () => (await this.control('open', [port, backend, behaviour])).ok);
  }

  /** Ends the process, so that the kubelet restarts the container. */
  async crash(): Promise<void> {
    await eventually(async () => (await this.control('healthz')).ok);
    await this.control('crash').catch(() => 'It dies without answering.');
  }

  delete(): Promise<void> {
    return remove({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: this.name, namespace: this.object.metadata?.namespace },
    });
  }

  private control(path: string, body?: object): Promise<Response> {
    const port = this.object.spec?.containers[0]?.env?.find(({ name }) => name === 'CONTROL_PORT')?.value;
    return fetch(`http://${this.address}:${port}/${path}`, { method: 'POST', body: JSON.stringify(body) });
  }
}

/** The webhook server in real pods, with a workload and a Service. */
export class PodBackend extends Backend {
  private revision = 0;

  constructor(
    namespace: string,
    name: string,
    private options: PodOptions,
  ) {
    super(namespace, name, options);
  }

  /** As kubectl and `hookline watch` name it. */
  get workload(): string {
    return `${(this.options.kind ?? 'Deployment').toLowerCase()}/${this.name}`;
  }

  /** A new revision, with these options replacing those of the last, for a scenario to apply as it likes. */
  nextManifest(changes: PodOptions = {}): Manifest {
    this.options = { ...this.options, ...changes };
    const { kind = 'Deployment', replicas = 1, workload } = this.options;
    const labels = { app: this.name };
    const metadata = {
      labels: { ...labels, ...this.options.labels },
      annotations: { 'lab.test/revision': String(++this.revision) },
    };
    return {
      apiVersion: 'apps/v1',
      kind,
      metadata: { name: this.name, namespace: this.namespace },
      spec: {
        replicas: kind === 'DaemonSet' ? undefined : replicas,
        serviceName: kind === 'StatefulSet' ? this.name : undefined,
        selector: { matchLabels: labels },
        template: { metadata, spec: this.podSpec() },
        ...workload,
      },
    };
  }

  /** Starts a rollout. With no changes it is a restart. */
  async rollOut(changes?: PodOptions): Promise<void> {
    await apply(this.nextManifest(changes));
  }

  /** Waits until Kubernetes calls the rollout a success and the old pods are gone. */
  async rolledOut(): Promise<void> {
    const current = ({ ready, object: { metadata } }: Pod): boolean =>
      ready && !metadata?.deletionTimestamp && metadata?.annotations?.['lab.test/revision'] === String(this.revision);
    const settled = async (): Promise<boolean> => {
      const pods = await this.pods();
      return pods.length === (this.options.replicas ?? 1) && pods.every(current);
    };
    await eventually(settled, { everyMs: 300, timeoutMs: 170_000 });
  }

  /** Waits until kube-proxy leads to every pod. Calls that failed before that would count against the next rollout. */
  async routed(): Promise<void> {
    const addresses = (await this.pods()).map(({ address }) => address);
    await eventually(async () => {
      const rules = await serviceRules();
      return addresses.every((address) => rules.includes(`--to-destination ${address}:`));
    });
  }

  async scale(replicas: number): Promise<void> {
    this.options = { ...this.options, replicas };
    await kubectl('-n', this.namespace, 'scale', this.workload, `--replicas=${replicas}`);
  }

  async pods(): Promise<Pod[]> {
    const list = await get<V1PodList>(`/api/v1/namespaces/${this.namespace}/pods?labelSelector=app%3D${this.name}`);
    return list.items.map((pod) => new Pod(pod));
  }

  /** A pod that has an address and is not terminating, in the order of their names. */
  pod(index = 0): Promise<Pod> {
    return eventually(async () => {
      const pods = await this.pods();
      return pods.filter((pod) => pod.address && !pod.object.metadata?.deletionTimestamp)[index] ?? false;
    });
  }

  /** Changes every running pod. */
  async set(change: Change): Promise<void> {
    const pods = (await this.pods()).filter((pod) => pod.address && !pod.object.metadata?.deletionTimestamp);
    await Promise.all(pods.map((pod) => pod.set(change)));
  }

  private podSpec(): V1PodSpec {
    programFolder ??= buildProgram();
    const { port = 9443, behaviour, container, pod } = this.options;
    const healthPort = port - 1000;
    const server: V1Container = {
      name: 'webhook',
      image: NODE_IMAGE,
      imagePullPolicy: 'Never',
      args: ['--v8-pool-size=1', '--max-semi-space-size=2', '/program/pod.mjs'],
      env: [
        { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
        { name: 'PORT', value: String(port) },
        { name: 'CONTROL_PORT', value: String(healthPort) },
        { name: 'BACKEND', value: this.name },
        { name: 'BEHAVIOUR', value: JSON.stringify(this.complete(behaviour)) },
      ],
      ports: [
        { name: 'https', containerPort: port },
        { name: 'health', containerPort: healthPort },
      ],
      readinessProbe: { httpGet: { path: '/readyz', port: 'health' }, periodSeconds: 1 },
      volumeMounts: [
        { name: 'program', mountPath: '/program', readOnly: true },
        { name: 'records', mountPath: '/records' },
      ],
      ...container,
    };
    return {
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      containers: [server],
      volumes: [
        { name: 'program', hostPath: { path: programFolder } },
        { name: 'records', hostPath: { path: this.recordFolder } },
      ],
      ...pod,
    };
  }
}
